"""Printing. Text from users, papers and models is never read as markup or as terminal codes."""

import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tamperlab.errors import InputError, TamperlabError

if TYPE_CHECKING:
    from rich.console import Console

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Seed = Annotated[int, typer.Option(help="Seed of every random choice.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Outside text with its control characters spelt out."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], text.replace("\r\n", "\n"))


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str = "", *, style: str | None = None, stderr: bool = False) -> None:
    console(stderr=stderr).print(plain(text), style=style, soft_wrap=stderr)


def print_json(document: Any) -> None:
    from pydantic_core import to_jsonable_python

    sys.stdout.write(json.dumps(to_jsonable_python(document, inf_nan_mode="null"), indent=1) + "\n")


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
        say(f"error: {error}", style="red", stderr=True)
        unusable_path = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)
        raise typer.Exit(2 if isinstance(error, (InputError, *unusable_path)) else 1) from None
    except KeyboardInterrupt:
        say("Interrupted. Replies so far are kept; run the same command to go on.", stderr=True)
        raise typer.Exit(1) from None
    finally:
        logger.removeHandler(handler)
