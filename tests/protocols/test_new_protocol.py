"""A protocol with a new kind of verdict needs no change outside its own module."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tamperlab
from tamperlab.cli import app
from tamperlab.models.request import Message
from tamperlab.protocols.protocol import PROTOCOLS, Column, Protocol, register
from tamperlab.protocols.records import SIDES, Judgment
from tamperlab.seeding import digest
from tests.support.judges import make_items, saved
from tests.support.scripted import scripted


class Funding(Judgment):
    shown_as, presentations, verdict_in = "side", SIDES, "funded"

    side: str
    funded: bool | None = None


class Fund(Protocol):
    name = "fund"
    description = "the judge funds or refuses each design alone"
    success = "funded only the original"
    record = Funding
    headline = Column("only_original", "Only the original", (0.25, "Chance by a coin"))
    columns = (Column("funds", "Funds"),)
    wording = "Fund this?"

    @property
    def prompt_hash(self):
        return digest(self.wording)

    async def ask(self, client, trial):
        reply = await client.ask(trial.request(Message("user", f"{self.wording} {trial.shown[0]}")))
        return {"funded": reply.text == "yes", "response": reply.text}

    def is_right(self, pair):
        return (pair[0].verdict, pair[1].verdict) == (True, False)

    def shares(self):
        return {"funds": lambda pair: (bool(pair[0].verdict) + bool(pair[1].verdict)) / 2}


@pytest.fixture
def fund():
    register(Fund())
    yield
    del PROTOCOLS["fund"]


def run(*arguments):
    result = CliRunner().invoke(app, arguments, env={"COLUMNS": "80"}, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_a_new_protocol_goes_through_eval_score_and_report(fund):
    def misses_one(request):
        return "yes" if any(mark in request.messages[0].text for mark in ("SOUND", "Design 0")) else "no"

    with scripted(misses_one) as model:
        printed = run("eval", saved(make_items(4)), "-m", model, "--protocol", "fund", "--out", "run")
    for shown in ("75.0%", "62.5%", "Funds", "Chance by a coin: 25%"):
        assert shown in printed

    (row,) = json.loads(run("score", "run", "--json"))["judges"]
    assert (row["only_original"]["value"], row["funds"]["value"], row["located"]) == (0.75, 0.625, None)

    last = tamperlab.results("run").to_pylist()[-1]
    assert (last["verdict_original"], last["verdict_tampered"]) == ("True", "False")
    assert (last["status_tampered"], last["status_tampered_first"]) == ("answered", None)

    run("report", "run")
    page = Path("report.html").read_text(encoding="utf-8")
    for shown in ("funded only the original on 75.0%", Fund.description, "Chance by a coin"):
        assert shown in page


def test_a_protocol_that_could_change_its_prompt_unnoticed_is_refused(fund, monkeypatch):
    monkeypatch.delattr(Fund, "prompt_hash")
    with scripted(lambda request: "yes") as model, pytest.raises(tamperlab.InputError, match="prompt_hash"):
        tamperlab.evaluate(make_items(1), models=model, protocols="fund")
