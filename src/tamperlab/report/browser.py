"""The item browser's data. Each item is packed apart, so that the page unpacks only the one on show."""

import base64
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from tamperlab.explain.rationales import MODES, Grade, Reading
from tamperlab.items.item import Item
from tamperlab.items.provenance import provenance_of
from tamperlab.protocols.locate_scores import LocateJudgment
from tamperlab.protocols.pairwise import is_flip
from tamperlab.protocols.records import Judgment
from tamperlab.report.discards import flattened
from tamperlab.report.findings import Findings
from tamperlab.scoring.breakdowns import UNSTATED, group_of
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.views.designs import Side, design_html, pair_html

RATIONALE_CHARACTERS = 25_000_000

_HEADINGS = {
    "original_first": "Original shown as A",
    "tampered_first": "Original shown as B",
    "original": "The original alone",
    "tampered": "The tampered design alone",
}
_DESIGNS = (Side("Original", "original"), Side("Tampered", "tampered"))
_REVIEW = TypeAdapter(dict[str, Any])
_SOURCES = {"tampered": "tampered design", "paper": "source paper"}
_CHECKS = {"found": "found there", "not_found": "not found there", "unverified": "unverified"}


class Browser(NamedTuple):
    listing: dict[str, Any]
    details: list[str]
    with_rationales: int
    counted: str
    note: str


def item_browser(findings: Findings, judgments: Iterable[Judgment], budget: int) -> Browser:
    """Rationales go in for the most missed items first, until they fill `budget` characters."""
    rows = findings.of(row for row in findings.board.judges if row.name in findings.outcomes)
    main_names = {row.name for row in findings.main_rows}
    main = [number for number, row in enumerate(rows) if row.name in main_names]
    codes = {item.id: "".join(_code(row, item.id) for row in rows) for item in findings.items}
    items = sorted(
        (item for item in findings.items if codes[item.id].strip("-")),
        key=lambda item: (_solved(codes[item.id], main), _solved(codes[item.id], range(len(rows)))),
    )
    quoted = _within(budget, items, findings.rationale_sizes)
    sides = _sides(judgments, rows, quoted, findings.grades)
    index = [
        {
            "at": at,
            "id": item.id,
            "kind": "twin" if item.twin_of else "item" if item.id in findings.scope.items else "easy item",
            "category": (item.category or "").replace("_", " "),
            "outcomes": codes[item.id],
        }
        for at, item in enumerate(items)
    ]
    note = (
        f"To keep this page small, rationales are included for only the first {len(quoted):,} of the "
        f"{len(items):,} items. Every verdict is here, and every rationale is in the run folder. "
        "Search finds only what is here."
    )
    # Compressing releases the interpreter's lock, so it goes on while the next item is rendered.
    with ThreadPoolExecutor(1) as packer:
        details = list(packer.map(_packed, (_details(item, sides.pop(item.id, {})) for item in items)))
    return Browser(
        {"rows": [row.name for row in rows], "main": main, "items": index},
        details,
        len(quoted),
        rows[main[0]].name if len(main) == 1 else f"the {len(main)} rows of the main comparison",
        note if len(quoted) < len(items) else "",
    )


def _code(row: Outcomes, item_id: str) -> str:
    """Right, mixed over repeats, flipped, not answered or wrong; browser.js reads these letters."""
    pairs = list(row.pairs.get(item_id, {}).values())
    if not pairs:
        return "-"
    if any(right := [row.is_right(pair) for pair in pairs]):
        return "r" if all(right) else "m"
    if any(map(is_flip, pairs)):
        return "f"
    return "n" if any(answer.status != "answered" for pair in pairs for answer in pair) else "w"


def _solved(codes: str, rows: Iterable[int]) -> float:
    tally = Counter(codes[row] for row in rows if codes[row] != "-")
    return (tally["r"] + tally["m"] / 2) / tally.total() if tally else 1.0


def _within(budget: int, items: Sequence[Item], sizes: Mapping[str, int]) -> set[str]:
    chosen = set()
    for item in items:
        budget -= sizes.get(item.id, 0)
        if budget < 0:
            break
        chosen.add(item.id)
    return chosen


def _sides(
    judgments: Iterable[Judgment], rows: Sequence[Outcomes], quoted: set[str], grades: Iterable[Grade]
) -> dict[str, dict[int, dict[tuple[int, int], dict[str, Any]]]]:
    """By item, row, and repeat with presentation."""
    numbers = {(row.judge, row.condition): number for number, row in enumerate(rows)}
    graded = defaultdict(list)
    for grade in grades:
        graded[grade.item_id, numbers.get((grade.judge, grade.condition)), grade.repeat].append(grade)
    sides: dict[str, dict[int, dict[tuple[int, int], dict[str, Any]]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for judgment in judgments:
        if (row := numbers.get((judgment.judge, judgment.condition))) is None:
            continue
        half = judgment.presentations.index(judgment.presentation)
        own = sides[judgment.item_id][row]
        if judgment.status == "error" and (judgment.repeat, half) in own:
            continue
        repeat = f", repeat {judgment.repeat + 1}" if judgment.repeat else ""
        side: dict[str, Any] = {"heading": _HEADINGS[judgment.presentation] + repeat}
        side["verdict"], side["tone"] = _verdict(judgment)
        if judgment.item_id in quoted:
            side["text"], side["reasoning"] = judgment.response or judgment.detail, judgment.reasoning
            if isinstance(judgment, LocateJudgment) and (review := _review(judgment.response or "")):
                side["text"], side["review"] = judgment.detail, review
            side["grades"] = [
                line
                for grade in graded.get((judgment.item_id, row, judgment.repeat), ())
                if grade.readings
                for line in _grade_lines(grade.grader, grade.readings[half])
            ]
        elif judgment.response or judgment.reasoning:
            side["omitted"] = True
        own[judgment.repeat, half] = side
    return sides


def _verdict(judgment: Judgment) -> tuple[str, str]:
    if judgment.status != "answered":
        return judgment.status.replace("_", " "), "unanswered"
    words, right = judgment.in_words()
    return words, {True: "right", False: "wrong", None: ""}[right]


def _grade_lines(grader: str, reading: Reading) -> list[str]:
    named = {
        True: f"names the flaw: “{reading.flaw_quote}”",
        False: "does not name the flaw.",
        None: "unclear.",
    }
    return [
        f"Model-labelled by {grader}: {named[reading.named_flaw]}",
        *(f"{MODES[mode][0]}: “{quote}”" for mode, quote in reading.modes.items()),
        *(
            f"Cites the {_SOURCES.get(cited.source, cited.source)}, {_CHECKS[cited.check]}: “{cited.quote}”"
            for cited in reading.citations
            if cited.source == "paper" or cited.check == "not_found"
        ),
    ]


def _review(response: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """A stored review as headed records, or nothing if another tool wrote it in another form."""
    try:
        review = _REVIEW.validate_json(response)
    except ValidationError:
        return []
    if not isinstance(findings := review.pop("findings", None), list):
        return []
    records = [(f"Finding {number}", list(flattened(one))) for number, one in enumerate(findings, 1)]
    return [("", list(flattened(review))), *(records or [("No findings", [])])]


def _details(item: Item, sides: Mapping[int, Mapping[tuple[int, int], dict[str, Any]]]) -> bytes:
    made = provenance_of(item)
    about = [
        (item.category or "").replace("_", " "),
        f"a twin of {item.twin_of}, and not the paper's design" if item.twin_of else "",
        f"from {made.title or item.paper_id}",
        ", ".join(made.authors or ()),
        *(group_of(item, facet) for facet in ("venue", "year")),
        made.licence,
    ]
    details = {
        "about": " · ".join(str(part) for part in about if part and part != UNSTATED),
        "paper": item.paper_id,
        "twin_of": item.twin_of,
        "flaw": design_html(item.flaw) if item.flaw else "",
        "context": design_html(item.context),
        "designs": pair_html(item.original, item.tampered, _DESIGNS),
        "rows": {row: [own[place] for place in sorted(own)] for row, own in sides.items()},
    }
    return json.dumps(details).encode()


def _packed(details: bytes) -> str:
    return base64.b64encode(gzip.compress(details, compresslevel=4, mtime=0)).decode()
