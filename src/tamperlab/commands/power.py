"""How many items a comparison of two judges takes, or what a given set can show."""

import logging
from collections.abc import Sequence
from math import ceil
from pathlib import Path

from pydantic import BaseModel

from tamperlab.commands.arguments import names_bad_arguments
from tamperlab.errors import InputError, check_number
from tamperlab.items.in_memory import ItemSource
from tamperlab.items.loading import load_items
from tamperlab.judging.sources import load_runs, run_paths
from tamperlab.scoring.outcomes import collect
from tamperlab.scoring.piloting import Pilot, read_pilot
from tamperlab.stats.power import MOST_PAPERS, POWER, Design, papers_needed, smallest_difference


class SampleSize(BaseModel):
    """So many items and papers show the difference between two judges with this power."""

    difference: float | None
    """A share. None if the set is too small to show any."""
    items: int
    papers: int
    cost: float | None
    """US dollars for both judges, where it is known."""
    power: float = POWER
    disagreement: float
    correlation: float
    items_per_paper: float
    pilot_judges: list[str]
    items_in_set: int | None = None
    """What the set named by `items` holds, without twins."""


@names_bad_arguments
def sample_size(
    pilot: str | Path | Sequence[str | Path] = (),
    *,
    difference: float | None = None,
    items: ItemSource | None = None,
    judges: str | Sequence[str] = (),
    disagreement: float | None = None,
    correlation: float | None = None,
    items_per_paper: float | None = None,
    cost_per_item: float | None = None,
) -> SampleSize:
    """The items that it takes to show a `difference`, in points; without one, the least that a set can show.

    The set is `items`, or else that of the `pilot` run. What is stated replaces what the pilot measured.
    `disagreement` is in percent, and `cost_per_item` in dollars for one judge.
    """
    check_number("--difference", difference, 0.01, 100, "points")
    check_number("--disagreement", disagreement, 0, 100, "percent")
    check_number("--correlation", correlation, 0, 1)
    check_number("--items-per-paper", items_per_paper, 1, 10_000)
    check_number("--cost-per-item", cost_per_item, 0, 10_000, "dollars")
    runs, named = run_paths(pilot), [judges] if isinstance(judges, str) else list(judges)
    if named and not runs:
        raise InputError("--judge names a judge of a pilot. Name its run folder.")
    measured = Pilot(Design(), [], [], None)
    if runs:
        run = load_runs(runs)
        measured = read_pilot(run.items, collect(run.judgments()), named)
    papers = measured.papers if items is None else [i.paper_id for i in load_items(items) if not i.twin_of]
    if difference is None and not papers:
        raise InputError(
            "Give a --difference to detect, or --items or a pilot run that holds more than twins."
        )
    design = measured.design.on(papers) if papers else measured.design
    if items_per_paper is not None:
        if items is not None or difference is None:
            raise InputError("The set already says how many items each paper has. Drop --items-per-paper.")
        design = design._replace(items_per_paper=items_per_paper, crowding=items_per_paper)
    if disagreement is not None:
        design = design._replace(disagreement=disagreement / 100)
    if correlation is not None:
        design = design._replace(correlation=correlation)

    if difference is None:
        item_count, paper_count = len(papers), len(set(papers))
        share = smallest_difference(paper_count, design)
    elif needed := papers_needed(share := difference / 100, design):
        item_count, paper_count = ceil(round(needed * design.items_per_paper, 6)), needed
    else:
        raise InputError(f"A difference of {difference:g} points takes more than {MOST_PAPERS:,} papers.")
    if disagreement is not None and share and share > disagreement / 100:
        raise InputError(
            f"Judges that disagree on {disagreement:g}% of the items cannot differ by {100 * share:.3g} "
            "points. --disagreement is in percent: write 25 for a quarter."
        )
    if difference is not None and difference < 1:
        logging.getLogger(__name__).warning(
            "--difference is in points, so %g is less than one item in a hundred.", difference
        )
    price = measured.cost_per_item if cost_per_item is None else cost_per_item
    return SampleSize(
        difference=share,
        items=item_count,
        papers=paper_count,
        cost=None if price is None else 2 * item_count * price,
        disagreement=max(design.disagreement, share or 0),
        correlation=design.correlation,
        items_per_paper=design.items_per_paper,
        pilot_judges=measured.judges,
        items_in_set=None if items is None else len(papers),
    )
