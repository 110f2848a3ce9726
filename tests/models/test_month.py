import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from tamperlab import InputError, forget_replies, summarize_ledger
from tamperlab.models import month
from tamperlab.models.batching import BatchCaller
from tamperlab.models.ledger import Order
from tamperlab.models.request import Usage
from tests.support.asking import ask_all, question, set_prices
from tests.support.server import MODELS, Answer

OWN = "openai-chat:mine"
CAP = "max_tokens = 20000\n[ledger]\nmonthly_cap = 1"
"""A call may cost 20 cents, and costs 10."""


async def dime(call):
    await asyncio.sleep(0.02)
    return Answer("ANSWER: A", output_tokens=10_000)


def ask(server, texts, model=OWN, **options):
    return ask_all([question(model, text) for text in texts], base_url=server.url, **options)[1]


def test_the_cap_holds_across_commands_and_forgetting_until_the_month_ends(serve, monkeypatch):
    server = serve(dime)
    set_prices(OWN, CAP.replace("= 1", "= 1.05"))
    assert ask(server, "abcde").state == "done"
    forget_replies(models=OWN)
    second = ask(server, "fghijklmn")
    assert (second.bought, second.state, "monthly cap of $1.05" in second.notes[0]) == (4, "incomplete", True)
    assert ask(server, "z").bought == 0
    monkeypatch.setattr(month, "month_start", lambda: 1e12)
    assert ask(server, "z").bought == 1


def test_processes_that_run_together_share_the_cap(serve):
    server = serve(dime)
    set_prices(OWN, CAP)
    command = [sys.executable, "-m", "tamperlab", "eval", "starter", "-m", OWN, "--base-url", server.url]
    runs = [subprocess.Popen([*command, "--revision", tag], stdout=subprocess.DEVNULL) for tag in "ab"]
    assert [run.wait() for run in runs] == [1, 1]
    assert 0.8 <= len(server.calls) / 10 == pytest.approx(summarize_ledger().this_month)
    assert len(server.calls) <= 10


def test_a_pending_batch_holds_its_part_of_the_cap(serve):
    server, model = serve(dime), MODELS["anthropic"]
    set_prices(
        model, CAP.replace("= 1", "= 0.55") + f'\n[models."{OWN}"]\ninput_price = 0\noutput_price = 10'
    )
    assert ask(server, "abcdefg", model, batch=True).pending == {"waiting": 5, "budget": 2}
    assert ask(server, "z").pending == {"budget": 1}


def test_a_batch_is_not_submitted_if_the_room_went_meanwhile(serve, monkeypatch):
    server, model, dispatch = serve(dime), MODELS["anthropic"], BatchCaller.dispatch
    set_prices(model, CAP)

    def late(self):
        self.ledger.charge(Order("other", OWN, "test"), "failed", Usage(cost=0.95))
        return dispatch(self)

    monkeypatch.setattr(BatchCaller, "dispatch", late)
    assert (ask(server, "ab", model, batch=True).pending, summarize_ledger().batches) == ({"failed": 2}, [])


def test_a_model_with_no_price_is_refused(serve):
    set_prices("other:model", CAP)
    with pytest.raises(InputError, match="monthly cap cannot be kept"):
        ask(serve(), "a")


def test_a_dry_run_and_a_stop_name_the_file_that_sets_the_cap(serve):
    server = serve(dime)
    set_prices(OWN, CAP.replace("= 1", "= 0.0001"))
    Path("tamperlab.toml").rename("cap.toml")
    for dry_run in (True, False):
        assert "monthly_cap in cap.toml" in ask(server, "ab", config="cap.toml", dry_run=dry_run).notes[-1]
