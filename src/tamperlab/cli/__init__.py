"""The command line: parse, call one public function, print.

This module imports almost nothing, so that `main` is already running if Ctrl-C comes during start-up.
"""

import atexit
import gc
import json
import os
import signal
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

INTERRUPTED = "Interrupted. Replies so far are kept; run the same command to go on."


def main() -> None:
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, _leave)
    signal.signal(signal.SIGTERM, _leave)
    # The SDKs load very many lasting objects, which the collector would search often, and again on exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from typer.main import get_command

    from tamperlab.cli.application import app

    command = get_command(app)
    signal.signal(signal.SIGINT, usual)
    signal.signal(signal.SIGTERM, _as_ctrl_c)
    command()


def wants_json(arguments: Sequence[str]) -> bool:
    """Read from the raw arguments, since they may not parse."""
    flags = list(arguments[: arguments.index("--")] if "--" in arguments else arguments)
    pairs = {f"{flag}={value}" for flag, value in pairwise(flags)}
    return "--json" in flags or "--format=json" in {*flags, *pairs}


def failure(message: str, status: int) -> dict[str, Any]:
    """What `--json` prints when a command has no result."""
    return {"error": message, "exit_status": status}


def _as_ctrl_c(_: int, frame: Any) -> None:
    """`timeout` and schedulers send SIGTERM. A second one ends the process at once."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)


def _leave(*_: object) -> None:
    """Libraries that are being imported swallow a `KeyboardInterrupt`, or turn it into another error."""
    os.write(2, f"{INTERRUPTED}\n".encode())
    if wants_json(sys.argv[1:]):
        os.write(1, f"{json.dumps(failure(INTERRUPTED, 1), indent=1)}\n".encode())
    os._exit(1)


def __getattr__(name: str) -> Any:
    if name != "app":
        raise AttributeError(name)
    from tamperlab.cli.application import app

    return app
