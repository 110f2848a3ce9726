"""The leaderboard of stored judgments."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.commands.arguments import names_bad_arguments
from tamperlab.errors import InputError
from tamperlab.items.in_memory import ItemSource, is_named
from tamperlab.judging.mixtures import warning_of_mixtures
from tamperlab.judging.runs import ITEMS, JUDGMENTS, MANIFEST, is_run
from tamperlab.judging.sources import load_runs, run_paths
from tamperlab.scoring.leaderboard import leaderboard
from tamperlab.scoring.outcomes import collect
from tamperlab.scoring.results import Leaderboard
from tamperlab.stats.intervals import RESAMPLES
from tamperlab.validation.labels import load_labels


@names_bad_arguments
def score(
    sources: str | Path | Sequence[str | Path],
    *,
    items: ItemSource | None = None,
    substitute: str | None = None,
    skip_easy: bool = False,
    same_items: bool = False,
    labels: str | Path | None = None,
    against: str | None = None,
    fail_on_drop: float | None = None,
    table: str | Path | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Leaderboard:
    """Score run folders, or files of judgments with their `items`. No model is called.

    `against` names the judge to pair the others with, and `fail_on_drop` the points at which one of them is
    marked `dropped`. `table` names a file for the table of `results`.
    """
    run = load_runs(sources, items)
    target = None if table is None else _table_file(table, run_paths(sources), [items, labels])
    outcomes = collect(warning_of_mixtures(run.judgments()))
    board = leaderboard(
        run.items,
        outcomes,
        setups=run.manifest.judges,
        judgments=run.judgments,
        substitute=substitute,
        skip_easy=skip_easy,
        same_items=same_items,
        labels=None if labels is None else load_labels(labels, run.items),
        against=against,
        fail_on_drop=fail_on_drop,
        seed=seed,
        resamples=resamples,
    )
    if target:
        from tamperlab.scoring.item_table import item_table, write_table

        write_table(target, item_table(run.items, outcomes))
    return board


def _table_file(table: str | Path, sources: Sequence[Path], others: Sequence[object]) -> Path:
    """Only an earlier table is replaced, and never a file that is scored, or one of a run's own."""
    from tamperlab.scoring.item_table import holds_something_else

    target = Path(table).expanduser()
    read = {Path(source).expanduser().resolve() for source in (*sources, *others) if is_named(source)}
    in_run = is_run(target.parent) and target.name in (MANIFEST, ITEMS, JUDGMENTS, "explanations.jsonl")
    if in_run or target.resolve() in read:
        raise InputError(f"--table {table} would replace judgments or their items. Choose another name.")
    if holds_something_else(target):
        raise InputError(f"--table {table} exists and holds something else. Choose another name.")
    return target
