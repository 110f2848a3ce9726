"""Time of `tamperlab.results` for 22 judges on 1,858 items, with replies of 2 KB, start-up included.

python benchmarks/results.py
"""

import json
import tempfile
from itertools import product
from pathlib import Path

from score import REPLY, measure, write_items

with tempfile.TemporaryDirectory() as scratch:
    run = Path(scratch)
    write_items(run / "items.jsonl", 1858)
    (run / "run.json").write_text('{"format_version": 1}', encoding="utf-8")
    usage = {"input_tokens": 3000, "output_tokens": 500, "cost": 0.02}
    reply = {"choice": "first", "confidence": 80, "response": REPLY, "usage": usage}
    with (run / "judgments.jsonl").open("w", encoding="utf-8") as file:
        for judge, item, order in product(range(22), range(1858), ("original_first", "tampered_first")):
            slot = {"judge": f"judge-{judge}", "item_id": f"item-{item}", "order": order}
            file.write(json.dumps(slot | reply) + "\n")
    measure("results", ["-c", "import tamperlab; assert len(tamperlab.results('.')) == 22 * 1858"], run)
