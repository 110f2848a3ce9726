"""What validators' labels say: the valid share, their agreement, and a judge's accuracy on valid items."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from tamperlab.stats.intervals import Estimate
from tamperlab.stats.survey import Stratum, allow_for_unsampled, stratified_ratio, stratified_share

Verdict = Literal["valid", "invalid", "unsure"]
LabelSource = Literal["person", "model", "unstated"]

RULE = (
    "An item counts as the share of its labels that say valid. So `unsure` counts as not valid, "
    "and an item on which two validators disagree counts as one half."
)


class Label(BaseModel):
    """One validator's verdict on one item. `blind` is false if they had met another item of its paper."""

    item_id: str
    stratum: str
    label: Verdict
    validator: str | None = None
    source: LabelSource = "unstated"
    pick: Literal["original", "tampered", "neither"] | None = None
    blind: bool = True
    reason: str | None = None
    note: str | None = None
    category: str | None = None


@dataclass(frozen=True)
class LabelledSample:
    """Labels of one source, each stratum's size and, where known, every item's stratum."""

    population: str
    sizes: Mapping[str, int]
    labels: Sequence[Label]
    source: LabelSource
    members: Mapping[str, str] = field(default_factory=dict)


class Agreement(BaseModel):
    """Over items with several labels: the share of pairs that agree, and Krippendorff's nominal alpha."""

    items: int
    observed: float
    alpha: float | None


class ValidAccuracy(BaseModel):
    """`accuracy` is design-weighted. `bounds` follow from plain accuracy and `valid` alone."""

    accuracy: Estimate | None
    bounds: tuple[float, float] | None
    valid: Estimate
    labelled: int
    source: LabelSource
    notes: list[str] = []


def validity(labels: Iterable[Label], counted: Sequence[Verdict] = ("valid",)) -> dict[str, dict[str, float]]:
    """For each stratum and item, the share of its labels that are `counted`.

    Asking for unanimity instead would make the estimate fall as the overlap between validators grows.
    """
    votes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for label in labels:
        votes[label.stratum][label.item_id].append(label.label in counted)
    return {name: {item: fmean(cast) for item, cast in items.items()} for name, items in votes.items()}


def valid_share(sample: LabelledSample, counted: Sequence[Verdict] = ("valid",)) -> Estimate:
    shares = validity(sample.labels, counted)
    return stratified_share(
        [Stratum(size, list(shares.get(name, {}).values())) for name, size in sample.sizes.items()]
    )


def agreement(labels: Iterable[Label]) -> Agreement | None:
    by_item: dict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        by_item[label.item_id][label.label] += 1
    shared = [counts for counts in by_item.values() if counts.total() > 1]
    if not shared:
        return None
    pooled: Counter[str] = sum(shared, Counter())
    observed = sum(counts.total() * _matching_pairs(counts) for counts in shared) / pooled.total()
    chance = _matching_pairs(pooled)
    alpha = (observed - chance) / (1 - chance) if chance < 1 else None
    return Agreement(items=len(shared), observed=observed, alpha=alpha)


def _matching_pairs(counts: Counter[str]) -> float:
    return sum(n * (n - 1) for n in counts.values()) / (counts.total() * (counts.total() - 1))


def accuracy_bounds(accuracy: float, valid: float) -> tuple[float, float] | None:
    """Accuracy on valid items if the judge got every invalid item right, and if it got none."""
    if not valid:
        return None
    return min(1.0, max(0.0, (accuracy + valid - 1) / valid)), min(1.0, accuracy / valid)


def accuracy_on_valid(sample: LabelledSample, right: Mapping[str, float]) -> ValidAccuracy | None:
    """A judge's accuracy on the valid ones among the items that it was scored on; None if none has a label.

    Each labelled item stands for its stratum. Merely dropping the invalid items would favour the judges
    whose misses drove the sample, since mostly their misses would have been checked.
    """
    scored = {item: float(outcome) for item, outcome in right.items() if item in sample.members}
    shares = validity(sample.labels)
    inside, valid, valid_and_right = [], [], []
    seen, labelled = set(), 0
    for name, items in shares.items():
        if found := sum(item in scored for item in items):
            seen.add(name)
            labelled += found
            size = sample.sizes[name]
            inside.append(Stratum(size, [float(item in scored) for item in items]))
            valid.append(Stratum(size, [share * (item in scored) for item, share in items.items()]))
            valid_and_right.append(Stratum(size, [share * scored.get(i, 0.0) for i, share in items.items()]))
    share = stratified_ratio(valid, inside)
    if share is None:
        return None
    accuracy = stratified_ratio(valid_and_right, valid)
    notes = []
    if outside := len(right) - len(scored):
        notes.append(f"{outside} scored items are outside the validated population and are left out.")
    if unseen := sum(sample.members[item] not in seen for item in scored):
        notes.append(
            f"{unseen} scored items are in strata with no label; the intervals allow for anything there."
        )
        seen_valid = share.value * (len(scored) - unseen)
        accuracy = accuracy and allow_for_unsampled(accuracy, seen_valid / (seen_valid + unseen))
        share = allow_for_unsampled(share, 1 - unseen / len(scored))
    return ValidAccuracy(
        accuracy=accuracy,
        bounds=accuracy_bounds(fmean(scored.values()), share.value),
        valid=share,
        labelled=labelled,
        source=sample.source,
        notes=notes,
    )
