"""What holds however a command ends: no traceback for Ctrl-C, and one document under `--json`."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from typer.core import TyperGroup

from tamperlab.cli import failure, wants_json
from tamperlab.cli.output import interrupted, owed, print_json


class Commands(TyperGroup):
    def main(self, args: Sequence[str] | None = None, *rest: Any, **named: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        arguments = sys.argv[1:] if args is None else args
        owed.json, owed.printed, owed.error = wants_json(arguments), False, None
        try:
            return super().main(args, *rest, **named)
        except BaseException as error:
            status = error.code if isinstance(error, SystemExit) else 1
            if owed.json and not owed.printed and status:
                print_json(failure(owed.error or repr(error), int(status)))
            raise
        finally:
            owed.json = False

    def make_context(self, *given: Any, **named: Any) -> Any:
        with _noting_errors():
            return super().make_context(*given, **named)

    def invoke(self, ctx: Any) -> Any:
        with _noting_errors():
            return super().invoke(ctx)


@contextmanager
def _noting_errors() -> Iterator[None]:
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        # Typer's usage errors have no class that is public in all of its releases.
        if hasattr(error, "format_message"):
            owed.error = error.format_message()
        elif _is_interrupt(error):
            raise interrupted() from None
        raise


def _is_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C during an import can come out as the cause of another error."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return error is not None
