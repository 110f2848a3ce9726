"""A result as one HTML page. A review shows each finding at its place in the design."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from tamperlab.prompting import templates
from tamperlab.review.comparison import Comparison
from tamperlab.review.designs import Design, Passage
from tamperlab.review.findings import Review, Reviews
from tamperlab.review.outline import (
    NOT_APPROVAL,
    Block,
    closing_blocks,
    finding_blocks,
    opening_blocks,
    outline,
)
from tamperlab.review.ranking import Ranking
from tamperlab.views import designs as drawn

_LINES_AROUND = 4


class Card(NamedTuple):
    blocks: list[Block]
    severity: str
    links: list[tuple[str, str]]
    """The anchor and the name of each place that is marked."""


class Section(NamedTuple):
    review: Review
    opening: list[Block]
    cards: list[Card]
    texts: list[tuple[str, Markup]]
    closing: list[Block]


def page(result: Reviews | Comparison | Ranking) -> str:
    pages = templates("tamperlab.review")
    if not isinstance(result, Reviews):
        return pages.get_template("page.html").render(blocks=outline(result))
    sections = [_section(review, f"r{number}") for number, review in enumerate(result.reviews, 1)]
    return pages.get_template("reviews.html").render(
        sections=sections, css=drawn.design_css(), caveat=NOT_APPROVAL
    )


def _section(review: Review, prefix: str) -> Section:
    marks: list[list[drawn.Passage]] = [[] for _ in review.texts]
    cards = []
    for number, finding in enumerate(review.findings, 1):
        card = Card(list(finding_blocks(finding, review)), finding.severity, [])
        for passage in filter(None, (finding.passage, finding.plan_passage)):
            for index, span in _places(passage, review.texts):
                anchor = f"{prefix}-{number}-{len(card.links)}"
                marks[index].append(drawn.Passage(*span, anchor))
                card.links.append((anchor, passage.place))
        cards.append(card)
    kept = [n for n, marked in enumerate(marks) if marked or (n == 0 and review.status == "answered")]
    # Excerpts of code are short, so they go above the whole plan.
    kept.sort(key=lambda n: not review.texts[n].is_code)
    texts = [shown for n in kept for shown in _drawn(review.texts[n], marks[n])]
    return Section(review, list(opening_blocks(review)), cards, texts, list(closing_blocks(review)))


def _places(passage: Passage, texts: Sequence[Design]) -> Iterator[tuple[int, tuple[int, int]]]:
    for index, text in enumerate(texts):
        if passage.file in (text.file, *text.sources) and (start := text.text.find(passage.quote)) >= 0:
            yield index, (start, start + len(passage.quote))
            return


def _drawn(text: Design, marks: Sequence[drawn.Passage]) -> Iterator[tuple[str, Markup]]:
    if not text.is_code:
        yield text.file, drawn.design_html(text.text, marks)
    elif text.unit == "line":
        yield text.file, drawn.code_html(text.text, marks, around=_LINES_AROUND if marks else None)
    else:
        for number, (start, end) in enumerate(
            zip(text.starts, [*text.starts[1:], len(text.text)], strict=True), 1
        ):
            # A cell's first line is our own heading.
            start += len(text.text[start:end].partition("\n")[0]) + 1
            inside = [
                drawn.Passage(max(one.start - start, 0), min(one.end, end) - start, one.anchor)
                for one in marks
                if one.start < end and start < one.end
            ]
            if inside:
                yield f"{text.file}, cell {number}", drawn.code_html(text.text[start:end].rstrip(), inside)
