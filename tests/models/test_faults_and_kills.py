"""A whole evaluation through random faults and kills, held against the server's own bill."""

import os
import random
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tamperlab import evaluate
from tamperlab.models.options import CallOptions
from tests.support.asking import in_ledger, set_prices
from tests.support.judges import make_items, right_reply, saved
from tests.support.protocols import Drip, chat
from tests.support.server import Answer, Raw, error

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

OWN = "openai-chat:mine"
CAP, LIMIT, PER_TOKEN = 0.1, 1000, 1e-5
CRUMB = 1e-9
KILLED = (0, 2)
"""The commands, by number, that are killed in mid-call."""
OPTIONS = {"max_cost": CAP, "max_tokens": LIMIT, "concurrency": 3}
PROGRAM = f"""
from tamperlab import evaluate
from tamperlab.models import caller
from tamperlab.models.options import CallOptions
caller.FIRST_WAIT = 0.001
evaluate("items.jsonl", models={OWN!r}, out="run", options=CallOptions(**{OPTIONS!r}))
"""


def verdict(prompt):
    """Right on about two prompts in three, and the same every time."""
    return right_reply(prompt) if random.Random(prompt).random() < 0.7 else "CONFIDENCE: 60\nANSWER: A"


class Faulty:
    """Keeps the bill by API key, and the part of it that the client was told of. Each command has a key."""

    def __init__(self, seed, silent):
        self.random, self.silent = random.Random(seed), silent
        self.faults = ["none"] * 10 + ["busy", "down"] + ["error"] * 3 + ["garbled", "dropped"] * silent
        self.bill, self.told = Counter(), Counter()
        self.victim, self.calls_to_live = None, 0

    def __call__(self, call):
        self.calls_to_live -= 1
        if self.calls_to_live == 0:
            self.victim.kill()
        fault, payer = self.random.choice(self.faults), call.headers["authorization"].split()[1]
        if fault in ("busy", "down"):
            return error(429 if fault == "busy" else 503, "Try again.")
        tokens = self.random.randint(1, call.body["max_tokens"])
        self.bill[payer] += tokens * PER_TOKEN
        if fault in ("garbled", "dropped"):
            return Drip(['{"choices": [{"mess'], content_type="application/json", broken=fault == "dropped")
        self.told[payer] += tokens * PER_TOKEN
        if fault == "error":
            return Raw(chat(Answer("", "error", output_tokens=tokens), call.model))
        return Answer(verdict(call.prompt), output_tokens=tokens)


def run(out, **options):
    return evaluate("items.jsonl", models=OWN, out=out, resamples=1000, options=CallOptions(**options))


def scores(evaluation):
    (row,) = evaluation.model_dump(include={"judges"})["judges"]
    return {
        name: value for name, value in row.items() if not any(it in name for it in ("cost", "token", "usage"))
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_report_matches_the_bill_within_the_cap_and_the_score_is_a_clean_runs(seed, serve, monkeypatch):
    saved(make_items(25))
    set_prices(OWN)
    server = serve(lambda call: verdict(call.prompt))
    clean = run("clean", revision="clean")
    in_ledger("DELETE FROM replies")
    server.script = faulty = Faulty(seed, silent=seed > 0)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
    interrupted = []
    for number in range(40):
        monkeypatch.setenv("OPENAI_API_KEY", payer := f"command-{number}")
        if number in KILLED:
            faulty.victim = subprocess.Popen([sys.executable, "-c", PROGRAM])
            faulty.calls_to_live = faulty.random.randint(1, 7)
            assert faulty.victim.wait(120) == -signal.SIGKILL
            continue
        result = run("run", **OPTIONS)
        spending = result.spending
        assert spending.cost == pytest.approx(faulty.told[payer])
        assert faulty.bill[payer] - CRUMB <= spending.cost + spending.unpriced_at_most <= CAP + CRUMB
        assert faulty.silent or (spending.unpriced, faulty.bill[payer]) == (0, faulty.told[payer])
        assert bool(spending.interrupted) == (number - 1 in KILLED)
        interrupted.append(spending.interrupted)
        if spending.state == "done":
            break
    assert (spending.state, scores(result)) == ("done", scores(clean))
    assert number > max(KILLED)
    assert max(faulty.bill.values()) <= CAP

    # Nobody can know what a call in flight at a kill was billed, but each is on record with its ceiling.
    ((known, unknown),) = in_ledger("SELECT total(cost), total(ceiling) FROM spend")
    assert known - CRUMB <= faulty.bill.total() <= known + unknown
    assert faulty.told.total() - known <= sum(interrupted) * LIMIT * PER_TOKEN + CRUMB
    assert in_ledger("SELECT count(*) FROM spend WHERE kind = 'interrupted'") == [(sum(interrupted),)]
    assert max(interrupted) <= OPTIONS["concurrency"]
