"""The leaderboard of stored judgments."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.items.in_memory import ItemSource
from tamperlab.judging.sources import load_runs
from tamperlab.scoring.leaderboard import leaderboard
from tamperlab.scoring.outcomes import collect
from tamperlab.scoring.results import Leaderboard
from tamperlab.stats.intervals import RESAMPLES
from tamperlab.validation.labels import load_labels


def score(
    sources: str | Path | Sequence[str | Path],
    *,
    items: ItemSource | None = None,
    substitute: str | None = None,
    skip_easy: bool = False,
    same_items: bool = False,
    labels: str | Path | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Leaderboard:
    """Score run folders, or files of judgments with their `items`. No model is called."""
    run = load_runs(sources, items)
    return leaderboard(
        run.items,
        collect(run.judgments()),
        setups=run.manifest.judges,
        judgments=run.judgments,
        substitute=substitute,
        skip_easy=skip_easy,
        same_items=same_items,
        labels=None if labels is None else load_labels(labels, run.items),
        seed=seed,
        resamples=resamples,
    )
