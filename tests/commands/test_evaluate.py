import asyncio
import random
from pathlib import Path

import pytest

from tamperlab.commands.evaluate import evaluate
from tamperlab.commands.score import score
from tamperlab.errors import InputError
from tamperlab.judging.runner import judge_items
from tamperlab.judging.runs import load_run
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Reply, TooLong, Usage
from tamperlab.models.transports.base import Failure
from tamperlab.protocols.pairwise import Pairwise
from tamperlab.seeding import pick
from tests.support.judges import Recording, knows, make_items, saved, twin_of
from tests.support.scripted import scripted


def coin(request):
    return pick(["ANSWER: A", "ANSWER: B"], request.key(""))


def test_only_the_item_that_failed_is_called_again():
    def flaky(request):
        if request.label.startswith("i1 "):
            raise Failure("call", "bad gateway")
        return knows(request)

    items = saved(make_items(3))
    with scripted(flaky) as model:
        first = evaluate(items, models=model, out="run")
    assert (first.judges[0].items, first.judges[0].flags) == (2, ["incomplete"])
    assert (first.judges[0].both_orders.value, first.spending.state) == (1, "incomplete")
    with scripted(script := Recording()) as model:
        (row,) = evaluate(items, models=model, out="run").judges
        evaluate(items, models=model, out="run")
        evaluate(items, models=model)
    assert [request.label for request in script.requests] == ["i1 original_first", "i1 tampered_first"]
    assert (row.items, row.flags, row.statuses) == (3, [], {"answered": 6})


def test_a_run_that_broke_off_is_scored_as_incomplete():
    def breaking(request):
        if request.label.startswith("i2 "):
            raise OSError("the disk is full")
        return knows(request)

    with scripted(breaking) as model, pytest.raises(OSError, match="disk"):
        evaluate(saved(make_items(400)), models=model, out="run")
    (row,) = score("run").judges
    assert (row.items + row.unfinished, row.flags) == (400, ["incomplete"])


def test_efforts_and_repeats_are_separate_calls():
    with scripted(script := Recording()) as model:
        result = evaluate(saved(make_items(1)), models=model, efforts=["low", "HIGH"], repeats=3)
    assert len({request.key("") for request in script.requests}) == 12
    assert {(row.effort, row.repeats) for row in result.judges} == {("low", 3), ("high", 3)}


def test_an_effort_from_the_settings_file_names_the_row():
    with scripted(knows) as model:
        Path("tamperlab.toml").write_text(f'[models."{model}"]\neffort = "high"', encoding="utf-8")
        assert evaluate(saved(make_items(1)), models=model).judges[0].effort == "high"


def test_the_order_in_which_replies_arrive_changes_no_request_and_no_result(monkeypatch, tmp_path):
    def run(seed):
        generator, arrivals = random.Random(seed), []

        async def late(request):
            await asyncio.sleep(generator.random() / 100)
            arrivals.append(request.key(""))
            return coin(request)

        monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / f"home{seed}"))
        with scripted(late) as model:
            result = evaluate(saved(make_items(12, 2)), models=model, hints="none,flawed", out=f"run{seed}")
        files = {path.name: path.read_bytes() for path in result.out.iterdir()}
        files["run.json"] = load_run(result.out).manifest.model_dump(exclude={"ran_at"})
        return arrivals, files, result.model_dump(exclude={"out"})

    (one, *first), (other, *second) = run(1), run(2)
    assert one != other
    assert sorted(one) == sorted(other)
    assert first == second


def test_a_provider_that_waits_holds_up_no_other():

    class Client:
        quick, released = 0, asyncio.Event()

        async def ask(self, request):
            if request.model == "slow:m":
                await asyncio.wait_for(self.released.wait(), 20)
            self.quick += 1
            if self.quick == 600:
                self.released.set()
            return Reply(status="complete", text="ANSWER: A")

    work = judge_items(Client(), make_items(300), ["slow:m", "quick:m"], Pairwise(), purpose="test")
    assert len(asyncio.run(work)) == 1200


def test_local_checkpoints_take_turns():
    asked = []

    class Client:
        async def ask(self, request):
            await asyncio.sleep(0)
            asked.append(request.model)
            return Reply(status="complete", text="ANSWER: A")

    asyncio.run(judge_items(Client(), make_items(3), ["local:a", "local:b"], Pairwise(), purpose="test"))
    assert asked == ["local:a"] * 6 + ["local:b"] * 6


def test_a_prompt_that_does_not_fit_is_wrong_and_stays_in_the_denominator():
    def small(request):
        if request.label.startswith("i0 "):
            raise TooLong("9,000 tokens, and the model takes 8,192")
        return knows(request)

    with scripted(small) as model:
        (row,) = evaluate(saved(make_items(2)), models=model, out="run").judges
    assert (row.both_orders.value, row.statuses["too_long"], row.flags) == (0.5, 2, [])
    assert "8,192" in next(load_run("run").judgments()).detail


def test_regression_to_the_mean_does_not_pass_for_a_gain_on_the_hard_subset():
    with scripted(coin) as model:
        (plain,) = evaluate(saved(make_items(200)), models=model, out="run").judges
        result = evaluate(models=model, hard_from="run", hints="flawed", out="run")
        again = evaluate(models=model, hard_from="run", hints="flawed", out="run")
    _, fresh, hinted = result.judges
    assert fresh.items == hinted.items == round(200 * (1 - plain.both_orders.value))
    assert fresh.both_orders.low < 0.25 < fresh.both_orders.high
    (effect,) = result.effects
    assert effect.against == fresh.name
    assert effect.difference.low < 0 < effect.difference.high
    assert (again.judges, again.spending.bought) == (result.judges, 0)


def test_a_hard_item_may_need_several_judges_to_miss_it_and_baselines_do_not_count():
    def missing(*ids):
        return lambda request: "ANSWER: A" if request.label.split()[0] in ids else knows(request)

    with scripted(missing("i0", "i1")) as one, scripted(missing("i1", "i2")) as other:
        evaluate(saved(make_items(4)), models=[one, other, "baseline:first"], out="run")
        evaluate(models=one, hard_from="run", missed_by=2, out="hard")
    assert [item.id for item in load_run("hard").items] == ["i1"]


def test_pointwise_is_paired_against_pairwise():
    def indifferent(request):
        return "SCORE: 70" if request.label in ("i0 original", "i0 tampered") else knows(request)

    with scripted(indifferent) as model:
        result = evaluate(saved(make_items(4)), models=model, protocols=["pointwise", "pairwise"])
    assert [row.headline.value for row in result.judges] == [1, 0.75]
    assert (result.effects[0].varied, result.effects[0].introduced) == ("protocol", 1)


def test_a_dry_run_calls_nothing_and_writes_nothing():
    with scripted(script := Recording()) as model:
        result = evaluate(saved(make_items(5)), models=model, out="run", options=CallOptions(dry_run=True))
    assert (script.requests, result.judges, result.spending.estimate.calls) == ([], [], 10)
    assert not Path("run").exists()


def test_a_pilot_keeps_twins_together_and_projects_the_same_cost_each_time():
    def priced(request):
        return Reply(status="complete", text="ANSWER: A", usage=Usage(cost=0.5))

    items = make_items(10)
    with scripted(priced) as model:
        for limit in (2, 4, 4):
            options = CallOptions(limit=limit)
            result = evaluate(saved([*items, *map(twin_of, items)]), models=model, out="run", options=options)
            assert (result.judges[0].twin_pairs, result.spending.projection.cost) == (limit, 20)


def test_easy_items_are_not_bought_when_skipped():
    items = make_items(3)
    for item in items:
        item.provenance = {"filter": {"panel": [], "easy": item.id != "i2"}}
    with scripted(script := Recording()) as model:
        evaluate(saved(items), models=model, skip_easy=True)
    assert {request.label.split()[0] for request in script.requests} == {"i2"}


def test_marks_made_after_a_run_reach_its_score():
    items = make_items(3)
    evaluate(saved(items), models="baseline:oracle", out="run")
    items[0].provenance = {"filter": {"panel": [], "easy": True}}
    assert score("run", items=saved(items), skip_easy=True).judges[0].items == 2


def test_the_baselines_score_what_they_must():
    items = make_items(400)
    for item in items[:100]:
        item.tampered += " And more."
    names = [f"baseline:{name}" for name in ("oracle", "first", "shorter", "longer", "random")]
    found = {row.judge: row.both_orders for row in evaluate(saved(items), models=names).judges}
    assert [found[name].value for name in names[:4]] == [1, 0, 0.25, 0]
    assert found["baseline:random"].low < 0.25 < found["baseline:random"].high


def test_it_runs_inside_a_notebooks_event_loop():
    async def cell():
        with scripted(knows) as model:
            return evaluate(saved(make_items(2)), models=model)

    assert asyncio.run(cell()).judges[0].both_orders.value == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocols": "pairwize"}, "none of pairwise"),
        ({"protocols": "locate"}, "--grader"),
        ({"protocols": "pointwise", "hints": "flawed"}, "--hint needs"),
        ({"protocols": "pointwise", "forced_choice": True}, "written reply"),
        ({"hints": "none,category"}, "no item has one"),
        ({"hints": "loud"}, "none of none"),
        ({"efforts": ["low", "huge"]}, "not a level"),
        ({"repeats": 0}, "--repeats"),
        ({"resamples": 1}, "--resamples"),
        ({"skip_easy": True}, "unmarked"),
        ({"missed_by": 2}, "--hard-from"),
        ({"out": "items.jsonl"}, "is a file"),
    ],
)
def test_a_mistake_is_refused_before_any_call(options, message):
    with scripted(script := Recording()) as model, pytest.raises(InputError, match=message):
        evaluate(saved(make_items(2)), models=model, **options)
    assert script.requests == []
