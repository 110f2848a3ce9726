from pathlib import Path

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tamperlab
from tamperlab.models.request import Usage
from tamperlab.scoring.item_table import item_table
from tamperlab.scoring.outcomes import collect
from tamperlab.tables import read_rows, write_rows
from tests.support.judges import board_of, judged, make_items, twin_of
from tests.support.simulated_runs import pair, simulated_judge, write_run

ITEMS = make_items(6, per_paper=2, category="=data_leakage")
WITH_TWINS = [*ITEMS, *map(twin_of, ITEMS[:2])]
PATTERNS = st.text("RRRWABTDdUE.", min_size=8, max_size=8)


@given(st.lists(PATTERNS, min_size=4, max_size=4), st.floats(0, 1))
def test_the_table_reproduces_every_leaderboard_figure(patterns, skill):
    rows = [("a", {}), ("a", {"repeat": 1}), ("a", {"hint": "flawed"}), ("b", {})]
    judgments = list(simulated_judge(WITH_TWINS, "a", skill, protocol="pointwise"))
    for (judge, fields), pattern in zip(rows, patterns, strict=True):
        judgments += judged(judge, WITH_TWINS, pattern, usage=Usage(cost=0.25), **fields)
    frame = item_table(WITH_TWINS, collect(judgments)).to_pandas()

    def same(estimate, values, ids):
        if estimate is None:
            return values.empty
        return values.groupby(ids).mean().mean() == pytest.approx(estimate.value)

    for row in board_of(WITH_TWINS, judgments, resamples=100).judges:
        own = frame[(frame.judge == row.judge) & (frame.protocol == row.protocol) & (frame.hint == row.hint)]
        main = own[own.twin_of.isna()]
        assert same(row.headline, main.correct, main.item_id)
        assert (main.item_id.nunique(), main.paper_id.nunique()) == (row.items, row.papers)
        twins = own.merge(main, left_on=["twin_of", "repeat"], right_on=["item_id", "repeat"])
        assert same(row.twins, twins.correct_x & twins.correct_y, twins.item_id_x)
        assert own.cost.sum() == (row.cost or 0)
        if row.protocol == "pointwise":
            assert (main.score_original == main.score_tampered).sum() == row.ties
            continue
        picks, declined = main.filter(like="pick_"), (main.filter(like="status_") == "declined").sum(axis=1)
        assert same(row.per_order, (picks == "original").mean(axis=1), main.item_id)
        assert same(row.both_orders_answered, main.correct[declined == 0], main.item_id)
        assert ((declined == 2).sum(), (declined == 1).sum()) == (row.declined_both, row.declined_one)
        picked = picks.isin(["original", "tampered"])
        first = (picks == ["original", "tampered"]).sum().sum()
        assert first == pytest.approx((row.first_pick_rate or 0) * picked.sum().sum())
        both = picks[picked.all(axis=1)]
        assert (both.iloc[:, 0] != both.iloc[:, 1]).sum() == pytest.approx((row.flip_rate or 0) * len(both))


@pytest.fixture
def run(tmp_path):
    usage = Usage(input_tokens=100, output_tokens=7, cost=0.5)
    judgments = pair("i0", "<b>", "AA", confidence=(90, 60), usage=usage) + judged("<b>", ITEMS, ".E....")
    return write_run(tmp_path / "run", ITEMS, judgments)


def test_a_row_holds_each_orders_pick_and_the_usage_of_both(run, caplog):
    (row,) = tamperlab.results(run).to_pylist()
    wanted = {"item_id": "i0", "correct": False, "input_tokens": 200, "output_tokens": 14, "cost": 1}
    wanted |= {"pick_original_first": "original", "pick_tampered_first": "tampered"}
    assert row.items() >= (wanted | {"confidence_tampered_first": 60, "reasoning_tokens": None}).items()
    assert "which the table leaves out: 1" in caplog.text
    assert tamperlab.results(run, run) == tamperlab.results([run])


def test_score_writes_the_table_but_never_over_the_run(run):
    for name in ("t.parquet", "t.csv"):
        tamperlab.score(run, table=name)
    assert pyarrow.parquet.read_table("t.parquet") == tamperlab.results(run)
    assert read_rows("t.csv")[0].values["category"] == "=data_leakage"
    assert "'=data_leakage" in Path("t.csv").read_text(encoding="utf-8")
    for name, cause in (("run/judgments.jsonl", "would replace"), ("t.txt", "not a format")):
        with pytest.raises(tamperlab.InputError, match=cause):
            tamperlab.score(run, table=name)


def test_a_run_is_named_by_its_path(run):
    for given_runs in ([], [5], [tamperlab.score(run)], ["nowhere"]):
        with pytest.raises(tamperlab.InputError):
            tamperlab.results(*given_runs)


def test_a_notebook_shows_a_short_table_in_which_names_stay_text(run):
    board = tamperlab.score(run)
    assert "<td>&lt;b&gt; (incomplete)</td>" in board._repr_html_()
    assert len(repr(board)) < 500
    options = tamperlab.CallOptions(dry_run=True)
    assert "Dry run: 12 calls" in repr(tamperlab.evaluate(ITEMS, models="files:x", options=options))


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "xlsx", "parquet"])
def test_only_an_earlier_table_is_replaced(run, suffix):
    for _ in range(2):
        tamperlab.score(run, table=f"table.{suffix}")
    write_rows(victim := Path(f"items.{suffix}"), ITEMS)
    before = victim.read_bytes()
    with pytest.raises(tamperlab.InputError, match="holds something else"):
        tamperlab.score(run, table=victim)
    assert victim.read_bytes() == before


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"options": {"dry_run": True}}, "`options` takes .*CallOptions"),
        ({"out": 5}, "`out` takes"),
        ({"repeats": "2"}, "`repeats` takes int"),
        ({"models": [5]}, "`models` takes"),
        ({"items": pyarrow.table({"id": ["a"]})}, "of type Table"),
        ({"items": [dict(ITEMS[0]) | {"original": float("nan")}]}, "`original` is missing"),
    ],
)
def test_a_wrong_argument_is_named(given, cause):
    with pytest.raises(tamperlab.InputError, match=cause):
        tamperlab.evaluate(**{"items": ITEMS, "models": "baseline:first"} | given)


def test_a_table_needs_a_path_through_folders(run):
    for table, cause in ((5, "`table` takes"), (run / "run.json/t.csv", "needs a folder")):
        with pytest.raises(tamperlab.InputError, match=cause):
            tamperlab.score(run, table=table)
