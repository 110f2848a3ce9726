"""The sections on where and why judges go wrong: order, kinds of item and confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isclose

from tamperlab.report.findings import Findings, picks
from tamperlab.report.marks import is_graded
from tamperlab.scoring.breakdowns import Facet, breakdown, groups
from tamperlab.scoring.calibration import BINS, Calibration, calibration
from tamperlab.scoring.order_effects import order_effects
from tamperlab.scoring.results import Row
from tamperlab.scoring.standings import name_of
from tamperlab.stats.intervals import Counted, Estimate
from tamperlab.views.tables import (
    MODEL_LABELLED,
    Cell,
    Dots,
    Heat,
    Name,
    Number,
    Section,
    Table,
    figure,
    section,
    table,
)
from tamperlab.views.words import capitalised

MOST_GROUPS = 40


def order_section(findings: Findings) -> Section | None:
    rows = list(filter(picks, findings.studied))
    studied = list(zip(rows, order_effects(findings.of(rows), findings.scope), strict=True))
    return section(
        "order",
        "Order effects",
        "The two designs are the same in both presentations, so a consistent difference is the judge's bias.",
        table(
            "order",
            "Accuracy by the original's position",
            [
                {
                    "Judge": name_of(row),
                    "Original first": figure(effects.original_first.estimate),
                    "Original second": figure(effects.original_second.estimate),
                    "Gap, points": figure(effects.advantage, "points"),
                    "Picks first": figure(row.first_pick_rate),
                    "Flips": figure(row.flip_rate),
                }
                for row, effects in studied
            ],
            "The gap is paired, item by item. A flip is an item, among those with a pick in both orders, "
            "where the two picks name different designs.",
            Dots(["Original first", "Original second"], [(0.5, "Chance")]),
        ),
        table(
            "order-shifts",
            "When right in both orders: the shift when the original comes second",
            [
                {
                    "Judge": name_of(row),
                    "Confidence, points": _within_100(effects.confidence),
                    "Reasoning tokens": effects.reasoning_tokens,
                }
                for row, effects in studied
                if effects.confidence or effects.reasoning_tokens
            ],
            "The original second less the original first, over n items, with a 95% t interval clustered by "
            "paper. There is no interval where every paper gives the same shift.",
        ),
    )


def _within_100(shift: Number | None) -> Number | None:
    """A t interval over few papers can pass what confidence is able to shift by."""
    if shift is None or shift.low is None or shift.high is None:
        return shift
    return replace(shift, low=max(shift.low, -100), high=min(shift.high, 100))


def breakdown_section(findings: Findings) -> Section | None:
    return section(
        "categories",
        "Kinds of item",
        "Each judge's accuracy within groups of items. A small group moves by many points on one item, so "
        "read the counts with the colours. Under each figure are its 95% interval and its count of items.",
        _breakdown(findings, "category", "Accuracy by flaw category"),
        _breakdown(findings, "venue", "Accuracy by venue"),
        _breakdown(findings, "year", "Accuracy by year"),
    )


def _breakdown(findings: Findings, facet: Facet, title: str) -> Table | None:
    members = groups(findings.scope, facet)
    if len(members) < 2:
        return None
    if len(members) > MOST_GROUPS:
        small = dict.fromkeys(sorted(members, key=lambda name: -len(members[name]))[MOST_GROUPS - 1 :])
        rest = {f"the {len(small):,} smallest groups": [one for name in small for one in members[name]]}
        members = {name: ids for name, ids in members.items() if name not in small} | rest
    headings = {name: capitalised(name.replace("_", " ")) for name in members}
    headings = {name: f"“{text}”" if text in ("Judge", "Flags") else text for name, text in headings.items()}
    rows = findings.studied
    found = breakdown(findings.of(rows), findings.scope, members)
    note = "Accuracy is each protocol's own: in both orders, for a pick."
    cells: list[dict[str, Cell]] = [
        {"Judge": name_of(row)} | {heading: figure(own.get(name)) for name, heading in headings.items()}
        for row, own in zip(rows, found, strict=True)
    ]
    if len(pooled := findings.main_rows) > 1:
        own = _pooled(findings, members)
        flags = {
            "incomplete": any("incomplete" in r.flags for r in pooled),
            "other items": any("other_items" in r.flags for r in pooled),
            MODEL_LABELLED: is_graded(pooled[0]),
        }
        everyone = Name("All judges", tuple(flag for flag, holds in flags.items() if holds))
        cells.append({"Judge": everyone} | {text: figure(own.get(name)) for name, text in headings.items()})
        note += (
            f" “All judges” averages, by item, all {len(pooled)} rows of the main comparison, ranked or not."
        )
    return table(facet, title, cells, note, Heat())


def _pooled(findings: Findings, members: Mapping[str, Sequence[str]]) -> dict[str, Counted]:
    """An item counts once, however many judges saw it: their answers are not independent."""
    means = findings.mean_accuracy
    samples = {
        name: findings.scope.sample((item_id, means[item_id]) for item_id in ids if item_id in means)
        for name, ids in members.items()
    }
    return findings.scope.shares([samples])[0]


def _as_scored(row: Row, own: Calibration, findings: Findings) -> Calibration:
    """Where every presentation counts, this is the leaderboard's per-order accuracy, with its interval."""
    pairs = findings.outcomes[row.name].pairs
    presentations = 2 * sum(len(pairs[item_id]) for item_id in pairs.keys() & findings.scope.items.keys())
    scored, (found, count) = row.per_order, own.accuracy
    if not scored or count != presentations or not isclose(scored.value, found.value):
        return own
    stated = own.confidence
    excess = Estimate(value=stated - scored.value, low=stated - scored.high, high=stated - scored.low)
    return own._replace(accuracy=Counted(scored, count), overconfidence=excess)


def calibration_section(findings: Findings) -> Section | None:
    rows = list(filter(picks, findings.studied))
    found = zip(rows, calibration(findings.of(rows), findings.scope), strict=True)
    studied = [(name_of(row), _as_scored(row, own, findings)) for row, own in found if own]
    return section(
        "calibration",
        "Calibration",
        "A judge states the chance that its pick is right. A calibrated judge is right that often.",
        table(
            "calibration",
            "Stated confidence against accuracy",
            [
                {
                    "Judge": name,
                    "Right": figure(own.accuracy.estimate),
                    "Confidence": figure(own.confidence),
                    "Excess, points": figure(own.overconfidence, "points"),
                    "ECE": figure(own.expected_error, "score"),
                    "Brier": figure(own.brier, "score"),
                    "AUROC": figure(own.auroc, "score"),
                    "Picks": own.accuracy.of,
                }
                for name, own in studied
            ],
            "Over the presentations with a pick and a confidence. ECE is the expected calibration error in "
            "the bins below; for it and the Brier score, lower is better. AUROC is the chance that a right "
            "pick has more confidence than a wrong one.",
            Dots(["Right", "Confidence"]),
        ),
        table(
            "reliability",
            "Accuracy at each stated confidence",
            [
                {"Judge": name} | {capitalised(b): figure(own.bins.get(b)) for b in BINS}
                for name, own in studied
            ],
            chart=Heat(),
        ),
    )
