"""What a pilot run says about a larger comparison of two judges."""

import logging
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.judging.baselines import BASELINES
from tamperlab.protocols.records import PLAIN
from tamperlab.scoring.measures import cost_of
from tamperlab.scoring.outcomes import Outcomes, rows_named
from tamperlab.stats.power import Design, observed_design

FEW_ITEMS = 100


class Pilot(NamedTuple):
    design: Design
    papers: list[str]
    """The paper of each item that counts."""
    judges: list[str]
    cost_per_item: float | None
    """For one judge."""


def read_pilot(items: Sequence[Item], rows: Sequence[Outcomes], judges: Sequence[str]) -> Pilot:
    """The mean over every two judges. A lone judge is set against an independent one that is as good."""
    papers = {item.id: item.paper_id for item in items if not item.twin_of}
    named = {row.name: row for judge in judges for row in rows_named(rows, judge, "--judge")}
    usable = [row for row in named.values() or rows if row.pairs.keys() & papers.keys()]
    if not judges:
        usable = [row for row in usable if row.judge not in BASELINES] or usable
    if not usable:
        raise InputError("The pilot has no finished item. Run `eval` again to finish it.")
    if len(named) != 2 or len(judges) != 2:
        tables = [row.condition._replace(effort=None) for row in usable]
        chosen = PLAIN if PLAIN in tables else tables[0]
        usable = [row for row, table in zip(usable, tables, strict=True) if table == chosen]
    accuracy = [{i: right for i, right in row.accuracy().items() if i in papers} for row in usable]
    designs = [
        observed_design([one[i] - other[i] for i in shared], [papers[i] for i in shared])
        for one, other in combinations(accuracy, 2)
        if (shared := [item_id for item_id in one if item_id in other])
    ] or [_lone(own, papers) for own in accuracy]
    counted = [papers[item_id] for item_id in set().union(*accuracy)]
    if len(counted) < FEW_ITEMS:
        logging.getLogger(__name__).warning("A pilot of %d items gives only a rough guide.", len(counted))
    prices = [cost / len(row.pairs) for row in usable if (cost := cost_of(row)) is not None]
    return Pilot(
        Design(*map(fmean, zip(*designs, strict=True))),
        counted,
        [row.name for row in usable],
        fmean(prices) if len(prices) == len(usable) else None,
    )


def _lone(accuracy: dict[str, float], papers: dict[str, str]) -> Design:
    right = (sum(accuracy.values()) + 0.5) / (len(accuracy) + 1)
    design = observed_design(list(accuracy.values()), [papers[item_id] for item_id in accuracy])
    return design._replace(disagreement=2 * right * (1 - right))
