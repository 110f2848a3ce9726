"""Everything known about the runs, and the few ways in which sections look at it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from tamperlab.explain.rationales import Grade
from tamperlab.items.item import Item
from tamperlab.judging.baselines import BASELINES
from tamperlab.protocols.pairwise import PairJudgment
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import Condition
from tamperlab.scoring.breakdowns import Scope
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.scoring.results import Leaderboard, Row
from tamperlab.scoring.standings import ranked_together

_FEW_ROWS = 8


@dataclass
class Findings:
    items: Sequence[Item]
    board: Leaderboard
    outcomes: Mapping[str, Outcomes]
    """By row name. A mixed row has none."""
    scope: Scope
    """The items of the headline: no twins, and no easy items if those are skipped."""
    grades: Sequence[Grade]
    rationale_sizes: Mapping[str, int]
    ran_at: Mapping[str, datetime]

    @cached_property
    def groups(self) -> dict[Condition, list[Row]]:
        return ranked_together(self.board)

    @cached_property
    def judged(self) -> set[str]:
        return {item_id for row in self.outcomes.values() for item_id in row.pairs}

    @property
    def main_rows(self) -> list[Row]:
        """The models of the first group that has any, or else the first group's baselines."""
        candidates = [self.models(rows) for rows in self.groups.values()]
        return next(filter(None, candidates), None) or self._own(next(iter(self.groups.values())))

    @cached_property
    def mean_accuracy(self) -> dict[str, float]:
        """By item, over the main rows that judged it."""
        scores: dict[str, list[float]] = {}
        for row in self.of(self.main_rows):
            for item_id, right in row.accuracy().items():
                scores.setdefault(item_id, []).append(right)
        return {item_id: sum(own) / len(own) for item_id, own in scores.items()}

    @property
    def studied(self) -> list[Row]:
        """The rows that the studies show: every model in every condition, if that is few enough to read."""
        everyone = self.models(self.board.judges)
        return everyone if 0 < len(everyone) <= _FEW_ROWS else self.main_rows

    def models(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in self._own(rows) if row.judge not in BASELINES]

    def of(self, rows: Iterable[Row]) -> list[Outcomes]:
        return [self.outcomes[row.name] for row in rows]

    def _own(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row.items and row.name in self.outcomes]


def file_names(stem: str, labels: Iterable[str]) -> list[str]:
    """A name for each of several exhibits of one kind. No two are alike."""
    names: list[str] = []
    for label in labels:
        name = "-".join([stem, *re.findall("[a-z0-9]+", label.lower())])[:100]
        names.append(f"{name}--{len(names) + 1}" if name in names else name)
    return names


def picks(row: Row) -> bool:
    """Whether the row's protocol picks one of two designs."""
    return issubclass(PROTOCOLS[row.protocol].record, PairJudgment)
