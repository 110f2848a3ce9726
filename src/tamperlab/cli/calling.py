"""What every command that calls a model shares: its flags, its progress, and its account of the spend."""

import functools
import inspect
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, cast

import typer

from tamperlab.cli.output import console, reporting_errors, say
from tamperlab.models.options import CallOptions
from tamperlab.views.money import dollars
from tamperlab.views.words import counted

if TYPE_CHECKING:
    from rich.progress import Progress

    from tamperlab.building.progress import BuildProgress
    from tamperlab.models.spending import Spending, Tally

Models = Annotated[
    list[str] | None,
    typer.Option("--model", "-m", metavar="MODEL", help="A model, as PROVIDER:NAME. Repeatable."),
]

_FLAGS: dict[str, tuple[Any, str, str]] = {
    "dry_run": (bool, "", "Estimate calls, tokens and cost; call nothing."),
    "limit": (int | None, "N", "Do a seeded sample of N, with any twins, and project the full cost."),
    "max_cost": (float | None, "USD", "Spend at most this many dollars each time the command runs."),
    "batch": (bool, "", "Use the provider's batch API, at half price. Exits with 75; run again to collect."),
    "effort": (str | None, "LEVEL", "Reasoning effort: none, minimal, low, medium, high, xhigh or max."),
    "temperature": (float | None, "T", "Sampling temperature."),
    "max_tokens": (int | None, "N", "The most tokens in a reply, reasoning included."),
    "concurrency": (int | None, "N", "How many calls each provider gets at once (default 16)."),
    "base_url": (
        str | None,
        "URL",
        "The server of the openai-chat: models, or of all models if none is one.",
    ),
    "revision": (
        list[str] | None,
        "[MODEL=]TAG",
        "Name the weights of all models, or of one. A new tag buys new replies. Repeatable.",
    ),
    "scheduler": (str | None, "ADDRESS", "Run the calls on this Dask cluster."),
    "config": (Path | None, "FILE", "The settings file (default ./tamperlab.toml)."),
}
_EXIT = {"done": 0, "dry_run": 0, "incomplete": 1, "waiting": 75}
_SECONDS_BETWEEN_LINES = 30


def calls_models(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's `options: CallOptions` into flags. A flag that it declares itself is left to it."""
    signature = inspect.signature(command, eval_str=True)
    own = [parameter for name, parameter in signature.parameters.items() if name != "options"]
    shared = [_flag(name) for name in _FLAGS if name not in signature.parameters]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        progress = _Progress()
        options = CallOptions(
            **{flag.name: arguments.pop(flag.name) for flag in shared}, on_progress=progress
        )
        with reporting_errors(), warnings.catch_warnings():
            # The providers' library says this way that it dropped a setting, or that a model is retired.
            show = functools.cache(lambda text: say(f"warning: {text}", style="yellow", stderr=True))
            warnings.showwarning = lambda message, *_, **__: show(str(message))
            try:
                command(**arguments, options=options)
            finally:
                progress.stop()

    run.__signature__ = signature.replace(parameters=[*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *shared]}
    return run


def _flag(name: str) -> inspect.Parameter:
    kind, metavar, text = _FLAGS[name]
    option = typer.Option(
        f"--{name.replace('_', '-')}", metavar=metavar, help=text, rich_help_panel="Calling models"
    )
    default = False if kind is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


class _Progress:
    """A bar on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._console = console(stderr=True)
        self._started = self._last_line = time.monotonic()
        self._said = ""
        self._said_papers = False

    def __call__(self, spending: "Spending") -> None:
        now, building = time.monotonic(), hasattr(spending, "papers_done")
        done = spending.answered.calls + sum(spending.pending.values())
        text = (
            f"{done:,}/{counted(spending.expected, 'call')}" if spending.expected else counted(done, "call")
        )
        if spending.bought or spending.failed_attempts:
            text += f", {_spent(spending)}"
        left = spending.expected - done if spending.expected else None
        if building:
            built = cast("BuildProgress", spending)
            papers = f"{built.papers_done:,}/{counted(built.papers, 'paper')}"
            text = f"{papers}, {counted(built.items, 'item')}, {text}"
            left = built.calls_left
        if left and spending.bought and spending.running:
            # Replies from the ledger take no time, so only those bought set the pace.
            text += f", about {_duration(left * (now - self._started) / spending.bought)} left"
        if not self._console.is_terminal:
            due = spending.running and now - self._last_line > _SECONDS_BETWEEN_LINES
            if building:
                first_paper = bool(built.papers_done) and not self._said_papers
                self._said_papers |= first_paper
                due = due or first_paper or not self._said or not spending.running
            if due and text != self._said:
                self._last_line, self._said = now, text
                say(text, stderr=True)
        elif spending.running:
            bar = self._bar or self._start()
            whole = None if left is None else done + left
            bar.update(bar.task_ids[0], description=text, completed=done, total=whole)
        else:
            self.stop()

    def _start(self) -> "Progress":
        from rich.progress import BarColumn, Progress

        columns = (BarColumn(), "{task.description}")
        self._bar = Progress(
            *columns, console=self._console, transient=True, refresh_per_second=4, redirect_stdout=False
        )
        self._bar.add_task("", total=None)
        self._bar.start()
        return self._bar

    def stop(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def show_spending(spending: "Spending") -> None:
    """Print the spend, and what is left to do, to stderr."""
    if spending.bought or spending.failed_attempts:
        paid = _spent(spending)
        tokens = f"{_tokens(spending)}, " if spending.input_tokens else ""
        reused = f"; {spending.from_ledger:,} from the ledger" if spending.from_ledger else ""
        say(f"New replies: {spending.bought:,} ({tokens}{paid}){reused}.", style="dim", stderr=True)
    elif spending.from_ledger:
        say(f"No new replies; {spending.from_ledger:,} from the ledger.", style="dim", stderr=True)
    if spending.estimate:
        say(f"Dry run: {_about(spending.estimate)}.", stderr=True)
    if whole := spending.projection:
        say(f"This pilot covers {whole.done:,} of {whole.total:,}. In full: {_about(whole)}.", stderr=True)
    for note in spending.notes:
        say(note, style="yellow", stderr=True)


def finish(spending: "Spending") -> NoReturn:
    """Show the spend, and exit with 0 if done, 1 if incomplete, or 75 if waiting."""
    show_spending(spending)
    raise typer.Exit(_EXIT[spending.state])


def _about(tally: "Tally") -> str:
    tokens = f"about {_tokens(tally)}, " if tally.input_tokens else ""
    cost = _dollars(tally.cost, tally.unpriced, tally.calls)
    return f"{counted(tally.calls, 'call')}, {tokens}{cost}"


def _tokens(tally: "Tally | Spending") -> str:
    return f"{tally.input_tokens:,} tokens in and {tally.output_tokens:,} out"


def _spent(spending: "Spending") -> str:
    return _dollars(spending.cost, spending.unpriced, spending.bought + spending.failed_attempts)


def _dollars(cost: float, unpriced: int, calls: int) -> str:
    if unpriced and unpriced == calls:
        return "cost unknown"
    known = dollars(cost)
    return f"{known} plus {unpriced:,} of unknown cost" if unpriced else known
