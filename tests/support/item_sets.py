"""Generated sets whose two proposals differ only by chance, unless a test plants something."""

import random
from pathlib import Path

from tamperlab.items.item import Item
from tamperlab.items.saving import write_items

VOCABULARY = [first + second for first in "bcdfghjklmnp" for second in ("a", "ee", "ix", "oor", "umph")]
VOCABULARY += ["may", "ensures", "7"]


def fair_items(papers, each=2, seed=0):
    generator = random.Random(seed)

    def words(count):
        return " ".join(generator.choices(VOCABULARY, k=count))

    items = []
    for paper in range(papers):
        for number in range(each):
            shared = words(60)
            original, tampered = (f"{shared}. {words(generator.randint(4, 8))}." for _ in range(2))
            texts = {"context": words(10), "original": original, "tampered": tampered}
            items.append(Item(id=f"p{paper}-{number}", paper_id=f"p{paper}", flaw="A flaw.", **texts))
    return items


def twin(item):
    swapped = {"original": item.tampered, "tampered": item.original}
    return item.model_copy(
        update={"id": f"{item.id}-twin", "twin_of": item.id, "context": "Other."} | swapped
    )


def saved(items, name="set.jsonl"):
    write_items(Path(name), items)
    return name
