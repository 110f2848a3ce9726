"""Printing. Text from users, papers and models is never read as markup or as terminal codes."""

import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tamperlab.cli import INTERRUPTED
from tamperlab.errors import InputError, TamperlabError

if TYPE_CHECKING:
    from rich.console import Console

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Seed = Annotated[int, typer.Option(help="Seed of every random choice.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass
class _Owed:
    """Under `--json`, stdout gets one document and nothing else."""

    json: bool = False
    printed: bool = False
    error: str | None = None
    """What the document says if there is no result."""


owed = _Owed()


def plain(text: str) -> str:
    """Outside text with its control characters spelt out."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], text.replace("\r\n", "\n"))


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr or owed.json, markup=False, highlight=False, emoji=False)


def say(text: str = "", *, style: str | None = None, stderr: bool = False) -> None:
    console(stderr=stderr).print(plain(text), style=style, soft_wrap=stderr)


def print_json(document: Any) -> None:
    text = json.dumps(_jsonable(document), indent=1)
    owed.printed = True
    sys.stdout.write(text + "\n")


def _jsonable(value: Any) -> Any:
    from pydantic import BaseModel
    from pydantic_core import to_jsonable_python

    try:
        return to_jsonable_python(value, inf_nan_mode="null")
    except ValueError:
        # Pydantic refuses half a surrogate pair in a key or a path, which `json` escapes.
        if isinstance(value, BaseModel):
            return _jsonable(value.model_dump(by_alias=True))
        if isinstance(value, dict):
            return {str(key): _jsonable(part) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return list(map(_jsonable, value))
        if isinstance(value, str | PurePath):
            return str(value)
        raise


def interrupted() -> typer.Exit:
    owed.error = INTERRUPTED
    say(INTERRUPTED, stderr=True)
    return typer.Exit(1)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"{record.levelname.lower()}: {record.getMessage()}", style="yellow", stderr=True)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Show the library's warnings, and turn its errors into a message and an exit status."""
    logger, handler = logging.getLogger("tamperlab"), _Warnings(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    except BrokenPipeError:
        raise
    except (TamperlabError, OSError) as error:
        owed.error = str(error)
        say(f"error: {error}", style="red", stderr=True)
        unusable_path = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)
        raise typer.Exit(2 if isinstance(error, (InputError, *unusable_path)) else 1) from None
    except KeyboardInterrupt:
        raise interrupted() from None
    finally:
        logger.removeHandler(handler)
