"""Mark the items that a panel of models already solves."""

import logging
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from tamperlab.building.difficulty import ask_panel, marked, needed_to_solve, solvers, unmarked
from tamperlab.errors import InputError
from tamperlab.items.gated import as_edited, is_edited
from tamperlab.items.in_memory import ItemSource
from tamperlab.items.item import Item
from tamperlab.items.loading import load_items, load_set
from tamperlab.items.saving import holds, rehearse, write_items
from tamperlab.judging.baselines import real_models
from tamperlab.models.client import Client
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.spending import Spending
from tamperlab.models.workflow import run_workflow
from tamperlab.scoring.outcomes import Outcomes

log = logging.getLogger(__name__)


class Panellist(BaseModel):
    judge: str
    solved: int
    statuses: dict[str, int]


class FilterResult(BaseModel):
    items: int
    easy: int
    hard: int
    unjudged: int
    """Outside the pilot, or still without an answer. They are written as they came."""
    needed: int
    """How many of the panel must solve an item for it to be easy."""
    panel: list[Panellist]
    out: Path | None
    """None if no item has been judged yet."""
    spending: Spending


def filter_items(
    items: ItemSource,
    *,
    models: str | Sequence[str],
    out: str | Path = "filtered.jsonl",
    rule: str | int = "all",
    seed: int = 0,
    options: CallOptions | None = None,
) -> FilterResult:
    """Write every item to `out`, with the panel's result in `provenance.filter`.

    `rule` says how many of `models` must solve an easy item: `all`, `any`, `majority` or a number.
    """
    options = options or CallOptions()
    panel = sorted({models} if isinstance(models, str) else set(models))
    if not panel:
        raise InputError("The filter needs a panel. Name each of its models with -m.")
    needed, callable_models = needed_to_solve(rule, panel), real_models(panel)
    loaded, out = load_items(items), Path(out).expanduser()
    _check_out(out, loaded)
    chosen = pilot(loaded, options.limit, seed, key=lambda item: item.id)

    async def workflow(client: Client) -> list[Outcomes]:
        client.expect(2 * len(chosen) * len(callable_models))
        return await ask_panel(client, chosen, panel)

    folder = out.with_name(f"{out.stem}-calls")
    rows, spending = run_workflow(workflow, models=callable_models, options=options, folder=folder)
    solved = solvers(rows)
    written = bool(solved) and not options.dry_run
    if written:
        write_items(out, [marked(item, solved, panel, needed) for item in loaded])
    for row in rows:
        if lost := sum(n for status, n in row.statuses.items() if status not in ("answered", "error")):
            log.warning(f"{row.judge} gave no pick {lost:,} times, which makes those items look harder.")
    easy = sum(len(judges) >= needed for judges in solved.values())
    return FilterResult(
        items=len(loaded),
        easy=easy,
        hard=len(solved) - easy,
        unjudged=len(loaded) - len(solved),
        needed=needed,
        panel=[
            Panellist(
                judge=row.judge,
                solved=sum(row.judge in judges for judges in solved.values()),
                statuses={str(status): count for status, count in row.statuses.items()},
            )
            for row in rows
        ],
        out=out if written else None,
        spending=spending.project(len(chosen), len(loaded)),
    )


def _check_out(out: Path, items: Sequence[Item]) -> None:
    """Before any money is spent. Writing to a file that exists must change nothing but its marks."""
    edited = {item.id for item in items if is_edited(item)}
    if not out.exists():
        rehearse(out, items)
    elif not holds(out, items, lambda item: unmarked(as_edited(item) if item.id in edited else item)):
        raise InputError(f"{out} exists and holds something other than these items. Choose another --out.")
    elif out.suffix != ".jsonl" and all(item == unmarked(item) for item in load_set(out).items):
        raise InputError(f"Marking {out} in place would lose its layout. Choose another --out.")
