"""The report: one offline page, with its figures and tables as files."""
