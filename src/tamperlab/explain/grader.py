"""Asking a model to grade two rationales, and keeping only the findings that code can back."""

import re
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from tamperlab.explain.rationales import MODES, Check, Citation, Grade, Mode, RationalePair, Reading
from tamperlab.items.edits import changed_sentences
from tamperlab.items.quotes import Quotable
from tamperlab.models.request import Asker, Message, Request
from tamperlab.models.structured import Unusable, ask_grader
from tamperlab.prompting import render
from tamperlab.protocols.pairwise import PairJudgment

PaperText = Callable[[str], Quotable | None]
"""A source paper by its id, where the user supplied it."""

_OMISSION = re.compile(r"\.\s?\.\s?\.|…|\[[^\]]{0,40}\]")


# These forms are sent as a schema, so a change to a title or a field makes users buy their grades again.
class Failure(BaseModel, title="Failure"):
    mode: Literal["convention", "detail", "echo", "dismissed", "missed_difference"]
    quote: str


class Cited(BaseModel, title="Cited"):
    quote: str
    source: Literal["A", "B", "context", "paper"]
    verbatim: bool


class Findings(BaseModel, title="Findings"):
    flaw_quote: str | None
    failures: list[Failure]
    citations: list[Cited]


class Contradiction(BaseModel, title="Contradiction"):
    original_first: str
    tampered_first: str


class Grading(BaseModel, title="Grading"):
    original_first: Findings
    tampered_first: Findings
    contradiction: Contradiction | None


async def grade_case(client: Asker, case: RationalePair, grader: str, paper: PaperText) -> Grade:
    """The grader is not told which judge wrote the rationales."""
    judgment = case.original_first
    grade = Grade(
        grader=grader,
        item_id=case.item.id,
        judge=judgment.judge,
        repeat=judgment.repeat,
        fingerprint=case.fingerprint,
        **judgment.condition._asdict(),
    )
    message = Message("user", _prompt(case))
    request = Request(grader, (message,), "explain", label=f"{case.item.id} {judgment.judge}")
    try:
        grading = await ask_grader(client, request, Grading)
    except Unusable as unusable:
        grade.status = unusable.status
        return grade
    texts = case.rationales
    first, lost = _reading(case, case.original_first, texts[0], grading.original_first, paper)
    second, also_lost = _reading(case, case.tampered_first, texts[1], grading.tampered_first, paper)
    grade.readings, grade.discarded = (first, second), lost + also_lost
    if both := grading.contradiction:
        if Quotable(texts[0]).find(both.original_first) and Quotable(texts[1]).find(both.tampered_first):
            first.modes["contradiction"] = both.original_first
            second.modes["contradiction"] = both.tampered_first
        else:
            grade.discarded += 1
    return grade


def _prompt(case: RationalePair) -> str:
    removed, added = map("\n".join, changed_sentences(case.item.original, case.item.tampered))
    picks = {"first": "It picked A.", "second": "It picked B.", "tie": "It called a tie.", None: ""}
    by_code: tuple[Mode, ...] = ("contradiction", "false_citation")
    return render(
        "tamperlab.explain",
        "grade",
        item=case.item,
        removed=removed,
        added=added,
        rationales=case.rationales,
        verdicts=[picks[judgment.choice] for judgment in case.judgments],
        modes={mode: f"it {meaning}" for mode, (_, meaning) in MODES.items() if mode not in by_code},
    )


def _reading(
    case: RationalePair, judgment: PairJudgment, text: str, findings: Findings, paper: PaperText
) -> tuple[Reading, int]:
    """What holds of one rationale, and how many findings were discarded."""
    rationale = Quotable(text)
    failures = [failure for failure in findings.failures if rationale.find(failure.quote)]
    cited = [citation for citation in findings.citations if rationale.find(citation.quote)]
    discarded = len(findings.failures) - len(failures) + len(findings.citations) - len(cited)
    reading = Reading(
        right=judgment.right,
        modes={failure.mode: failure.quote for failure in failures},
        citations=[_checked(citation, case, judgment, paper) for citation in cited],
    )
    if not findings.flaw_quote:
        reading.named_flaw = False if text else None
    elif rationale.find(findings.flaw_quote):
        reading.named_flaw, reading.flaw_quote = True, findings.flaw_quote
    else:
        discarded += 1
    for citation in reading.citations:
        if citation.check == "not_found":
            reading.modes.setdefault("false_citation", citation.quote)
    return reading, discarded


def _checked(cited: Cited, case: RationalePair, judgment: PairJudgment, paper: PaperText) -> Citation:
    source: Literal["original", "tampered", "context", "paper"]
    if cited.source == "context" or cited.source == "paper":
        source = cited.source
    else:
        source = "original" if (cited.source == "A") == (judgment.order == "original_first") else "tampered"
    text = paper(case.item.paper_id) if source == "paper" else Quotable(getattr(case.item, source))
    pieces = [piece for piece in _OMISSION.split(cited.quote) if re.search(r"\w", piece)]
    check: Check = "unverified"
    if text and pieces and all(map(text.find, pieces)):
        check = "found"
    elif text and pieces and cited.verbatim:
        # A paraphrase that is not found word for word may still be true.
        check = "not_found"
    return Citation(quote=cited.quote, source=source, check=check)
