"""Everything known about the runs, and the few ways in which sections look at it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tamperlab.explain.rationales import Grade
from tamperlab.items.item import Item
from tamperlab.judging.baselines import BASELINES
from tamperlab.protocols.records import KINDS, Condition, PairJudgment
from tamperlab.scoring.breakdowns import Counted, Scope
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.scoring.results import Flag, Leaderboard, Row
from tamperlab.stats.intervals import Estimate
from tamperlab.views.tables import Name, Number, Unit

FLAGS: dict[Flag, tuple[str, str]] = {
    "incomplete": ("incomplete", "some calls failed or still wait, and their items are left out"),
    "mixed": ("mixed", "the second judge answered the items that the first declined"),
    "panel": ("panel", "the items were selected against this model, which lowers its score"),
    "forced_choice": ("forced choice", "verdicts come from token probabilities, with no reasoning"),
    "own_prompt": ("own prompt", "the prompt was not the standard one"),
    "other_items": ("other items", "scored on other items than those that the ranks rest on"),
    "prompt_cut": ("prompt cut", "the server read only part of some prompts, so the score is not reliable"),
}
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

    @cached_property
    def groups(self) -> dict[Condition, list[Row]]:
        """The rows that are ranked together. The plain pairwise group, if there is one, is first."""
        groups: dict[Condition, list[Row]] = {}
        for row in self.board.judges:
            groups.setdefault(row.condition._replace(effort=None), []).append(row)
        return groups

    @property
    def main_rows(self) -> list[Row]:
        """The models of the first group that has any, or else the first group's baselines."""
        candidates = [self.models(rows) for rows in self.groups.values()]
        return next(filter(None, candidates), None) or self._own(next(iter(self.groups.values())))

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


def picks(row: Row) -> bool:
    """Whether the row's protocol picks one of two designs."""
    return KINDS[row.protocol] is PairJudgment


def name_of(row: Row, *, in_group: bool = False) -> Name:
    """Within a group's table, the title already gives all of the condition but the effort."""
    short = f"{row.judge} [effort {row.effort}]" if row.effort else row.judge
    repeats = [f"{row.repeats} repeats"] if row.repeats > 1 else []
    return Name(short if in_group else row.name, (*(FLAGS[flag][0] for flag in row.flags), *repeats))


def figure(estimate: Estimate | Counted | float | None, unit: Unit = "share") -> Number | None:
    if isinstance(estimate, Counted):
        return Number(
            estimate.estimate.value, unit, estimate.estimate.low, estimate.estimate.high, estimate.of
        )
    if isinstance(estimate, Estimate):
        return Number(estimate.value, unit, estimate.low, estimate.high)
    return None if estimate is None else Number(estimate, unit)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
