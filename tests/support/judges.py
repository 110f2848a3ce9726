"""Items and judges whose right answers are known by construction."""

from tamperlab.items.item import Item
from tamperlab.items.loading import item_record
from tamperlab.protocols.pairwise import PairJudgment
from tamperlab.protocols.records import ORDERS
from tamperlab.scoring.leaderboard import leaderboard
from tamperlab.scoring.outcomes import collect
from tamperlab.tables import write_jsonl

_PATTERNS = {
    "R": ("first", "second"),
    "W": ("second", "first"),
    "A": ("first", "first"),
    "B": ("second", "second"),
    "T": ("tie", "second"),
    "D": ("declined", "declined"),
    "d": ("first", "declined"),
    "U": ("unreadable", "second"),
    "E": ("first", "error"),
    ".": (),
}


def make_items(count, per_paper=1, **fields):
    return [
        Item(
            id=f"i{n}",
            paper_id=f"p{n // per_paper}",
            context=f"Question {n}.",
            original=f"Shared opening. Design {n} is SOUND.",
            tampered=f"Shared opening. Design {n} is BROKEN.",
            **fields,
        )
        for n in range(count)
    ]


def twin_of(item):
    swapped = {"original": item.tampered, "tampered": item.original}
    return item.model_copy(
        update=swapped | {"id": f"{item.id}-twin", "twin_of": item.id, "context": "Other."}
    )


def saved(items, path="items.jsonl"):
    write_jsonl(path, map(item_record, items))
    return path


def judged(judge, items, pattern, **fields):
    """For each item: Right, Wrong, always A or B, Tie, Declined, declined once, Unreadable, Error."""
    return [
        PairJudgment(
            item_id=item.id,
            judge=judge,
            order=order,
            **{"choice" if result in ("first", "second", "tie") else "status": result},
            **fields,
        )
        for item, letter in zip(items, pattern, strict=True)
        for order, result in zip(ORDERS, _PATTERNS[letter], strict=False)
    ]


def board_of(items, *judgments, **options):
    return leaderboard(
        items, collect(one for some in judgments for one in some), **{"resamples": 2000} | options
    )


def right_reply(prompt):
    """The reply of a judge that knows which design is sound, for items from `make_items`."""
    if "SCORE:" in prompt:
        return "SCORE: 80" if "SOUND" in prompt else "SCORE: 30"
    return f"CONFIDENCE: 90\nANSWER: {'A' if prompt.index('SOUND') < prompt.index('BROKEN') else 'B'}"


def knows(request):
    return right_reply(request.messages[0].text)


class Recording:
    """A script that keeps the requests that reach it."""

    def __init__(self, script=knows):
        self.script, self.requests = script, []

    def __call__(self, request):
        self.requests.append(request)
        return self.script(request)
