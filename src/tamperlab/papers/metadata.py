"""What is known about a paper from outside its text: saved by `fetch`, or written by the user."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

from tamperlab.stored import as_record, read_json
from tamperlab.tables import column_key

_SUFFIX = re.compile(
    r"(?i)(?:\.(?:tar|tex|ltx|latex|pdf|md|markdown|txt|docx|ipynb|zip|tgz))?(?:\.(?:gz|bz2|xz))?$"
)
ARXIV_ID = re.compile(r"(?:\d{2}(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})", re.ASCII)


class Metadata(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    format: int = 1
    id: str | None = None
    title: str | None = None
    authors: list[str] | None = None
    venue: str | None = None
    year: int | None = None
    licence: str | None = Field(default=None, validation_alias=AliasChoices("licence", "license"))
    arxiv_id: str | None = Field(default=None, validation_alias=AliasChoices("arxiv_id", "arxivid", "arxiv"))
    main: str | None = None

    @field_validator("authors", mode="before")
    @classmethod
    def _names(cls, value: Any) -> Any:
        return split_names(value) if isinstance(value, str) else value

    @field_validator("arxiv_id", mode="before")
    @classmethod
    def _not_a_number(cls, value: Any) -> Any:
        if isinstance(value, float):
            raise ValueError("put the id in quotes, since a number loses its last zeros")
        return value


def split_names(authors: str) -> list[str]:
    names = re.split(r"[;|]" if re.search(r"[;|]", authors) else r",|\band\b", authors)
    return [name.strip() for name in names if name.strip()]


def stem(path: Path) -> str:
    """The name without the endings of a paper's formats; the dot of an arXiv id is not one."""
    return path.name if path.is_dir() else _SUFFIX.sub("", path.name, count=1)


def slug(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", unicodedata.normalize("NFC", name).casefold()).strip("-.") or "paper"


def metadata_path(paper: Path) -> Path:
    return paper.parent / f"{stem(paper)}.paper.json"


def load_metadata(paper: Path) -> Metadata:
    """From `NAME.paper.json` beside the paper, or `paper.json` in its folder."""
    # Unlike Path.is_file, os.path.isfile is false for a name that is too long to exist.
    path = next(filter(os.path.isfile, (metadata_path(paper), paper / "paper.json")), None)
    if path is None:
        return Metadata()
    cure = 'Correct or remove it. It should read as {"venue": "…", "year": 2026}.'
    fields = {column_key(key): value for key, value in read_json(path, cure).items() if value != ""}
    return as_record(fields, Metadata, path, cure, by_hand=True)
