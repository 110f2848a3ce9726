"""The commands, gathered into one application."""

from importlib import import_module
from typing import Annotated

import typer

from tamperlab.cli.exits import Commands
from tamperlab.cli.output import say

_GROUPS = {
    "Evaluate models": ("evaluate", "score", "power", "items", "explain", "report"),
    "Build a benchmark": ("fetch", "read", "build", "gates", "filter", "audit", "validate", "release"),
    "Review your own designs": ("review", "compare", "rank", "mcp"),
    "Keep track of spending": ("ledger",),
}

app = typer.Typer(
    help="Can a language model tell a sound ML experiment from a subtly broken one?",
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"tamperlab {version('tamperlab')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


for _heading, _modules in _GROUPS.items():
    for _name in _modules:
        _module = import_module(f"tamperlab.cli.{_name}")
        if hasattr(_module, "group"):
            app.add_typer(_module.group, name=_name, rich_help_panel=_heading)
        else:
            _parser = _module.ReviewCommand if _name == "review" else None
            _command = app.command(
                {"evaluate": "eval"}.get(_name, _name), cls=_parser, rich_help_panel=_heading
            )
            _command(getattr(_module, f"{_name}_command"))
