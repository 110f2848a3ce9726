"""The leaderboard's tables, as both the terminal and the report show them."""

from collections.abc import Sequence
from itertools import pairwise

from tamperlab.protocols.locate_scores import Rate
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import Condition
from tamperlab.scoring.results import Flag, Leaderboard, Row
from tamperlab.stats.intervals import Counted
from tamperlab.views.tables import Cell, Dots, Name, Number, Table, figure, table, written
from tamperlab.views.words import capitalised, counted

FLAGS: dict[Flag, tuple[str, str]] = {
    "incomplete": (
        "incomplete",
        "some calls failed or still wait, and their items are left out until `eval` is run again",
    ),
    "mixed": ("mixed", "the second judge answered the items that the first declined"),
    "panel": ("panel", "the items were selected against this model, which lowers its score"),
    "forced_choice": ("forced choice", "verdicts come from token probabilities, with no reasoning"),
    "own_prompt": ("own prompt", "the prompt was not the standard one"),
    "other_items": (
        "other items",
        "scored on other items than those ranked; `score --same-items` evens them out",
    ),
    "prompt_cut": ("prompt cut", "the server read only part of some prompts, so the score is not reliable"),
}
VARIED = {
    "protocol": "Each protocol against pairwise",
    "hint": "Each hint against none",
    "effort": "Each effort against the judge's default or lowest",
    "repeat": "Later repeats against the first",
}
_FAILURES = ("truncated", "unreadable", "too_long", "error")
_NAMED_RIVALS = 3


def name_of(row: Row, *, in_group: bool = False) -> Name:
    """Within a group's table, the title already gives all of the condition but the effort."""
    short = f"{row.judge} [effort {row.effort}]" if row.effort else row.judge
    repeats = [f"{row.repeats} repeats"] if row.repeats > 1 else []
    return Name(short if in_group else row.name, (*(FLAGS[flag][0] for flag in row.flags), *repeats))


def ranked_together(board: Leaderboard) -> dict[Condition, list[Row]]:
    """The plain pairwise group, if there is one, is first."""
    groups: dict[Condition, list[Row]] = {}
    for row in board.judges:
        groups.setdefault(row.condition._replace(effort=None), []).append(row)
    return groups


def group_table(
    condition: Condition, rows: Sequence[Row], name: str, *, name_methods: bool = True
) -> Table | None:
    """The rows that were ranked together."""
    protocol = PROTOCOLS[condition.protocol]
    columns = (protocol.headline, *protocol.columns)
    drawn = [protocol.headline, *(column for column in protocol.columns if column.chance)]
    chart = Dots([column.heading for column in drawn], [column.chance for column in drawn if column.chance])
    cells: list[dict[str, Cell]] = [
        {"Judge": name_of(row, in_group=True), "Rank": _rank(row) if len(rows) > 1 else None}
        | {column.heading: figure(getattr(row, column.field, None), column.unit) for column in columns}
        | {"Items": row.items, "Papers": row.papers}
        for row in rows
    ]
    methods = sorted({e.method for row in rows for e in (row.headline, row.per_order) if e})
    least, most = (pick((row.papers for row in rows if row.headline), default=0) for pick in (min, max))
    papers = (f"{least:,} to " if least < most else "") + counted(most, "paper")
    named = f" ({' or '.join(methods)})" if name_methods else ""
    notes = [f"Intervals are 95%, clustered by {papers}{named}."] if methods else []
    if len(rows) > 1 and (rank := rows[0].rank):
        notes.append(
            f"Ranks rest on the {counted(rank.items, 'item')} that every ranked row judged; a rank's range "
            "holds each place that the paired differences allow."
        )
    if len(rows) > 1 and any(row.items and not row.rank for row in rows):
        notes.append("A judge has no rank if it shares too few items with the others.")
    notes += [
        f"{capitalised(label)}: {meaning}."
        for flag, (label, meaning) in FLAGS.items()
        if any(flag in row.flags for row in rows)
    ]
    title = "Pairwise accuracy" if condition == Condition() else f"Ranking: {condition.label}"
    return table(name, title, cells, " ".join(notes), chart)


def _rank(row: Row) -> Number | None:
    return Number(row.rank.value, "count", row.rank.low, row.rank.high) if row.rank else None


def cheapest_note(board: Leaderboard, rows: Sequence[Row]) -> str:
    """Of rows ranked together, the cheapest by the reply whose gap to the first may be chance."""
    priced = [row for row in rows if row.rank and row.cost is not None]
    behind = {gap.second: gap.difference for gap in board.differences if gap.first == rows[0].name}
    close = [row for row in priced if row.name not in behind or behind[row.name].low <= 0]
    if len(priced) < 2 or not close:
        return ""
    row = min(close, key=lambda r: (r.cost or 0) / (sum(r.statuses.values()) - r.statuses.get("error", 0)))
    risk = f" It may be up to {100 * behind[row.name].high:.1f} points worse." if row.name in behind else ""
    cost = written(row.cost or 0, "dollars")
    return f"The cheapest judge that is not clearly below the best is {row.name} ({cost}).{risk}"


def gaps_table(board: Leaderboard, rows: Sequence[Row]) -> Table | None:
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


def unanswered_table(rows: Sequence[Row]) -> Table | None:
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


def twins_table(rows: Sequence[Row]) -> Table | None:
    with_twins = [row for row in rows if row.twins]
    return table(
        "twins",
        "Twins: right in both contexts",
        [{"Judge": name_of(r), "Twin accuracy": figure(r.twins), "Pairs": r.twin_pairs} for r in with_twins],
        "A twin has a second context, under which the other design is the sounder. A judge that ignores the "
        "context scores zero. Twins count in no other accuracy.",
        Dots(["Twin accuracy"], [(0.0625, "Chance, when picking")]),
    )


def on_valid_table(rows: Sequence[Row]) -> Table | None:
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


def effects_table(board: Leaderboard, varied: str) -> Table | None:
    def count(value: float) -> Number:
        return Number(value, "count" if value.is_integer() else "number")

    return table(
        f"{varied}-effects",
        VARIED[varied],
        [
            {
                "Judge": effect.name,
                "Change, points": figure(effect.difference, "points"),
                "Errors before": count(effect.errors),
                "Recovered": count(effect.recovered),
                "Introduced": count(effect.introduced),
                "Items": effect.items,
            }
            for effect in board.effects
            if effect.varied == varied
        ],
        "Paired within each judge, on the items judged both ways. Recovered items were wrong and became "
        "right; introduced errors went the other way.",
        Dots(["Change, points"], [(0, "No change")]),
    )


def against_table(board: Leaderboard) -> Table | None:
    references = dict.fromkeys(one.reference for one in board.against)
    return table(
        "against",
        f"Against {', '.join(references)}",
        [
            {
                "Judge": one.name,
                "Change, points": figure(one.difference, "points"),
                "Newly missed": len(one.newly_missed),
                "Newly solved": len(one.newly_solved),
                "Items": one.items,
            }
            for one in board.against
        ],
        "Each judge less the reference, on the items that both finished. --json lists the items' ids.",
    )


def reviews_table(rows: Sequence[Row]) -> Table | None:
    stages = [
        (Name(row.name + suffix, name_of(row).flags), stage)
        for row in rows
        if row.locate
        for suffix, stage in (("", row.locate), (", before the challenge", row.locate.before_challenge))
        if stage
    ]
    return table(
        "locate",
        "Reviewing one design at a time",
        [
            {
                "Judge": name,
                "Flaw first": _rate(stage.flaw_first),
                "Flaw in first three": _rate(stage.flaw_in_first_three),
                "Tampered blocked": _rate(stage.tampered_blocked),
                "Original blocked": _rate(stage.original_blocked),
                "Gap, points": figure(stage.blocked_gap, "points"),
                "Tokens a review": figure(stage.mean_tokens, "count"),
                "Findings a review": figure(stage.mean_findings, "number"),
            }
            for name, stage in stages
        ],
        "Whether a finding is the planted flaw is model-labelled. An original may have faults of its own, "
        "so blocking one is not always a mistake. The gap is tampered blocked less original blocked.",
        Dots(["Tampered blocked", "Original blocked"]),
    )


def _rate(rate: Rate | None) -> Number | None:
    return figure(Counted(rate, rate.total)) if rate else None
