import asyncio
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.errors import InputError
from tamperlab.models.options import CallOptions
from tamperlab.models.transports.base import Failure
from tests.building import studio as s

ROOT = Path(__file__).parents[2]
KILLED_AT_THE_EDIT = """
import os, sys
from tamperlab.commands.build import build_items
from tests.building.studio import Studio
from tests.support.scripted import scripted
with scripted(Studio({"build:edit": lambda request: os.kill(os.getpid(), 9)})) as model:
    build_items(sys.argv[1], out=sys.argv[2], model=model)
"""


def named_after_its_paper(request):
    return s.facts() | {"claim": f"It helps in {request.label}."}


def test_after_a_kill_only_the_unanswered_calls_are_made(build, tmp_path):
    command = [sys.executable, "-c", KILLED_AT_THE_EDIT, tmp_path / "papers/study.tex", tmp_path / "out"]
    assert subprocess.run(command, cwd=ROOT, check=False).returncode != 0
    built = build()
    assert (len(built.items), len(built.studio.requests)) == (1, 6)
    assert built.studio.requests[0].purpose == "build:edit"
    assert built.result.usage.calls == 16


def test_a_failed_call_suspends_its_unit_and_never_counts_as_a_vote(build):
    def failing(request):
        raise Failure("call", "the server fell over")

    built = build({"gate:clean": failing})
    assert (built.items, built.discards, built.stages["flaw"].waiting) == ([], [], 1)
    assert built.result.spending.state == "incomplete"
    again = build()
    assert (len(again.items), dict(again.calls)) == (1, {"gate:clean": 1})


def test_one_bad_paper_never_stops_the_rest(build, tmp_path):
    (tmp_path / "papers/broken.pdf").write_bytes(b"%PDF-1.4 nothing")
    built = build()
    assert (len(built.items), built.discards) == (1, [("read", "unreadable paper")])


def test_a_target_leaves_later_papers_untouched(build, tmp_path):
    for number in range(5):
        s.write_paper(tmp_path / "papers", f"more{number}")
    built = build(per_paper=1, target=2)
    assert (len(built.items), built.calls["build:choose"]) == (2, 2)


def test_neither_timing_nor_other_papers_change_a_result(build, tmp_path, monkeypatch):
    alone = build({"build:facts": named_after_its_paper}, out="alone", twins=True, decoys=4)
    s.write_paper(tmp_path / "papers", "another")
    monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "fresh"))
    generator = random.Random(0)

    async def late(request):
        await asyncio.sleep(generator.random() / 100)
        return json.dumps(s.Studio.default(request))

    script = dict.fromkeys(alone.calls, late) | {"build:facts": named_after_its_paper}
    together = build(script, out="together", twins=True, decoys=4)
    keys = {request.key("") for request in together.studio.requests}
    assert {request.key("") for request in alone.studio.requests} <= keys
    assert [item for item in together.items if item.paper_id == "study"] == alone.items


def test_a_dry_run_counts_a_whole_clean_pass_and_writes_nothing(build, tmp_path):
    built = build(per_paper=1, options=CallOptions(dry_run=True))
    assert (built.studio.requests, built.result.spending.estimate.calls) == ([], 16)
    assert not (tmp_path / "out").exists()


def test_building_other_papers_into_a_folder_keeps_its_items(build, tmp_path):
    build()
    built = build(papers=[s.write_paper(tmp_path, "later")])
    assert [item.paper_id for item in built.items] == ["later", "study"]


def test_a_lost_ledger_or_other_settings_never_cost_stored_items(build, tmp_path, monkeypatch):
    first = build()
    with pytest.raises(InputError, match=r"other settings \(decoys\)"):
        build(decoys=4)
    monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "fresh"))
    assert build({"build:plan": [s.plan(category=None)]}).items == first.items


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("items.jsonl", "mine", "not written by a build"), ("build.json", '{"format": 2}', "format version 2")],
)
def test_a_folder_that_is_not_ours_to_change_is_refused(build, tmp_path, name, text, message):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        build()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "the embedded model cannot do this job"),
        ("-m files:x --votes 2", "must be odd"),
        ("-m files:x --harden 1", "--panel"),
        ("-m files:x --per-paper 0", "--per-paper"),
        ("-m baseline:first", "is no model"),
    ],
)
def test_bad_flags_exit_2_with_the_cure(flags, message):
    result = CliRunner().invoke(app, ["build", str(ROOT / "examples/paper"), *flags.split()])
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_example_paper_waits_for_reply_files():
    result = CliRunner().invoke(app, ["build", str(ROOT / "examples/paper"), "-m", "files:x", "--json"])
    assert result.exit_code == 75
    assert json.loads(result.stdout)["admitted"] == 0
    assert len(Path("runs/build/files/x/requests.jsonl").read_bytes().splitlines()) == 1
