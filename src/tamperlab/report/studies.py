"""The sections on where and why judges go wrong: order, kinds of item and confidence."""

from tamperlab.report.findings import Findings, picks
from tamperlab.scoring.breakdowns import Facet, breakdown, groups
from tamperlab.scoring.calibration import BINS, calibration
from tamperlab.scoring.order_effects import order_effects
from tamperlab.scoring.standings import name_of
from tamperlab.views.tables import Cell, Dots, Heat, Section, Table, figure, section, table
from tamperlab.views.words import capitalised, counted

MOST_GROUPS = 12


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
                    "Confidence, points": effects.confidence,
                    "Reasoning tokens": effects.reasoning_tokens,
                }
                for row, effects in studied
                if effects.confidence or effects.reasoning_tokens
            ],
            "The original second less the original first, over n items, with a 95% t interval clustered by "
            "paper. There is no interval where every paper gives the same shift.",
        ),
    )


def breakdown_section(findings: Findings) -> Section | None:
    return section(
        "categories",
        "Kinds of item",
        "Each judge's accuracy within groups of items. A small group moves by many points on one item, so "
        "read the counts with the colours. Hover over a cell for its interval.",
        _breakdown(findings, "category", "Accuracy by flaw category"),
        _breakdown(findings, "venue", "Accuracy by venue"),
        _breakdown(findings, "year", "Accuracy by year"),
    )


def _breakdown(findings: Findings, facet: Facet, title: str) -> Table | None:
    members = groups(findings.scope, facet)
    if len(members) < 2:
        return None
    largest = set(sorted(members, key=lambda name: -len(members[name]))[:MOST_GROUPS])
    headings = {name: capitalised(name.replace("_", " ")) for name in members if name in largest}
    headings = {name: f"“{text}”" if text in ("Judge", "Flags") else text for name, text in headings.items()}
    rows = findings.studied
    found = breakdown(findings.of(rows), findings.scope, {name: members[name] for name in headings})
    note = "Accuracy is each protocol's own: in both orders, for a pick."
    if left_out := len(members) - len(headings):
        note += f" The {MOST_GROUPS} largest groups are shown, and {counted(left_out, 'other')} left out."
    cells: list[dict[str, Cell]] = [
        {"Judge": name_of(row)} | {heading: figure(own.get(name)) for name, heading in headings.items()}
        for row, own in zip(rows, found, strict=True)
    ]
    return table(facet, title, cells, note, Heat())


def calibration_section(findings: Findings) -> Section | None:
    rows = list(filter(picks, findings.studied))
    found = zip(rows, calibration(findings.of(rows), findings.scope), strict=True)
    studied = [(name_of(row), own) for row, own in found if own]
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
