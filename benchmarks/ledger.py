"""`tamperlab ledger` on the replies of 22 judges to 1,858 items, 2 KB each."""

import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from harness import measure

from tamperlab.models.ledger import Ledger, Order
from tamperlab.models.request import Reply, Usage
from tamperlab.seeding import digest

CALLS = 22 * 1858 * 2
REPLY = Reply(
    status="complete", text="Because. " * 225, usage=Usage(input_tokens=3000, output_tokens=500, cost=0.01)
)

with tempfile.TemporaryDirectory() as full, tempfile.TemporaryDirectory() as empty:
    with closing(Ledger(Path(full))) as ledger, ledger.writing():
        for number in range(CALLS):
            ledger.put(Order(digest(number), f"lab:judge-{number % 22}", "eval"), REPLY)
    for home, *words in [(full,), (empty, "merge", full), (full, "forget", "-m", "lab:judge-0", "--yes")]:
        done = measure([sys.executable, "-m", "tamperlab", "ledger", *words, "--json"], TAMPERLAB_HOME=home)
        if not words:
            assert sum(row["replies"] for row in json.loads(done.stdout)["models"]) == CALLS
        print(f"ledger {''.join(words[:1]):8} {done.seconds:5.1f} s, {done.cpu:5.1f} s of CPU")
