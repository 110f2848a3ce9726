"""Write docs/commands.md from the commands' own help: `.venv/bin/python scripts/reference.py`."""

import inspect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from tamperlab.cli import app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

This page holds what `tamperlab COMMAND --help` prints, and `scripts/reference.py` writes it.
`tamperlab --version` prints the version. New here? Start with the [tutorial](tutorial.md)."""
SHARED = "Options for calling models"
SHARED_BY = 5
"""An option that stands in a panel of this many commands is listed once."""


def commands(group: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        is_group = hasattr(command, "commands")
        if not command.hidden and (not is_group or command.invoke_without_command):
            yield f"{path}{name}", command
        if is_group:
            yield from commands(command, f"{path}{name} ")


def choices(parameter: Any) -> list[str]:
    return [str(getattr(choice, "value", choice)) for choice in parameter.type_descriptor.choices or ()]


def row(parameter: Any) -> str:
    name = parameter.metavar
    if parameter.param_type_name == "option":
        value = "" if parameter.is_flag else name or "|".join(choices(parameter)) or "VALUE"
        name = f"{', '.join([*parameter.opts, *parameter.secondary_opts])} {value}".strip()
    text = " ".join((parameter.help or "").split())
    if parameter.required:
        text += " Required."
    elif (
        parameter.show_default
        and parameter.default not in (None, "")
        and not getattr(parameter, "is_flag", False)
    ):
        text += f" Default: `{parameter.default}`."
    cells = (f"`{name or parameter.name.upper()}`", text.strip())
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def table(rows: list[str]) -> str:
    return "\n".join(["| Argument or option | Meaning |", "| --- | --- |", *rows])


def reference() -> str:
    found = dict(commands(get_command(app)))
    shown = {name: [p for p in command.params if not p.hidden] for name, command in found.items()}
    uses = Counter(row(p) for parameters in shown.values() for p in parameters if p.rich_help_panel)
    shared = [line for line, count in uses.items() if count >= SHARED_BY]
    parts = [INTRODUCTION, ", ".join(f"[{name}](#{name.replace(' ', '-')})" for name in found)]
    for name, command in found.items():
        parts += [f"## {name}", inspect.cleandoc(command.help or "")]
        if own := [row(p) for p in shown[name] if row(p) not in shared]:
            parts.append(table(own))
        if common := [f"`{p.opts[0]}`" for p in shown[name] if row(p) in shared]:
            link = f"[{SHARED.lower()}](#{SHARED.lower().replace(' ', '-')})"
            parts.append(f"It also takes these {link}: {', '.join(common)}.")
    return "\n\n".join([*parts, f"## {SHARED}", table(shared)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
