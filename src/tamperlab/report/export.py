"""A report's tables, figures and methods paragraph as files of their own."""

from pathlib import Path

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.report.page import Report
from tamperlab.stored import read_stored
from tamperlab.tables import replacing, write_csv, write_json, write_text
from tamperlab.views.formats import markdown, markdown_text, spreadsheet_rows
from tamperlab.views.latex import latex, latex_paragraph

LISTING = "export.json"


class _Listing(BaseModel):
    format: int = 1
    files: list[str]


def check_export_folder(folder: Path) -> None:
    """Only an empty folder, or an earlier export, is written into."""
    if folder.is_file() or (folder.exists() and any(folder.iterdir()) and not (folder / LISTING).is_file()):
        raise InputError(f"--export {folder} already holds other files. Name a new or empty folder.")
    _earlier_files(folder)


def export_report(report: Report, folder: Path) -> list[Path]:
    """Files of an earlier export that this one does not write again are removed, or they would mislead."""
    from tamperlab.report.figures import FIGURE_FORMATS, HEAT_COLUMNS, figure_files

    tables = [table for section in report.sections for table in section.tables]
    charts = [panel for table in tables if table.chart for panel in table.panels(HEAT_COLUMNS)]
    names = [
        *("methods.md", "methods.tex"),
        *(f"{table.name}.{extension}" for table in tables for extension in ("csv", "md", "tex")),
        *(f"{chart.name}.{extension}" for chart in charts for extension in FIGURE_FORMATS),
    ]
    earlier = _earlier_files(folder)
    if foreign := [name for name in names if name not in earlier and (folder / name).exists()]:
        raise InputError(
            f"{folder / foreign[0]} is not from an earlier export. Move it, or choose another folder."
        )
    for stale in earlier.difference(names):
        (folder / stale).unlink(missing_ok=True)
    write_json(folder / LISTING, _Listing(files=names))
    write_text(folder / "methods.md", markdown_text(report.methods) + "\n")
    write_text(folder / "methods.tex", latex_paragraph(report.methods))
    for table in tables:
        write_csv(folder / f"{table.name}.csv", spreadsheet_rows(table))
        write_text(folder / f"{table.name}.md", markdown(table))
        write_text(folder / f"{table.name}.tex", latex(table))
    for chart in charts:
        for extension, content in figure_files(chart).items():
            with replacing(folder / f"{chart.name}.{extension}") as scratch:
                scratch.write_bytes(content)
    return [folder / name for name in names]


def _earlier_files(folder: Path) -> set[str]:
    path = folder / LISTING
    if not path.is_file():
        return set()
    listing = read_stored(path, _Listing, "Export to another folder.")
    return {file.name for file in folder.iterdir()}.intersection(listing.files)
