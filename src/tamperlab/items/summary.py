"""What a set of items holds, in a few figures."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from pydantic import BaseModel

from tamperlab.items.edits import EditError, Span, apply_edits, share_changed, word_diff
from tamperlab.items.item import Item
from tamperlab.items.provenance import is_easy


class Example(BaseModel):
    """One item in full, so that a wrong mapping is seen."""

    id: str
    context: str
    flaw: str | None
    diff: list[Span]
    """Stretches of the original and the tampered proposal, and whether they differ."""


class Summary(BaseModel):
    items: int
    papers: int
    twins: int
    easy: int
    categories: dict[str, int]
    median_words: float
    median_share_changed: float
    largest_share_changed: float
    stale_edits: list[str]
    """Items whose `edits` do not turn the original into the tampered proposal."""
    example: Example


def summarise(items: Sequence[Item], shown: Item) -> Summary:
    shares = [share_changed(item.original, item.tampered) for item in items]
    return Summary(
        items=len(items),
        papers=len({item.paper_id for item in items}),
        twins=sum(item.twin_of is not None for item in items),
        easy=sum(map(is_easy, items)),
        categories=dict(Counter(item.category for item in items if item.category).most_common()),
        median_words=median(len(item.original.split()) for item in items),
        median_share_changed=median(shares),
        largest_share_changed=max(shares),
        stale_edits=[item.id for item in items if item.edits and not edits_hold(item)],
        example=Example(
            id=shown.id,
            context=shown.context,
            flaw=shown.flaw,
            diff=word_diff(shown.original, shown.tampered),
        ),
    )


def edits_hold(item: Item) -> bool:
    try:
        return apply_edits(item.original, item.edits or []).split() == item.tampered.split()
    except EditError:
        return False
