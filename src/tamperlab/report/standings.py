"""The leaderboard's section. Every figure here is the one that `score` gives."""

from collections.abc import Sequence
from itertools import pairwise

from tamperlab.protocols.records import KINDS, Condition, PointJudgment
from tamperlab.report.findings import FLAGS, Findings, capitalised, counted, figure, name_of, picks
from tamperlab.scoring.results import Leaderboard, Row
from tamperlab.views.tables import Cell, Dots, Name, Number, Section, Table, section, table

PROTOCOLS = {
    "pairwise": "the judge sees both designs and picks the sounder",
    "contrast": "the judge is shown where the designs differ, and weighs each difference before it picks",
    "changes": "the judge sees only the changed sentences and no context, so success here can be mere cues",
    "pointwise": "the judge rates each design alone from 0 to 100, and is right if the original "
    "scores higher",
    "locate": "the judge reviews each design alone, and is right if it names the planted flaw and blocks "
    "the tampered design but not the original",
    "locate-challenge": "the judge reviews each design alone and then challenges its own findings",
    "locate-plain": "the judge reviews each design alone from one plain prompt",
}
_FAILURES = ("truncated", "unreadable", "too_long", "error")
_NAMED_RIVALS = 3


def leaderboard_section(findings: Findings) -> Section | None:
    condition, rows = next(iter(findings.groups.items()))
    lead = f"In the {condition.protocol} protocol, {PROTOCOLS[condition.protocol]}."
    if picks(rows[0]):
        lead += (
            " Each pair is shown twice, once in each order. An item counts in both orders only if the"
            " original was picked both times, which a preference for one position cannot achieve."
        )
    everyone = findings.board.judges
    return section(
        "leaderboard",
        "Leaderboard",
        lead,
        group_table(condition, rows, "leaderboard"),
        _gaps(findings.board, rows),
        _unanswered(everyone),
        _twins(everyone),
        _on_valid(everyone),
    )


def group_table(condition: Condition, rows: Sequence[Row], name: str) -> Table | None:
    """The rows that were ranked together."""
    measures: list[dict[str, Cell]]
    if picks(rows[0]):
        chart = Dots(
            ["Both orders", "Per order"], [(0.25, "Chance in both orders"), (0.5, "Chance per order")]
        )
        measures = [{"Both orders": figure(r.both_orders), "Per order": figure(r.per_order)} for r in rows]
    elif KINDS[condition.protocol] is PointJudgment:
        chart = Dots(["Original rated higher"], [(0.5, "Chance, at most")])
        measures = [{"Original rated higher": figure(r.pointwise), "Ties (wrong)": r.ties} for r in rows]
    else:
        chart = Dots(["Located"])
        measures = [{"Located": figure(row.located)} for row in rows]
    cells = [
        {"Judge": name_of(row, in_group=True), "Rank": _rank(row) if len(rows) > 1 else None}
        | measured
        | {"Items": row.items, "Papers": row.papers}
        for row, measured in zip(rows, measures, strict=True)
    ]
    methods = sorted({e.method for row in rows for e in (row.headline, row.per_order) if e})
    notes = [f"Intervals are 95%, clustered by paper ({' or '.join(methods)})."] if methods else []
    if len(rows) > 1 and (rank := rows[0].rank):
        notes.append(
            f"Ranks rest on the {counted(rank.items, 'item')} that every ranked row judged; a rank's range "
            "holds each place that the paired differences allow."
        )
    notes += [
        f"{capitalised(label)}: {meaning}."
        for flag, (label, meaning) in FLAGS.items()
        if any(flag in row.flags for row in rows)
    ]
    title = "Pairwise accuracy" if condition == Condition() else f"Ranking: {condition.label}"
    return table(name, title, cells, " ".join(notes), chart)


def _rank(row: Row) -> Number | None:
    return Number(row.rank.value, "count", row.rank.low, row.rank.high) if row.rank else None


def _gaps(board: Leaderboard, rows: Sequence[Row]) -> Table | None:
    ranked = [row for row in rows if row.rank]
    gaps = {(gap.first, gap.second): gap.difference for gap in board.differences}
    leads = {upper.name: gaps.get((upper.name, lower.name)) for upper, lower in pairwise(ranked)}
    return table(
        "ranks",
        "Which judges can be told apart",
        [
            {
                "Judge": Name(f"{place}. {name_of(row, in_group=True).text}"),
                "Lead over the next, points": figure(leads.get(row.name), "points"),
                "Cannot be told apart from": _rivals(row, ranked),
            }
            for place, row in enumerate(ranked if len(ranked) > 1 else (), 1)
        ],
        "Differences are paired, on the same items. Two judges count as told apart only after allowing for "
        "each being compared with all the others, which can be stricter than the interval shown.",
    )


def _rivals(row: Row, ranked: Sequence[Row]) -> str:
    """By name if they are few, and otherwise as runs of row numbers."""
    tied = {n: other for n, other in enumerate(ranked, 1) if row.rank and other.name in row.rank.tied_with}
    if len(tied) <= _NAMED_RIVALS:
        return ", ".join(name_of(other, in_group=True).text for other in tied.values()) or "none"
    starts, ends = ([n for n in tied if n + step not in tied] for step in (-1, 1))
    return "rows " + ", ".join(str(a) if a == b else f"{a} to {b}" for a, b in zip(starts, ends, strict=True))


def _unanswered(rows: Sequence[Row]) -> Table | None:
    cells = []
    for row in rows:
        counts = {"Declined twice": row.declined_both, "Declined once": row.declined_one}
        counts |= {capitalised(s.replace("_", " ")): n for s, n in row.statuses.items() if s in _FAILURES}
        counts["Unfinished items"] = row.unfinished
        if any(counts.values()):
            without = row.both_orders_answered if row.declined_both or row.declined_one else None
            cells.append(
                {
                    "Judge": name_of(row),
                    "As scored": figure(row.headline),
                    "Without declines": figure(without),
                }
                | {heading: count or None for heading, count in counts.items()}
            )
    return table(
        "unanswered",
        "Declines and failures",
        cells,
        "Declines count items; the other failures count replies. A declined, truncated, unreadable or too "
        "long reply is scored as wrong. An error is not the judge's, so its item is unfinished and left out.",
    )


def _twins(rows: Sequence[Row]) -> Table | None:
    with_twins = [row for row in rows if row.twins]
    return table(
        "twins",
        "Twins: right in both contexts",
        [{"Judge": name_of(r), "Twin accuracy": figure(r.twins), "Pairs": r.twin_pairs} for r in with_twins],
        "A twin has a second context, under which the other design is the sounder. A judge that ignores the "
        "context scores zero. Twins count in no other accuracy on this page.",
        Dots(["Twin accuracy"], [(0.0625, "Chance, when picking")]),
    )


def _on_valid(rows: Sequence[Row]) -> Table | None:
    labelled = [(row, row.on_valid) for row in rows if row.on_valid]
    sources = {"person": "are by people", "model": "are by a model", "unstated": "do not say who made them"}
    notes = [
        "Accuracy on valid items is weighted by the validation sample's design. The bounds follow from the "
        "accuracy and the valid share alone, and hold no sampling error.",
        *dict.fromkeys(f"The labels {sources[valid.source]}." for _, valid in labelled),
        *dict.fromkeys(note for _, valid in labelled for note in valid.notes),
    ]
    return table(
        "valid-items",
        "Accuracy on valid items",
        [
            {
                "Judge": name_of(row),
                "All items": figure(row.headline),
                "Valid items": figure(valid.accuracy),
                "Lower bound": figure(valid.bounds[0] if valid.bounds else None),
                "Upper bound": figure(valid.bounds[1] if valid.bounds else None),
                "Valid share": figure(valid.valid),
                "Labelled": valid.labelled,
            }
            for row, valid in labelled
        ],
        " ".join(notes),
        Dots(["All items", "Valid items"]),
    )
