"""Accuracy by kind of item, from the example runs: python benchmarks/item_kinds.py [RUN...]"""

import sys
from collections import defaultdict
from pathlib import Path

from tamperlab.judging.sources import load_runs
from tamperlab.scoring.outcomes import collect

EXAMPLES = Path(__file__).parents[1] / "examples"

run = load_runs(sys.argv[1:] or [EXAMPLES / "starter-run", EXAMPLES / "plain-run"])
siblings = {item.twin_of for item in run.items}
kinds = {item.id: "sibling" if item.id in siblings else item.provenance["variant"] for item in run.items}
for outcomes in collect(run.judgments()):
    right = defaultdict(list)
    for item_id, accuracy in outcomes.accuracy().items():
        right[kinds[item_id]].append(accuracy)
    print(
        f"{outcomes.name:34}", *(f"{kind} {sum(r):g}/{len(r)}" for kind, r in sorted(right.items())), sep="  "
    )
