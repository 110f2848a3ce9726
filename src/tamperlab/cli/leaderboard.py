"""The leaderboard, for 80 columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from rich import box
from rich.table import Table
from rich.text import Text

from tamperlab.cli.locate_table import print_locate
from tamperlab.cli.output import console, plain, say
from tamperlab.protocols.records import KINDS, PairJudgment, PointJudgment
from tamperlab.scoring.results import Effect, Flag, Leaderboard, Row
from tamperlab.stats.intervals import Estimate

_FLAGS: dict[Flag, tuple[str, str]] = {
    "incomplete": ("i", "incomplete: unfinished items are left out; run eval again to finish them"),
    "mixed": ("m", "mixed: the second judge answered the items that the first declined"),
    "panel": ("p", "panel: the items were selected against this model, which lowers its score"),
    "forced_choice": ("f", "forced choice: verdicts come from token probabilities, with no reasoning"),
    "own_prompt": ("u", "judged with a user's prompt"),
    "other_items": ("o", "other items than those ranked; `score --same-items` evens them out"),
    "prompt_cut": ("c", "prompt cut: the server read only part of some prompts; mend it and run eval again"),
}


def print_leaderboard(board: Leaderboard) -> None:
    if not board.judges:
        say("There are no judgments yet.")
        return
    for condition, group in groupby(board.judges, lambda row: row.condition._replace(effort=None)):
        rows = list(group)
        kind = KINDS[condition.protocol]
        title = "pairwise" if condition.label == "plain" else condition.label
        if kind is PairJudgment:
            _print_pairs(title, rows)
        elif kind is PointJudgment:
            cells = ([*_start(row), f"{row.ties:,}", *_size(row)] for row in rows)
            columns = ["Rank", "Judge", "Original rated higher", "Ties", "Items", "Papers"]
            _print(f"{title} (chance: at most 50%)", columns, cells)
        else:
            cells = ([*_start(row), *_size(row)] for row in rows)
            _print(
                f"{title}: flaw named, and only the tampered design blocked",
                ["Rank", "Judge", "Located", "Items", "Papers"],
                cells,
            )
            print_locate(rows)
        _print_extras(rows)
        _print_gaps(board, rows)
    _print(
        "against each judge's plain condition, on the same items",
        ["Judge", "Errors", "Recovered", "Introduced", "Change"],
        map(_effect, board.effects),
    )
    for note in _notes(board):
        say(note, style="dim")


def _print_pairs(title: str, rows: Sequence[Row]) -> None:
    cells = (
        [
            *_start(row),
            _percent(row.per_order.value if row.per_order else None),
            _percent(row.first_pick_rate, 0),
            _percent(row.flip_rate, 0),
            f"{row.items:,}",
        ]
        for row in rows
    )
    columns = ["Rank", "Judge", "Both orders", "Per\norder", "Picks\nfirst", "Flips", "Items"]
    _print(f"{title} (chance: 25% in both orders, 50% per order)", columns, cells)


def _print_extras(rows: Sequence[Row]) -> None:
    _print(
        "declines (counted as wrong above)",
        ["Judge", "Declined\nboth", "Declined\none", "Without them"],
        (
            [_name(row), f"{row.declined_both:,}", f"{row.declined_one:,}", _share(row.both_orders_answered)]
            for row in rows
            if row.declined_both or row.declined_one
        ),
    )
    _print(
        "twins: right in both contexts" + (" (chance: 6.25%)" if rows[0].per_order else ""),
        ["Judge", "Twin accuracy", "Pairs"],
        ([_name(row), _share(row.twins), f"{row.twin_pairs:,}"] for row in rows if row.twins),
    )
    _print(
        "on valid items, weighted by the validation sample's design",
        ["Judge", "Accuracy", "Bounds", "Labelled", "Labels by"],
        (
            [_name(row), _share(valid.accuracy), _span(valid.bounds), f"{valid.labelled:,}", valid.source]
            for row in rows
            if (valid := row.on_valid)
        ),
    )


def _print_gaps(board: Leaderboard, rows: Sequence[Row]) -> None:
    gaps = {(gap.first, gap.second): gap.difference for gap in board.differences}
    cells = (
        [
            f"{_name(upper)} over {_name(lower)}",
            _gap(gap),
            "no" if lower.name in upper.rank.tied_with else "yes",
        ]
        for upper, lower in pairwise(rows)
        if upper.rank and (gap := gaps.get((upper.name, lower.name)))
    )
    _print("each judge against the next, paired", ["Judges", "Difference", "Told\napart"], cells)


def _print(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in columns:
        if column.startswith("Judge"):
            table.add_column(column, overflow="fold")
        else:
            table.add_column(column, justify="right", no_wrap=True)
    for cells in rows:
        table.add_row(*(Text(plain(cell)) for cell in cells))
    if table.row_count:
        say(title[0].upper() + title[1:], style="bold")
        console().print(table)
        say()


def _notes(board: Leaderboard) -> Iterator[str]:
    rows = board.judges
    if estimates := [estimate for row in rows for estimate in (row.headline, row.twins) if estimate]:
        methods = " or ".join(sorted({estimate.method for estimate in estimates}))
        least, most = (pick(row.papers for row in rows if row.headline or row.twins) for pick in (min, max))
        papers = f"{most:,} paper{'s' * (most != 1)}" if least == most else f"{least:,} to {most:,} papers"
        yield f"Percentages, with 95% intervals ({methods}) clustered by {papers}."
    if gaps := [d.difference for d in board.differences] + [e.difference for e in board.effects]:
        yield f"Differences are in points ({' or '.join(sorted({gap.method for gap in gaps}))})."
    if board.differences:
        yield "A rank's range holds every place that the paired differences allow."
        yield "Told apart is stricter than the interval: it allows for every rival."
    if any(row.items and not row.rank for row in rows):
        yield "A judge has no rank (-) if it shares too few items with the others."
    if board.unjudged:
        yield f"Items of the set that have no judgment: {board.unjudged:,}."
    if board.easy_left_out:
        yield f"Items marked easy and left out: {board.easy_left_out:,}."
    for flag, (letter, meaning) in _FLAGS.items():
        if any(flag in row.flags for row in rows):
            yield f"[{letter}] {meaning}."
    for row in rows:
        lost = [
            f"{n:,} {status}" for status, n in row.statuses.items() if status not in ("answered", "declined")
        ]
        if lost or row.unfinished:
            unfinished = [f"unfinished items: {row.unfinished:,}"] * bool(row.unfinished)
            yield f"{row.name}: {'; '.join(lost + unfinished)}."
    yield from dict.fromkeys(note for row in rows if row.on_valid for note in row.on_valid.notes)


def _start(row: Row) -> list[str]:
    rank = "-" if row.rank is None else "-".join(map(str, dict.fromkeys((row.rank.low, row.rank.high))))
    repeats = f" x{row.repeats}" if row.repeats > 1 else ""
    flags = f" [{''.join(_FLAGS[flag][0] for flag in row.flags)}]" if row.flags else ""
    return [rank, _name(row) + repeats + flags, _share(row.headline)]


def _effect(effect: Effect) -> list[str]:
    against = effect.against.removeprefix(effect.judge).strip(" []") or "default"
    suffix = {"repeat": ", repeats against the first", "effort": f" against {against}"}.get(effect.varied, "")
    counts = (effect.errors, effect.recovered, effect.introduced)
    return [effect.name + suffix, *(f"{n:,.1f}".removesuffix(".0") for n in counts), _gap(effect.difference)]


def _name(row: Row) -> str:
    return f"{row.judge} ({row.effort})" if row.effort else row.judge


def _size(row: Row) -> list[str]:
    return [f"{row.items:,}", f"{row.papers:,}"]


def _percent(value: float | None, digits: int = 1) -> str:
    return "-" if value is None else f"{100 * value:.{digits}f}"


def _span(ends: tuple[float, float] | None) -> str:
    return "-".join(map(_percent, ends or ())) or "-"


def _share(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    return f"{_percent(estimate.value)} " + f"({_percent(estimate.low)}-{_percent(estimate.high)})".rjust(11)


def _gap(gap: Estimate) -> str:
    return f"{100 * gap.value:+.1f} ({100 * gap.low:+.1f} to {100 * gap.high:+.1f})"
