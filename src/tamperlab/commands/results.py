"""The results of stored judgments, item by item."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow

from tamperlab.items.in_memory import ItemSource
from tamperlab.judging.sources import load_runs, run_paths
from tamperlab.scoring.item_table import item_table
from tamperlab.scoring.outcomes import collect


def results(*runs: str | Path | Sequence[str | Path], items: ItemSource | None = None) -> pyarrow.Table:
    """A row for each item, judge, condition and repeat of run folders, or of files with their `items`."""
    run = load_runs(run_paths(runs), items)
    return item_table(run.items, collect(run.judgments()))
