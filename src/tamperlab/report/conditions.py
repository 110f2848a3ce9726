"""The sections on the leaderboard and on how a judge was asked: protocols, hints, effort, cost."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tamperlab.models.config import EFFORTS
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import PLAIN, Condition
from tamperlab.report.findings import Findings, file_names
from tamperlab.report.marks import flagged, is_graded, labelled
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.scoring.results import Row
from tamperlab.scoring.standings import (
    effects_table,
    gaps_table,
    group_table,
    name_of,
    on_valid_table,
    reviews_table,
    twins_table,
    unanswered_table,
)
from tamperlab.views.tables import (
    Cell,
    Dots,
    Name,
    Scatter,
    Section,
    Table,
    chance_note,
    figure,
    section,
    table,
)
from tamperlab.views.words import capitalised

_HINTS = {"none": "No hint", "flawed": "Told that one is flawed", "category": "Told the flaw's category"}


def leaderboard_section(findings: Findings) -> Section | None:
    condition, rows = next(iter(findings.groups.items()))
    protocol, everyone = PROTOCOLS[condition.protocol], findings.board.judges
    return section(
        "leaderboard",
        "Leaderboard",
        f"In the {protocol.name} protocol, {protocol.description}. {protocol.remark}".strip(),
        _ranking(condition, rows, "leaderboard"),
        _gaps(findings, rows),
        unanswered_table(everyone),
        twins_table(everyone),
        labelled(
            on_valid_table(everyone), any(r.on_valid and r.on_valid.source == "model" for r in everyone)
        ),
    )


def _ranking(condition: Condition, rows: Sequence[Row], name: str) -> Table | None:
    return labelled(group_table(condition, rows, name), is_graded(rows[0]))


def _gaps(findings: Findings, rows: Sequence[Row]) -> Table | None:
    if not (gaps := gaps_table(findings.board, rows)):
        return None
    ranked = zip(gaps.rows, (row for row in rows if row.rank), strict=True)
    lines = [[flagged(cells[0], *name_of(row).flags), *cells[1:]] for cells, row in ranked]
    note = f"{gaps.note} The numbers count the rows, and are not ranks."
    return replace(gaps, rows=lines, note=note, model_labelled=is_graded(rows[0]))


def protocols_section(findings: Findings) -> Section | None:
    rows = [row for row in findings.board.judges if row.hint == "none" and not row.subset]
    used = dict.fromkeys(row.protocol for row in rows)
    return section(
        "protocols",
        "Protocols",
        " ".join(f"{capitalised(protocol)}: {PROTOCOLS[protocol].description}." for protocol in used),
        _side_by_side(
            "protocols",
            "Accuracy by protocol",
            rows,
            lambda row: (row.condition._replace(protocol=PLAIN.protocol), capitalised(row.protocol)),
            " ".join(
                dict.fromkeys(chance_note([c]) for name in used if (c := PROTOCOLS[name].headline.chance))
            ),
        ),
        effects_table(findings.board, "protocol"),
        *_other_groups(findings, lambda condition: condition.hint == "none" and not condition.subset),
        labelled(reviews_table(findings.board.judges), by_a_model=True),
    )


def hints_section(findings: Findings) -> Section | None:
    return section(
        "hints",
        "Hints and hard items",
        "A hint tells the judge that one design is flawed, or names the kind of flaw. On a subset chosen "
        "from earlier misses the plain condition is asked afresh, as any second try recovers some errors.",
        _side_by_side(
            "hints",
            "Accuracy by hint",
            findings.board.judges,
            lambda row: (row.condition._replace(hint="none"), _HINTS[row.hint]),
        ),
        effects_table(findings.board, "hint"),
        *_other_groups(findings, lambda condition: condition.hint != "none" or bool(condition.subset)),
    )


def effort_section(findings: Findings) -> Section | None:
    levels = (None, *EFFORTS)
    by_effort = sorted(
        findings.board.judges, key=lambda r: levels.index(r.effort) if r.effort in levels else len(levels)
    )
    return section(
        "effort",
        "Effort and cost",
        "What more reasoning, or another try, buys.",
        _side_by_side(
            "effort",
            "Accuracy by reasoning effort",
            by_effort,
            lambda row: (row.condition._replace(effort=None), capitalised(row.effort or "default")),
        ),
        effects_table(findings.board, "effort"),
        effects_table(findings.board, "repeat"),
        _cost(findings),
    )


def _other_groups(findings: Findings, wanted: Callable[[Condition], bool]) -> list[Table | None]:
    """A group of one row is left out where a comparison of hints has already shown that row."""
    compared = {effect.name for effect in findings.board.effects if effect.varied == "hint"}
    others = list(findings.groups.items())[1:]
    names = file_names("leaderboard", (condition.label for condition, _ in others))
    return [
        _ranking(condition, rows, name)
        for name, (condition, rows) in zip(names, others, strict=True)
        if wanted(condition) and (len(rows) > 1 or rows[0].name not in compared)
    ]


def _side_by_side(
    name: str, title: str, rows: Sequence[Row], split: Callable[[Row], tuple[Condition, str]], note: str = ""
) -> Table | None:
    """`split` gives the part of a row's condition that is held fixed, and the heading of the rest."""
    lines: dict[tuple[str, Condition], dict[str, Row]] = {}
    for row in rows:
        fixed, heading = split(row)
        if row.headline:
            lines.setdefault((row.judge, fixed), {})[heading] = row
    lines = {key: line for key, line in lines.items() if len(line) > 1}
    used = {heading for line in lines.values() for heading in line}
    headings = [heading for heading in dict.fromkeys(split(row)[1] for row in rows) if heading in used]
    graded = any(is_graded(row) for line in lines.values() for row in line.values())
    if len(lines) == 1:
        [(key, line)] = lines.items()
        cells: list[dict[str, Cell]] = [
            {
                "Condition": Name(heading, name_of(row).flags),
                "Accuracy": figure(row.headline),
                "Items": row.items,
            }
            for heading, row in line.items()
        ]
        return labelled(
            table(name, f"{title}: {Outcomes(*key).name}", cells, note, Dots(["Accuracy"])), graded
        )
    cells = []
    for key, line in lines.items():
        flags = tuple(dict.fromkeys(flag for row in line.values() for flag in name_of(row).flags))
        sizes = " or ".join(f"{size:,}" for size in dict.fromkeys(row.items for row in line.values()))
        cells.append(
            {"Judge": Name(Outcomes(*key).name, flags)}
            | {heading: figure(line[heading].headline) if heading in line else None for heading in headings}
            | {"Items": sizes}
        )
    note = f"Each figure is on the items judged that way; the paired comparison is below. {note}"
    return labelled(table(name, title, cells, note.strip(), Dots(headings)), graded)


def _cost(findings: Findings) -> Table | None:
    """Against cost where a price is known, and otherwise against the length of replies."""
    cells: list[dict[str, Any]] = []
    for row, outcomes in zip(findings.studied, findings.of(findings.studied), strict=True):
        pairs = sum(map(len, outcomes.pairs.values()))
        cells.append(
            {
                "Judge": name_of(row),
                "Accuracy": figure(row.headline),
                "Cost for 100 items": figure(100 * row.cost / pairs if row.cost else None, "dollars"),
                "Total cost": figure(row.cost, "dollars"),
                "Output tokens a judgment": figure(row.mean_output_tokens or None, "count"),
            }
        )
    for amount, noun in (("Cost for 100 items", "cost"), ("Output tokens a judgment", "output tokens")):
        if known := sum(cell[amount] is not None for cell in cells):
            note = "An item is two judgments. A dash means unknown; a row is drawn only if it is above zero."
            chart = Scatter(amount, "Accuracy") if known > 1 else None
            return table("cost", f"Accuracy against {noun}", cells, note, chart)
    return None
