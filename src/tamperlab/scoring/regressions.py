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
_HALF = (
    "On any set, a true drop equal to --fail-on-drop fails the check at most about half the time, so set "
    "it below the drop that you fear."
)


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
    found, left_out, gaps = [], [], []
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
        if row.judge not in BASELINES and (lack := _lack(row, other, len(old) - len(shared))):
            gaps.append(f"{row.name}: {lack}")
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
        gaps += [
            f"{judge}: it shares no finished item with {reference} in one condition. Finish its run, or "
            "leave that run out."
            for judge in sorted(set(left_out) - {one.judge for one in found} - {offers[0].judge, *BASELINES})
        ]
        # A check that could not be made in full must not pass.
        if gaps and not any(one.dropped for one in found):
            raise InputError(f"--fail-on-drop cannot check {gaps[0]}")
        for one in found:
            _warn_of_doubtful_pass(one, fail_on_drop)
    return found


def _lack(row: Outcomes, reference: Outcomes, unjudged: int) -> str | None:
    for judged in (row, reference):
        if judged.unfinished:
            lacking = counted(len(judged.unfinished), "unfinished item")
            return f"{judged.name} has {lacking}. Run its `eval` again to finish."
    if unjudged:
        return (
            f"it has not judged {counted(unjudged, 'item')} that {reference.name} has. Judge the rest, or "
            "add --same-items to check only those that all share."
        )
    return None


def _warn_of_doubtful_pass(one: Against, points: float) -> None:
    if one.dropped:
        return
    gap = one.difference
    if one.detectable is None or 100 * one.detectable > points:
        log.warning(
            "%s: the set is too small to show a drop of %g points reliably. %s can show %s. "
            "`tamperlab power` says how many it takes. %s",
            *(one.name, points, counted(one.items, "item")),
            f"one of about {100 * one.detectable:.1f} points" if one.detectable else "none",
            _HALF,
        )
    elif gap.high < -_ROUNDING and -100 * gap.low >= points:
        log.warning(
            "%s passes, but is lower by %.1f points, and perhaps by %.1f. %s",
            *(one.name, -100 * gap.value, -100 * gap.low, _HALF),
        )
