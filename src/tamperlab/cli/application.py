"""The commands, gathered into one application."""

from importlib import import_module

import typer
from typer.models import CommandInfo, TyperInfo

from tamperlab.cli.exits import Commands

_GROUPS = {
    "Evaluate models": ("evaluate", "score", "items", "explain", "report"),
    "Build a benchmark": ("fetch", "read", "build", "gates", "filter", "audit", "validate", "release"),
    "Review your own designs": ("review", "compare", "rank"),
}

app = typer.Typer(
    help="Can a language model tell a sound ML experiment from a subtly broken one?",
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for _heading, _modules in _GROUPS.items():
    for _module in _modules:
        import_module(f"tamperlab.cli.{_module}").register(app)
    _entries: list[CommandInfo | TyperInfo] = [*app.registered_commands, *app.registered_groups]
    for _entry in _entries:
        if not isinstance(_entry.rich_help_panel, str):
            _entry.rich_help_panel = _heading
