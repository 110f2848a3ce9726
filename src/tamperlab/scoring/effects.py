"""What a protocol, hint, effort or mere repetition changed, paired item by item within one judge."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from tamperlab.models.config import EFFORTS
from tamperlab.protocols.records import PLAIN
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.scoring.results import Effect
from tamperlab.stats.paired import differences, pair_up

Varied = Literal["protocol", "hint", "effort", "repeat"]


class _Comparison(NamedTuple):
    row: Outcomes
    against: str
    varied: Varied
    new: Mapping[str, float]
    old: Mapping[str, float]


def effects(
    rows: Sequence[Outcomes],
    accuracy: Mapping[str, Mapping[str, float]],
    papers: Mapping[str, str],
    *,
    seed: int,
    resamples: int,
) -> list[Effect]:
    """`accuracy` is by row and item, for the items that count."""
    described, pairs = [], []
    for row, against, varied, changed, plain in _comparisons(rows, accuracy):
        if not (shared := [item_id for item_id in changed if item_id in plain]):
            continue
        new, old = (np.array([values[item_id] for item_id in shared]) for values in (changed, plain))
        pairs.append(pair_up(new, old, [papers[item_id] for item_id in shared]))
        described.append(
            {"judge": row.judge, "name": row.name, "against": against, "varied": varied, "items": len(shared)}
            | {"errors": sum(1 - old), "recovered": (1 - old) @ new, "introduced": old @ (1 - new)}
        )
    gaps = differences(pairs, seed=seed, resamples=resamples)
    return [Effect.model_validate(f | {"difference": gap}) for f, gap in zip(described, gaps, strict=True)]


def _comparisons(
    rows: Sequence[Outcomes], accuracy: Mapping[str, Mapping[str, float]]
) -> Iterator[_Comparison]:
    for row in rows:
        varied, reference = _reference(row, [other for other in rows if other.judge == row.judge])
        if reference:
            yield _Comparison(row, reference.name, varied, accuracy[row.name], accuracy[reference.name])
        first, later = {}, {}
        for item_id in accuracy[row.name]:
            head, *rest = map(row.is_right, row.pairs[item_id].values())
            if rest:
                first[item_id], later[item_id] = float(head), fmean(rest)
        yield _Comparison(row, row.name, "repeat", later, first)


def _reference(row: Outcomes, siblings: Sequence[Outcomes]) -> tuple[Varied, Outcomes | None]:
    """The row that differs in one respect only. A subset is never compared with the run that chose it."""
    by_condition = {other.condition: other for other in siblings}
    condition = row.condition
    if condition.hint != "none":
        return "hint", by_condition.get(condition._replace(hint="none"))
    if condition.protocol != PLAIN.protocol and (
        plain := by_condition.get(condition._replace(protocol=PLAIN.protocol))
    ):
        return "protocol", plain
    # An effort in force may be no level of ours, such as `on`.
    efforts = (None, *EFFORTS, *sorted(other.effort for other in by_condition if other.effort))
    sweep = (by_condition.get(condition._replace(effort=effort)) for effort in efforts)
    lowest = next(filter(None, sweep), None)
    return "effort", None if lowest is row else lowest
