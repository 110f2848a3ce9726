"""The audit's false alarms and power on generated sets, and its time at the published set's size.

Run from the repository root: python -m benchmarks.audit [rates|time]
"""

import random
import sys
import time
from tempfile import TemporaryDirectory

from tamperlab.audit.cues import surface_cues
from tamperlab.commands.audit import audit_items
from tests.support.item_sets import VOCABULARY, fair_items, saved

SETS = 200


def rates() -> None:
    print(f"Sets flagged, of {SETS}, by the share of items whose tampered side swaps in one marked word")
    for papers in (10, 30, 100):
        flagged = {}
        for share in (0.0, 0.2, 0.5):
            flagged[f"{share:.0%}"] = 0
            for seed in range(SETS):
                items = fair_items(papers, seed=seed)
                for item in random.Random(seed).sample(items, round(share * len(items))):
                    item.original += " whole"
                    item.tampered += " upper"
                flagged[f"{share:.0%}"] += any(cue.found for cue in surface_cues(items, seed).cues)
        print(f"{papers} papers, two items each: {flagged}")


def timing() -> None:
    for papers in (929, 3716):
        items, generator = fair_items(papers), random.Random(0)
        for item in items:
            shared = " ".join(generator.choices(VOCABULARY, k=1000))
            item.original, item.tampered = f"{shared} {item.original}", f"{shared} {item.tampered}"
        with TemporaryDirectory() as folder:
            path, start = saved(items, f"{folder}/set.jsonl"), time.perf_counter()
            audit_items(path)
            print(f"{len(items):,} items of 1,070 words: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["rates", "time"]:
        {"rates": rates, "time": timing}[name]()
