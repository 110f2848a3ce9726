import json
from pathlib import Path

import pytest

from tamperlab.commands.score import score
from tamperlab.errors import InputError
from tamperlab.items.loading import load_items
from tamperlab.judging.sources import load_runs
from tamperlab.scoring.outcomes import collect
from tamperlab.stats.intervals import by_paper
from tests.support.judges import make_items, saved

PUBLISHED = [
    ("llmbar-adversarial-neighbor", "chatgpt-cot"),
    ("llmbar-mt-bench", "gpt-4-vanilla-norules"),
    ("llmbar-mt-bench", "palm2-vanilla-norules"),
    ("llmbar-natural", "falcon-cot"),
    ("llmbar-natural", "gpt-4-cot"),
]


@pytest.mark.parametrize(("subset", "judge"), PUBLISHED)
def test_published_figures_are_reproduced(shared_data, subset, judge):
    folder = shared_data / "judgments" / subset
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))[judge]
    published, computed = expected["published"], expected["computed_here"]
    (row,) = score(folder / f"{judge}.jsonl", items=folder / "items.jsonl").judges
    assert (row.items, row.papers) == (published["items"], computed["papers"])
    assert row.both_orders.value == pytest.approx(published["both_orders"])
    assert row.per_order.value == pytest.approx(published["per_order"])
    assert row.first_pick_rate == pytest.approx(computed["first_pick_rate"])
    run = load_runs(folder / f"{judge}.jsonl", folder / "items.jsonl")
    right = collect(run.judgments())[0].accuracy()
    sample = by_paper([right[item.id] for item in run.items], [item.paper_id for item in run.items])
    assert sample.variance**0.5 == pytest.approx(computed["se_clustered"], abs=5e-5)


@pytest.mark.parametrize("judge", ["gpt-4-vanilla-norules", "palm2-vanilla-norules"])
def test_the_clustered_interval_on_mt_bench_is_the_wider_one(shared_data, judge):
    folder = shared_data / "judgments" / "llmbar-mt-bench"
    apart = saved(
        item.model_copy(update={"paper_id": item.id}) for item in load_items(folder / "items.jsonl")
    )
    clustered, naive = (
        score(folder / f"{judge}.jsonl", items=items).judges[0].both_orders
        for items in (folder / "items.jsonl", apart)
    )
    assert clustered.high - clustered.low > 1.1 * (naive.high - naive.low)


def test_judgments_as_a_spreadsheet_saves_them_give_the_same_row():
    lines = ["My results", "Item ID;Judge;Order;Choice;Confidence", "i0;j;Original first;FIRST;72,5", ";;;"]
    lines += ["i0 ;j;tampered_first; Second", "i1;j;original_first;NA;NA", "i1;j;tampered_first;second"]
    Path("j.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    (row,) = score("j.csv", items=saved(make_items(2))).judges
    assert (row.both_orders.value, row.statuses) == (0.5, {"answered": 3, "unreadable": 1})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"item_id": "gone"}, "no item has the id 'gone'"),
        ({"choice": "A"}, "`choice` is 'a'. Input should be 'first', 'second' or 'tie'"),
        ({"order": None}, "`order` is missing"),
        ({"protocol": "vibes"}, "the protocol 'vibes'"),
        ({"confidence": 120}, "`confidence` is '120'"),
        ({"status": "declined"}, "a `choice` beside the status declined"),
    ],
)
def test_a_bad_judgment_is_named_by_file_line_and_cause(change, message):
    good = {"item_id": "i0", "judge": "j", "order": "original_first", "choice": "first"}
    Path("j.jsonl").write_text(f"{json.dumps(good)}\n{json.dumps(good | change)}", encoding="utf-8")
    with pytest.raises(InputError, match=f"j.jsonl, line 2: {message}"):
        score("j.jsonl", items=saved(make_items(1)))


def test_items_that_no_judgment_covers_are_counted():
    Path("j.csv").write_text("item_id,judge,order,choice\ni0,j,original_first,first", encoding="utf-8")
    assert score("j.csv", items=saved(make_items(3))).unjudged == 2


def test_a_file_without_the_verdict_column_is_not_scored_as_all_wrong():
    Path("j.csv").write_text("item_id,judge,order,winner\ni0,j,original_first,first", encoding="utf-8")
    with pytest.raises(InputError, match="`choice` is missing"):
        score("j.csv", items=saved(make_items(1)))
