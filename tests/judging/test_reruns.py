"""A fault of the set-up is named, and mending it asks again for just what it spoilt."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tamperlab
from tamperlab.cli import app
from tamperlab.commands.evaluate import evaluate
from tamperlab.commands.score import score
from tamperlab.errors import InputError
from tamperlab.judging.runs import load_run
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Reply, Usage
from tamperlab.models.transports.base import Failure
from tests.support.judges import Recording, knows, make_items, right_reply, saved
from tests.support.scripted import scripted
from tests.support.server import Raw, serving


def labels(script):
    found, script.requests = sorted(request.label for request in script.requests), []
    return found


def wordy(request):
    if request.label.startswith("i0 ") and (request.max_tokens or 100) < 500:
        return Reply(status="truncated", text="Well", usage=Usage(output_tokens=100))
    return knows(request)


@pytest.mark.parametrize("before", [100, None])
def test_a_raised_limit_asks_again_for_the_truncated_alone(before):
    items = saved(make_items(4))
    with scripted(script := Recording(wordy)) as model:
        evaluate(items, models=model, out="run", options=CallOptions(max_tokens=before))
        evaluate(items, models=model, out="run", options=CallOptions(max_tokens=before))
        assert len(labels(script)) == 8
        result = evaluate(items, models=model, out="run", options=CallOptions(max_tokens=900))
        assert labels(script) == ["i0 original_first", "i0 tampered_first"]
        assert (result.judges[0].statuses, result.already_judged) == ({"answered": 8}, 6)
        with pytest.raises(InputError, match="from 900 to 800"):
            evaluate(items, models=model, out="run", options=CallOptions(max_tokens=800))


def test_a_reply_cut_by_the_limit_that_a_cap_brought_is_asked_again_without_the_cap():
    items = saved(make_items(2))
    truncating = Reply(status="truncated", text="Well")
    with scripted(lambda request: truncating if request.label.startswith("i0") else knows(request)) as model:
        prices = f'[models."{model}"]\ninput_price = 1\noutput_price = 1'
        Path("tamperlab.toml").write_text(prices, encoding="utf-8")
        evaluate(items, models=model, out="run", options=CallOptions(max_cost=5))
        assert evaluate(items, models=model, out="run").already_judged == 2
        assert evaluate(items, models=model, out="run").already_judged == 4


def test_a_truncated_judgment_that_a_raise_did_not_reach_is_asked_later():
    items, options = make_items(2), CallOptions(max_tokens=900)
    with scripted(wordy) as model:
        evaluate(saved(items), models=model, out="run", options=replace(options, max_tokens=100))
        assert evaluate(saved(items[1:]), models=model, out="run", options=options).judges[0].unfinished == 1
        assert evaluate(saved(items), models=model, out="run", options=options).judges[0].items == 2


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("after", ["context_tokens = 90000", ""])
def test_a_wider_window_asks_again_for_the_too_long_alone(after, recorded):
    items = make_items(3)
    items[0].context = "word " * 9000
    with scripted(script := Recording()) as model:
        Path("tamperlab.toml").write_text(f'[models."{model}"]\ncontext_tokens = 2000', encoding="utf-8")
        assert evaluate(saved(items), models=model, out="run").judges[0].statuses["too_long"] == 2
        assert evaluate(saved(items), models=model, out="run").already_judged == 6
        if not recorded:
            manifest = json.loads(Path("run/run.json").read_bytes())
            del manifest["context_tokens"]
            Path("run/run.json").write_text(json.dumps(manifest), encoding="utf-8")
        labels(script)
        Path("tamperlab.toml").write_text(f'[models."{model}"]\n{after}', encoding="utf-8")
        result = evaluate(saved(items), models=model, out="run")
    assert labels(script) == ["i0 original_first", "i0 tampered_first"]
    assert (result.judges[0].both_orders.value, result.already_judged) == (1, 4)


def test_a_corrected_category_withdraws_every_judges_hinted_judgments_of_that_item():
    items = make_items(3, category="data_leakage", flaw="It leaks.")
    with scripted(script := Recording()) as model, scripted(knows) as absent:
        evaluate(saved(items), models=[model, absent], hints="none,flawed,category", out="run")
        labels(script)
        items[0].category, items[1].flaw, items[2].category = "selection_bias", "Reworded.", None
        result = evaluate(saved(items), models=model, hints="none,flawed,category", out="run")
    assert all("selection bias" in request.messages[0].text for request in script.requests)
    assert labels(script) == ["i0 original_first", "i0 tampered_first"]
    assert [(row.judge, row.hint) for row in result.judges if row.unfinished] == [(absent, "category")]
    assert [item.category for item in load_run("run").items] == ["selection_bias", *["data_leakage"] * 2]


def test_a_cut_prompt_flags_the_row_everywhere_until_it_is_asked_again(monkeypatch, tmp_path, caplog):
    def cutting(request):
        cut = "2,050 of 8,000 tokens; raise num_ctx" if request.label == "i0 original_first" else None
        return Reply(status="complete", text=knows(request), prompt_cut=cut)

    items = saved(make_items(2))
    with scripted(cutting) as model:
        (row,) = evaluate(items, models=model, out="run").judges
    assert (row.flags, row.statuses) == (["prompt_cut"], {"answered": 3, "too_long": 1})
    caplog.clear()
    assert "(prompt cut)" in CliRunner().invoke(app, ["score", "run"]).stdout
    assert "2,050 of 8,000" in caplog.text
    CliRunner().invoke(app, ["report", "run", "--out", "r.html"], catch_exceptions=False)
    assert "Prompt cut: the server" in Path("r.html").read_text(encoding="utf-8")
    monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "elsewhere"))
    with scripted(script := Recording()) as model:
        assert evaluate(items, models=model, out="run").judges[0].flags == []
    assert labels(script) == ["i0 original_first"]


def in_force(levels):
    def script(request):
        return Reply(status="complete", text=knows(request), effort=levels.get(request.effort))

    return Recording(script)


@pytest.mark.parametrize(
    ("levels", "rows"),
    [
        ({"low": "low", "medium": "high", "high": "high", "xhigh": "high"}, {"low", "high"}),
        ({"none": "none", "low": "on", "high": "on"}, {"none", "on"}),
        ({"low": None, "high": None}, {None}),
        ({"low": "2048 tokens", "high": "16384 tokens"}, {"low", "high"}),
    ],
)
def test_one_effort_in_force_is_one_row(levels, rows, monkeypatch, tmp_path):
    items = saved(make_items(2))
    with scripted(script := in_force(levels)) as model:
        result = evaluate(items, models=model, efforts=list(levels), out="run")
        for level in levels:
            evaluate(items, models=model, efforts=level, out=level)
        labels(script)
        monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "elsewhere"))
        evaluate(items, models=model, efforts=list(levels), out="run")
    assert not script.requests
    for board in (result, score("run"), score([*levels, "run"])):
        assert {row.effort: row.statuses for row in board.judges} == {e: {"answered": 4} for e in rows}


def test_a_failed_call_stays_in_the_row_of_the_effort_in_force():
    def script(request):
        if request.label.startswith("i0 "):
            raise Failure("call", "bad gateway")
        return in_force({"medium": "high"})(request)

    with scripted(script) as model:
        (row,) = evaluate(saved(make_items(2)), models=model, efforts="medium").judges
    assert (row.effort, row.items, row.unfinished) == ("high", 1, 1)


def test_a_verdict_left_in_the_reasoning_is_named_as_the_cause(caplog):
    def script(request):
        if request.label == "i0 original_first":
            return Reply(status="complete", text="\n", reasoning=knows(request))
        return knows(request)

    with scripted(script) as model:
        evaluate(saved(make_items(10)), models=model)
    assert "1 of 20 replies have empty content and all their text in `reasoning`" in caplog.text


@pytest.mark.parametrize(("unusable", "warned"), [(1, False), (2, True)])
def test_over_a_tenth_unusable_draws_a_warning_with_an_example(caplog, unusable, warned):
    def script(request):
        return "I like both." if int(request.label[1]) < unusable else knows(request)

    with scripted(script) as model:
        evaluate(saved(make_items(10)), models=model)
    assert ("unusable" in caplog.text) == warned
    assert ('For example, item i0: the reply ends "I like both."' in caplog.text) == warned


def test_levels_that_deepseek_treats_alike_are_one_row_at_one_price(monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "key")
    with serving(lambda call: right_reply(call.prompt)) as server:
        result = evaluate(
            saved(make_items(2)),
            models="deepseek:deepseek-v4-pro",
            efforts="medium,high,xhigh",
            options=CallOptions(base_url=server.url),
        )
    assert [(row.effort, row.statuses) for row in result.judges] == [("high", {"answered": 4})]
    assert result.spending.bought == 4


def test_a_routers_host_is_recorded():
    with scripted(lambda request: Reply(status="complete", text="ANSWER: A", host="Somewhere")) as model:
        evaluate(saved(make_items(1)), models=model, out="run")
    assert {judgment.host for judgment in load_run("run").judgments()} == {"Somewhere"}


def test_what_a_server_refused_as_too_long_is_asked_again():
    items, refusal = (
        saved(make_items(1)),
        Raw({"error": {"message": "exceeds the available context size"}}, 400),
    )
    with serving() as server:
        for answer, status in [(refusal, "too_long"), ("ANSWER: A", "answered")]:
            server.script = lambda call, answer=answer: answer
            result = evaluate(
                items, models="openai-chat:m", out="run", options=CallOptions(base_url=server.url)
            )
            assert result.judges[0].statuses == {status: 2}


def test_a_changed_extra_body_is_called_by_its_name():
    with serving() as server:
        run = partial(evaluate, saved(make_items(1)), models="openai-chat:m", out="run")
        run(options=CallOptions(base_url=server.url))
        Path("tamperlab.toml").write_text('[models."openai-chat:m"]\nextra_body.top_k = 2', encoding="utf-8")
        with pytest.raises(InputError, match="whose extra_body changed"):
            run(options=CallOptions(base_url=server.url))


def test_a_score_that_mixes_two_models_draws_a_warning_across_commands(caplog):
    for count, name in [(1, "main"), (2, "fallback")]:
        assert "mixes" not in caplog.text
        with scripted(
            lambda _, name=name: Reply(status="complete", text="ANSWER: A", served_by=name)
        ) as model:
            evaluate(saved(make_items(count)), models=model, out="run")
    assert caplog.text.count("answered by 2 models (fallback, main)") == 1
    tamperlab.score("run")
    assert caplog.text.count("answered by 2 models") == 2


@pytest.mark.parametrize(("low", "warned"), [("0.2", True), ("20", False)])
def test_a_bare_1_among_shares_draws_a_warning(low, warned, caplog):
    with scripted(lambda request: f"SCORE: {low if 'tampered' in request.label else 1}") as model:
        evaluate(saved(make_items(2)), models=model, protocols="pointwise", out="run")
    tamperlab.score("run")
    assert caplog.text.count("rates from 0 to 1") == 2 * warned
