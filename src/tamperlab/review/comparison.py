"""Two designs, judged in both orders. A winner is named only where the orders agree."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import dedent
from typing import Literal

from pydantic import BaseModel

from tamperlab.documents.credentials import MASK
from tamperlab.items.edits import Span, sentence_diff
from tamperlab.items.item import Item
from tamperlab.models.reasoning import without_thinking
from tamperlab.models.request import Asker, Pending
from tamperlab.models.spending import Spending
from tamperlab.protocols.asking import ask_in_both_orders
from tamperlab.protocols.contrast import (
    Contrast,
    LineContrast,
    are_close,
    line_diff,
    read_decisive,
    without_verdict,
)
from tamperlab.protocols.pairwise import PairJudgment, Pairwise
from tamperlab.protocols.protocol import Trial
from tamperlab.protocols.records import Status
from tamperlab.review.designs import Design, Passage, vetted
from tamperlab.review.reading import joined

Which = Literal["first", "second"]
Verdict = Literal["first", "second", "undecided"]

_OTHER: dict[Which, Which] = {"first": "second", "second": "first"}


class Argument(BaseModel):
    """One model's answer in one order. `first` and `second` always mean the files as the user gave them."""

    model: str
    shown_as_a: Which
    status: Status | Literal["pending"]
    pick: Which | None = None
    confidence: float | None = None
    decisive: list[int] = []
    text: str = ""


class Difference(BaseModel):
    number: int
    first: Passage | None
    second: Passage | None
    decisive: bool
    """Every argument of every model that backs the winner names this difference."""


class Comparison(BaseModel):
    first: str
    second: str
    verdict: Verdict
    reason: str
    protocol: Literal["contrast", "pairwise"] | None
    """None where the designs are identical, and no model was called."""
    differences: list[Difference] = []
    arguments: list[Argument] = []
    warnings: list[str] = []
    spending: Spending = Spending()

    @property
    def answered(self) -> bool:
        """Whether every model gave a verdict in both orders."""
        return all(argument.pick for argument in self.arguments)


def same_words(first: Design, second: Design) -> bool:
    if _by_line(first, second):
        return _lines(first.text) == _lines(second.text)
    return first.text.split() == second.text.split()


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _by_line(first: Design, second: Design) -> bool:
    """Prose goes by lines too where only its indentation differs, as in a listing or a nested list."""
    if first.is_code or second.is_code:
        return True
    one, other = (_lines(dedent(design.text)) for design in (first, second))
    return one != other and list(map(str.lstrip, one)) == list(map(str.lstrip, other))


async def compare(
    client: Asker, models: Sequence[str], first: Design, second: Design, context: Sequence[Design]
) -> Comparison:
    if same_words(first, second):
        apart = "" if first.text == second.text else " apart from spacing"
        reason = f"The two designs are identical{apart}, so no model was called."
        if MASK in first.text:
            reason = "The designs differ at most in values masked as credentials, so no model was called."
        return Comparison(
            first=first.file, second=second.file, verdict="undecided", reason=reason, protocol=None
        )
    by_line = _by_line(first, second)
    if by_line:
        first, second = replace(first, is_code=True), replace(second, is_code=True)
    spans = (line_diff if by_line else sentence_diff)(first.text, second.text)
    close = are_close(spans)
    protocol = Pairwise() if not close else LineContrast() if by_line else Contrast()

    pair = Item(
        id=f"{first.file} against {second.file}",
        paper_id="",
        context=joined(context),
        original=first.text,
        tampered=second.text,
    )
    material = [first, second, *context]
    asked = await ask_in_both_orders(client, pair, models, protocol, "compare")
    arguments = [_argument(trial, result, material, close) for trial, result in asked]
    verdict, reason = _decide(arguments)
    backers = {model for model, vote in votes(arguments).items() if vote == verdict != "undecided"}
    named = [set(argument.decisive) for argument in arguments if argument.model in backers]
    return Comparison(
        first=first.file,
        second=second.file,
        verdict=verdict,
        reason=reason,
        protocol="contrast" if close else "pairwise",
        differences=_differences(first, second, spans, set.intersection(*named) if named else set())
        if close
        else [],
        arguments=arguments,
    )


def _argument(
    trial: Trial, result: PairJudgment | Pending, material: Sequence[Design], close: bool
) -> Argument:
    model = trial.judge
    shown_as_a: Which = "first" if trial.presentation == "original_first" else "second"
    if isinstance(result, Pending):
        return Argument(model=model, shown_as_a=shown_as_a, status="pending", text=str(result))
    text = "" if result.prompt_cut else without_thinking(result.response or "")
    return Argument(
        model=model,
        shown_as_a=shown_as_a,
        status=result.status,
        pick=result.choice and ("first" if result.right else "second"),
        confidence=result.confidence if result.choice else None,
        decisive=sorted(read_decisive(text)) if close else [],
        text=vetted(without_verdict(text), material) or result.detail or "",
    )


def votes(arguments: Sequence[Argument]) -> dict[str, Verdict | None]:
    """Each model's verdict over its two orders, or None if it did not answer in both."""
    picks: dict[str, set[Which | None]] = {}
    for argument in arguments:
        picks.setdefault(argument.model, set()).add(argument.pick)
    return {
        model: None if None in found else "undecided" if len(found) > 1 else found.pop()
        for model, found in picks.items()
    }


def _decide(arguments: Sequence[Argument]) -> tuple[Verdict, str]:
    if any(argument.status == "pending" for argument in arguments):
        return "undecided", "Not every reply has arrived."
    cast = list(votes(arguments).values())
    for which, other in _OTHER.items():
        if 2 * cast.count(which) > len(cast) and other not in cast:
            panel = f" by {cast.count(which)} of {len(cast)} models" if len(cast) > 1 else ""
            return which, f"It was picked in both orders{panel}."
    if "first" in cast and "second" in cast:
        return "undecided", "The models disagree with each other. Read their arguments."
    if "first" in cast or "second" in cast:
        return "undecided", "No majority of the models picked the same design in both orders."
    if None in cast:
        return "undecided", "A model gave no verdict in at least one order."
    return (
        "undecided",
        "The pick changed when the order was swapped, so it says nothing. Read both arguments.",
    )


def _differences(
    first: Design, second: Design, spans: Sequence[Span], decisive: set[int]
) -> list[Difference]:
    found: list[Difference] = []
    at_first = at_second = 0
    for span in spans:
        if span.changed:
            number = len(found) + 1
            sides = {
                "first": _passage(first, at_first, span.before),
                "second": _passage(second, at_second, span.after),
            }
            found.append(Difference(number=number, decisive=number in decisive, **sides))
        at_first, at_second = at_first + len(span.before), at_second + len(span.after)
    return found


def _passage(design: Design, start: int, text: str) -> Passage | None:
    end, lead = start + len(text.rstrip()), text[: len(text) - len(text.lstrip())]
    start += lead.rfind("\n") + 1 if design.is_code else len(lead)
    return design.passage(start, end) if text.strip() else None
