import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.commands import evaluate as command
from tamperlab.tables import write_jsonl
from tests.support.judges import Recording, judged, knows, make_items, right_reply, saved, twin_of
from tests.support.scripted import scripted
from tests.support.server import Answer, serving


def run(*arguments):
    return CliRunner().invoke(app, list(arguments), env={"COLUMNS": "80"}, catch_exceptions=False)


def test_a_server_that_declines_as_fable_5_did_gives_the_published_figures():
    def fable(call):
        number = int(re.search(r"Question (\d+)", call.prompt)[1])
        reply = right_reply(call.prompt)
        if number < 125 or (number < 125 + 19 and reply.endswith("A")):
            return Answer(ending="refusal")
        return reply if number < 125 + 19 + 1365 else "ANSWER: A"

    items = saved(make_items(1858, per_paper=2))
    with serving(fable) as server:
        result = run("eval", items, "-m", "openai-chat:fable", "--base-url", server.url, "--json")
    (row,) = json.loads(result.stdout)["judges"]
    assert round(100 * row["both_orders"]["value"], 1) == 73.5
    assert round(100 * row["both_orders_answered"]["value"], 1) == 79.6
    assert (row["declined_both"], row["declined_one"], result.exit_code) == (125, 19, 0)


def test_without_arguments_a_small_model_runs_by_forced_choice_and_is_called_too_small(monkeypatch):
    with scripted(script := Recording(lambda request: request.choices[0])) as model:
        monkeypatch.setattr(command, "DEMO_JUDGES", (model, *command.DEMO_JUDGES[1:]))
        result = run("eval")
    assert len(script.requests) == 24
    for text in (
        "Forced choice: verdicts",
        "baseline:random",
        "too small to judge",
        "tamperlab eval starter -m",
    ):
        assert text in " ".join(result.stdout.split())


def test_eval_and_score_give_the_same_document():
    with scripted(knows) as model:
        judged_now = run("eval", saved(make_items(3)), "-m", model, "--out", "run", "--json")
    scored = json.loads(run("score", "run", "--json").stdout)
    assert scored.items() <= json.loads(judged_now.stdout).items()
    assert scored["judges"][0]["both_orders"]["value"] == 1


def test_a_files_model_waits_and_then_is_scored():
    arguments = ("eval", saved(make_items(2)), "-m", "files:big", "--out", "run", "--json")
    assert run(*arguments).exit_code == 75
    (waiting,) = (path for path in Path("run").rglob("*.jsonl") if "requests" in path.name)
    replies = []
    for request in map(json.loads, waiting.read_text(encoding="utf-8").splitlines()):
        message = {"content": right_reply(request["body"]["messages"][0]["content"])}
        body = {"choices": [{"message": message, "finish_reason": "stop"}]}
        replies.append({"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}})
    write_jsonl(waiting.with_name(waiting.name.replace("requests", "replies")), replies)
    result = run(*arguments)
    assert (result.exit_code, json.loads(result.stdout)["judges"][0]["both_orders"]["value"]) == (0, 1)


def test_a_crowded_leaderboard_fits_80_columns_and_names_stay_text():
    items = make_items(8, per_paper=2)
    items.append(twin_of(items[0]))
    long, odd = "openrouter:some-laboratory/a-very-long-model-name-2026-12-01", "[red]x\x1b[2J"
    judgments = judged(long, items, "RRRDdUEWR") + judged(odd, items, "RRRRRRRRW")
    write_jsonl("j.jsonl", judgments + judged(long, items, "RRRRRWWWR", hint="category"))
    text = run("score", "j.jsonl", "--items", saved(items), "--substitute", odd).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text
    assert "\x1b" not in text
    for shown in ("[red]x", "Declines", "Twins", "Recovered", "Mixed: the", "Incomplete: some", "Unreadable"):
        assert shown in " ".join(text.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("eval starter", "Name a judge with -m"),
        ("eval starter -m baseline:best", "The baselines are"),
        ("eval starter -m files:x", "needs --out"),
        ("score nowhere", "no such file or folder"),
        ("score .", "not a run folder"),
    ],
)
def test_bad_input_exits_with_2_and_a_cause(arguments, message):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
