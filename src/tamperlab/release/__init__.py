"""From a set of items to a public and a private dataset."""
