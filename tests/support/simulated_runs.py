"""Run folders of simulated judges, for tests and benchmarks of the report."""

import random
from itertools import accumulate

from tamperlab.items.categories import CATEGORIES
from tamperlab.items.item import Item
from tamperlab.judging.runs import Manifest
from tamperlab.models.request import Usage
from tamperlab.protocols.pairwise import PairJudgment
from tamperlab.protocols.pointwise import PointJudgment
from tamperlab.protocols.records import ORDERS
from tamperlab.tables import write_json, write_jsonl

_letters = random.Random(0)
_WORDS = ["".join(_letters.choices("etaoinshrdlcum", k=_letters.randint(2, 9))) for _ in range(5000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def prose(generator, words):
    """Text that compresses no better than English does."""
    return " ".join(generator.choices(_WORDS, cum_weights=_ZIPF, k=words)) + "."


def item(name, paper=None, **fields):
    texts = {
        "context": f"Context of {name}.",
        "original": "We tune both arms alike. We report the mean.",
        "tampered": "We tune only ours. We report the mean.",
        "flaw": "Only one arm is tuned.",
    }
    return Item(id=name, paper_id=paper or f"paper-{name}", **(texts | fields))


def pair(item_id, judge, picks, **fields):
    """`picks` is two letters, for the original first and then second: "AB" is right twice. "-" declines.

    A field given as a tuple has a value for each order.
    """
    return [
        PairJudgment(
            item_id=item_id,
            judge=judge,
            order=order,
            choice={"A": "first", "B": "second"}.get(letter),
            status="declined" if letter == "-" else "answered",
            **{name: value[half] if isinstance(value, tuple) else value for name, value in fields.items()},
        )
        for half, (order, letter) in enumerate(zip(ORDERS, picks, strict=True))
    ]


def write_run(folder, items, judgments, setups=None):
    hashes = {one.id: one.content_hash for one in items}
    write_json(folder / "run.json", Manifest(item_hashes=hashes, judges=setups or {}))
    write_jsonl(folder / "items.jsonl", items)
    write_jsonl(folder / "judgments.jsonl", judgments)
    return folder


def simulated_items(count, papers, words=200):
    generator, items = random.Random(1), []
    for number in range(count):
        paper = number % papers
        before, after = prose(generator, words // 2), prose(generator, words // 2)
        items.append(
            item(
                f"item-{number:04}",
                f"paper-{paper}",
                context=prose(generator, words // 8),
                original=f"{before} We tune both arms alike. {after}",
                tampered=f"{before} We tune only ours. {after}",
                category=generator.choices(list(CATEGORIES), [20, 20, 18, 17, 3, 8, 8, 6])[0],
                provenance={"venue": ("ICLR", "ICML", "NeurIPS")[paper % 3], "year": 2024 + paper // 3 % 3},
            )
        )
    return items


def simulated_judge(items, judge, skill, *, first_bias=0.1, price=None, words=30, declines=0.0, **condition):
    """It sees the flaw with chance `skill`. Otherwise it picks A with chance 0.5 + `first_bias`."""
    generator = random.Random(f"{judge}{condition}")
    for one in items:
        sees = generator.random() < skill
        if condition.get("protocol") == "pointwise":
            scores = (80, 40) if sees else (generator.choice([60, 70]), generator.choice([60, 70, 80]))
            for side, score in zip(PointJudgment.presentations, scores, strict=True):
                text = prose(generator, words)
                yield PointJudgment(
                    item_id=one.id, judge=judge, side=side, score=score, response=text, **condition
                )
            continue
        guess = "".join("A" if generator.random() < 0.5 + first_bias else "B" for _ in ORDERS)
        tokens = [generator.randint(500, 1500) + extra for extra in (0, 200)]
        yield from pair(
            one.id,
            judge,
            "--" if generator.random() < declines else "AB" if sees else guess,
            confidence=tuple(
                generator.randint(70, 98) - drop if sees else generator.randint(50, 85) for drop in (0, 4)
            ),
            response=tuple(prose(generator, words) for _ in ORDERS),
            usage=tuple(
                Usage(output_tokens=n + 300, reasoning_tokens=n, cost=price and price * n) for n in tokens
            ),
            **condition,
        )


def simulated_field(items, judges, words=30):
    for number in range(judges):
        skill, price = 0.72 - 0.65 * number / judges, 3e-5 * 0.8 ** (number + number * 7 % 5)
        name = f"provider-{number % 5}:simulated-model-{number + 1}"
        yield from simulated_judge(
            items, name, skill, price=price, words=words, declines=0.07 * (number == 1)
        )
