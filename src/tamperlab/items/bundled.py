"""The sets that ship with the package. Each is a folder here, with `items.jsonl` and `about.json`."""

from pathlib import Path

FOLDER = Path(__file__).parent


def bundled_names() -> list[str]:
    return sorted(file.parent.name for file in FOLDER.glob("*/about.json"))


def bundled_folder(source: str | Path) -> Path | None:
    """Only `starter` is a reserved word. A user's own file or folder comes before any other bundled set."""
    if source not in bundled_names() or (source != "starter" and Path(source).exists()):
        return None
    return FOLDER / source


def ways_to_name_items() -> str:
    return f"a file, a folder, hf://OWNER/NAME or the word {' or '.join(bundled_names())}"
