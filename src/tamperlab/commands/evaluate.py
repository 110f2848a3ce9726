"""Judge items with models, and score the judgments."""

import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar

from tamperlab.commands.arguments import names_bad_arguments
from tamperlab.commands.score import score
from tamperlab.errors import InputError
from tamperlab.items.curation import easy_ids, without_easy
from tamperlab.items.in_memory import ItemSource, is_named
from tamperlab.items.item import Item
from tamperlab.items.loading import demo_items, load_items
from tamperlab.judging.baselines import real_models
from tamperlab.judging.filling import fill_run
from tamperlab.judging.plan import RunPlan, conditions_for
from tamperlab.judging.run_writer import writing_run
from tamperlab.judging.runs import is_run, load_run
from tamperlab.judging.sources import load_runs
from tamperlab.models.config import checked_effort
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.spending import Spending
from tamperlab.models.workflow import run_workflow
from tamperlab.protocols import choose_protocols
from tamperlab.protocols.records import PLAIN
from tamperlab.scoring.hard import HARD, hard_items
from tamperlab.scoring.leaderboard import check_resamples
from tamperlab.scoring.results import Leaderboard
from tamperlab.stats.intervals import RESAMPLES

T = TypeVar("T", bound=str | Path)

DEMO_JUDGES = (
    "local:HuggingFaceTB/SmolLM2-135M-Instruct",
    "baseline:first",
    "baseline:random",
    "baseline:shorter",
)
MAX_REPEATS = 100


class Evaluation(Leaderboard):
    """The leaderboard of the whole run folder. A dry run has no rows."""

    out: Path | None
    already_judged: int
    """Judgments that this command asked for and the folder already held."""
    spending: Spending

    def _remark(self) -> str:
        state = self.spending.state
        if planned := self.spending.estimate:
            cost = "" if planned.unpriced else f", about ${planned.cost:,.2f}"
            return f"Dry run: {planned.calls:,} calls{cost}."
        return "" if state == "done" else f"The run is {state.replace('_', ' ')}; see `spending`."


@names_bad_arguments
def evaluate(
    items: ItemSource | None = None,
    *,
    models: str | Sequence[str] = (),
    out: str | Path | None = None,
    protocols: str | Sequence[str] = "pairwise",
    hints: str | Sequence[str] = "none",
    efforts: str | Sequence[str] = (),
    repeats: int = 1,
    prompt: str | Path | None = None,
    forced_choice: bool = False,
    grader: str | None = None,
    hard_from: str | Path | Sequence[str | Path] = (),
    missed_by: int = 1,
    skip_easy: bool = False,
    seed: int = 0,
    resamples: int = RESAMPLES,
    options: CallOptions | None = None,
) -> Evaluation:
    """Judge `items` (by default the starter set) in every combination of the conditions.

    With neither items nor models, a tiny local model and the baselines judge a dozen starter items.
    """
    options = options or CallOptions()
    check_resamples(resamples)
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"--repeats must be from 1 to {MAX_REPEATS}, not {repeats}.")
    if missed_by < 1 or (missed_by > 1 and not hard_from):
        raise InputError("--missed-by takes a number of judges, 1 or more, and needs --hard-from RUN.")
    if not models and (items is not None or hard_from):
        raise InputError("Name a judge with -m, such as -m anthropic:MODEL or -m baseline:shorter.")
    judges = _several(models) or list(DEMO_JUDGES)
    forced_choice = forced_choice or not models
    names = _words(protocols) or [PLAIN.protocol]
    available = choose_protocols(names, prompt, forced_choice, grader)
    asked = [available[name] for name in names]
    levels = [checked_effort(level) for level in _words(efforts)] or [None]
    conditions = conditions_for(asked, _words(hints) or ["none"], levels, HARD if hard_from else None)
    called = real_models(judges) + ([grader] if grader else [])
    if out is None and not options.dry_run and any(model.startswith("files:") for model in called):
        raise InputError("A files: model needs --out RUN, where its requests are written.")
    if not real_models(judges) and PLAIN.protocol not in names:
        raise InputError("The baselines judge in the pairwise protocol only. Add a model with -m.")

    everything = _select(items, _several(hard_from), missed_by) if models else demo_items()
    everything = without_easy(everything) if skip_easy and easy_ids(everything) else everything
    families = set(pilot(dict.fromkeys(map(_family, everything)), options.limit, seed))
    plan = RunPlan(
        items=[item for item in everything if _family(item) in families],
        judges=judges,
        protocols=available,
        conditions=conditions,
        repeats=repeats,
        forced_choice=forced_choice,
    )
    plan.check()
    with tempfile.TemporaryDirectory() if out is None else nullcontext(out) as place:
        folder = Path(place).expanduser()
        already_judged, spending = _judge(plan, called, options, folder)
        board = Leaderboard(judges=[], seed=seed, resamples=resamples)
        if not options.dry_run:
            board = score(folder, skip_easy=skip_easy, seed=seed, resamples=resamples)
    return Evaluation(
        **dict(board),
        out=None if out is None or options.dry_run else folder,
        already_judged=already_judged,
        spending=spending.project(len(plan.items), len(everything)),
    )


def _select(items: ItemSource | None, hard_from: Sequence[str | Path], missed_by: int) -> list[Item]:
    if not hard_from:
        return _load(items)
    given = None if items is None else _load(items)
    earlier = load_runs(hard_from, None if all(map(is_run, hard_from)) else given)
    return hard_items(given or earlier.items, earlier, missed_by)


def _load(items: ItemSource | None) -> list[Item]:
    if is_named(items) and is_run(items):
        return load_run(items).items
    return load_items("starter" if items is None else items)


def _judge(plan: RunPlan, models: Sequence[str], options: CallOptions, folder: Path) -> tuple[int, Spending]:
    with writing_run(folder, plan.items, save=not options.dry_run) as writer:
        workflow = partial(fill_run, plan=plan, writer=writer, options=options)
        return run_workflow(workflow, models=models, options=options, folder=folder)


def _family(item: Item) -> str:
    return item.twin_of or item.id


def _several(given: T | Sequence[T]) -> list[T]:
    return list(dict.fromkeys([given] if isinstance(given, str | Path) else given))


def _words(given: str | Sequence[str]) -> list[str]:
    """`--hint flawed,category` means the same as the flag given twice."""
    return _several([word.strip().lower() for words in _several(given) for word in words.split(",")])
