"""Every judge against one reference, on the items that both finished."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from tamperlab.errors import InputError
from tamperlab.judging.baselines import BASELINES
from tamperlab.scoring.outcomes import Outcomes, counterpart, rows_named
from tamperlab.scoring.results import Against
from tamperlab.stats.paired import differences, pair_up
from tamperlab.stats.power import observed_design, smallest_difference
from tamperlab.views.words import counted

log = logging.getLogger(__name__)

_ROUNDING = 1e-9


def against_reference(
    rows: Sequence[Outcomes],
    reference: str,
    accuracy: Mapping[str, Mapping[str, float]],
    papers: Mapping[str, str],
    *,
    fail_on_drop: float | None,
    seed: int,
    resamples: int,
) -> list[Against]:
    """`reference` names a judge or one row. `accuracy` is by row and item, for the items that count."""
    offers = rows_named(rows, reference, "--against")
    found, left_out = [], []
    for row in (row for row in rows if not any(row is offer for offer in offers)):
        other = counterpart(row, offers)
        new, old = accuracy[row.name], accuracy[other.name] if other else {}
        if other is None or not (shared := [item_id for item_id in new if item_id in old]):
            log.warning(
                "%s is not compared: no one row of %s has its condition and items.", row.name, reference
            )
            left_out.append(row.judge)
            continue
        if len(shared) < len(old):
            log.warning(
                "%s finished only %d of the %d items of %s.", row.name, len(shared), len(old), other.name
            )
        clusters = [papers[item_id] for item_id in shared]
        after, before = (np.array([values[item_id] for item_id in shared]) for values in (new, old))
        (gap,) = differences([pair_up(after, before, clusters)], seed=seed, resamples=resamples)
        dropped = fail_on_drop is not None and -100 * gap.value >= fail_on_drop - _ROUNDING
        found.append(
            Against(
                judge=row.judge,
                name=row.name,
                reference=other.name,
                items=len(shared),
                difference=gap,
                newly_missed=[item_id for item_id in shared if new[item_id] < old[item_id]],
                newly_solved=[item_id for item_id in shared if new[item_id] > old[item_id]],
                detectable=smallest_difference(len(set(clusters)), observed_design(after - before, clusters)),
                dropped=dropped and gap.high < -_ROUNDING,
            )
        )
    if not found:
        raise InputError(
            f"--against {reference}: no other judge finished the same items in the same condition."
        )
    if fail_on_drop is not None:
        unchecked = set(left_out) - {one.judge for one in found} - {offers[0].judge, *BASELINES}
        # A check that could not be made must not pass.
        if unchecked and not any(one.dropped for one in found):
            raise InputError(
                f"--fail-on-drop cannot check {min(unchecked)}: it shares no finished item with {reference} "
                "in one condition. Finish its run, or leave that run out."
            )
        for one in found:
            _warn_if_too_small(one, fail_on_drop)
    return found


def _warn_if_too_small(one: Against, points: float) -> None:
    if one.dropped or (one.detectable is not None and 100 * one.detectable <= points):
        return
    log.warning(
        "%s: the set is too small to show a drop of %g points reliably. %s can show %s. "
        "`tamperlab power` says how many it takes.",
        *(one.name, points, counted(one.items, "item")),
        f"one of about {100 * one.detectable:.1f} points" if one.detectable else "none",
    )
