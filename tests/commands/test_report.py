import json
from itertools import chain
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.building.funnel import count_funnel
from tamperlab.cli import app
from tamperlab.commands.audit import audit_items
from tamperlab.commands.evaluate import evaluate
from tamperlab.commands.report import write_report
from tamperlab.commands.score import score
from tamperlab.errors import InputError
from tamperlab.models.request import Usage
from tamperlab.protocols.locate_scores import LocateJudgment
from tamperlab.protocols.pairwise import PairJudgment
from tamperlab.protocols.records import SIDES
from tamperlab.report import figures
from tamperlab.tables import read_rows, write_json
from tests.support.simulated_runs import item, pair, simulated_items, simulated_judge, write_run

ITEMS = simulated_items(24, 12, words=16)
STAGE = {"stage": "G2", "entered": 10, "passed": 6, "repaired": 1, "solved": 0, "discarded": 2, "waiting": 2}
USAGE = {"calls": 40, "input_tokens": None, "output_tokens": None, "cost": None}
FUNNEL = count_funnel([]).model_dump() | {"admitted": 6, "stages": [STAGE | {"usage": USAGE}], "usage": USAGE}


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "run", [item("a"), item("b")], [*pair("a", "j", "AB"), *pair("b", "j", "AA")])


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is slow, and these tests read the tables."""
    monkeypatch.setattr(figures, "figure_files", lambda table: {})


def exported(name):
    return [row.values for row in read_rows(f"files/{name}.csv")]


def html():
    return Path("report.html").read_text(encoding="utf-8")


def test_sections_without_data_are_left_out_and_the_caveats_never_are(run):
    assert write_report(run).sections == ["leaderboard", "order"]
    assert "(95% interval" in html()
    for caveat in ("are optimistic", "not the same as avoiding one", "models built and checked the items"):
        assert html().count(caveat) == 2


def test_every_study_is_shown_with_the_figures_that_score_gives(tmp_path, undrawn):
    conditions = [{}, {"protocol": "pointwise"}, {"hint": "flawed"}, {"effort": "high"}, {"repeat": 1}]
    judged = (simulated_judge(ITEMS, j, 0.5, price=1e-5, **own) for j in ("one", "two") for own in conditions)
    reviews = (
        LocateJudgment(item_id=one.id, judge="one", side=side, blocked=side == "tampered", flaw_rank=2)
        for one in ITEMS
        for side in SIDES
    )
    run = write_run(tmp_path / "run", ITEMS, chain(*judged, reviews))
    result, board = write_report(run, export="files"), score(run)
    assert result.sections == [
        "leaderboard",
        "order",
        "categories",
        "protocols",
        "hints",
        "effort",
        "calibration",
    ]
    assert [
        (row["Judge"], float(row["Both orders"]), float(row["Both orders low"]), int(row["Rank high"]))
        for row in exported("leaderboard")
    ] == [(row.name, row.both_orders.value, row.both_orders.low, row.rank.high) for row in board.judges[:4]]
    for varied in ("protocol", "hint", "effort", "repeat"):
        assert [
            (float(r["Change, points"]), float(r["Recovered"])) for r in exported(f"{varied}-effects")
        ] == [
            (effect.difference.value, effect.recovered) for effect in board.effects if effect.varied == varied
        ]
    assert [(row["Flaw first"], row["Flaw in first three"]) for row in exported("locate")] == [("0.0", "1.0")]
    for name in ("locate", "protocols", "protocol-effects"):
        for extension in ("csv", "md", "tex"):
            assert "model-labelled" in Path(f"files/{name}.{extension}").read_text(encoding="utf-8")
    rankings = {"leaderboard-pointwise.tex", "leaderboard-hint-flawed.csv"}
    assert {"venue.tex", "year.md", "methods.tex", *rankings} <= {
        path.name for path in Path("files").iterdir()
    }


def test_cost_is_for_a_hundred_items_however_often_they_were_judged_and_unknown_is_not_zero(
    tmp_path, undrawn
):
    paid = [j for n in range(3) for j in pair("a", "paid", "AB", repeat=n, usage=Usage(cost=0.01))]
    write_report(
        write_run(tmp_path / "run", [item("a")], [*paid, *pair("a", "unpriced", "AB")]), export="files"
    )
    costs = {row["Judge"]: row["Cost for 100 items"] for row in exported("cost")}
    assert (float(costs["paid"]), costs["unpriced"]) == (pytest.approx(2), None)


def test_twins_and_skipped_easy_items_are_in_no_study(tmp_path, undrawn):
    items = [item("a"), item("twin", twin_of="a"), item("easy", provenance={"filter": {"easy": True}})]
    judgments = [*pair("a", "j", "AB"), *pair("twin", "j", "BA"), *pair("easy", "j", "BA")]
    write_report(write_run(tmp_path / "run", items, judgments), export="files", skip_easy=True)
    assert exported("order")[0]["Original first"] == "1.0"
    assert exported("twins")[0]["Twin accuracy"] == "0.0"
    assert "Left out as easy by the difficulty filter: 1 item." in html()


def test_incomplete_mixed_and_panel_rows_are_flagged_on_the_page_and_in_every_file(tmp_path, undrawn):
    items = [item(name, provenance={"panel": ["strong"]}) for name in "ab"]
    failed = PairJudgment(item_id="b", judge="cut", order="original_first", status="error")
    answers = [
        ("a", "shy", "--"),
        ("b", "shy", "AB"),
        ("a", "strong", "AB"),
        ("b", "strong", "AB"),
        ("a", "cut", "AB"),
    ]
    run = write_run(tmp_path / "run", items, [failed, *chain(*(pair(*answer) for answer in answers))])
    write_report(run, export="files", substitute="strong")
    assert {row["Judge"]: row["Flags"] for row in exported("leaderboard")} == {
        "strong": "panel",
        "shy + strong": "mixed, panel",
        "shy": None,
        "cut": "incomplete, other items",
    }
    assert "Incomplete: 1 of 4 rows" in html()
    for name in ("leaderboard.md", "leaderboard.tex"):
        assert "cut (incomplete, other items)" in Path("files", name).read_text(encoding="utf-8")


def test_a_run_of_baselines_with_a_funnel_and_a_real_audit(tmp_path, undrawn):
    evaluate("starter", models=["baseline:first", "baseline:shorter"], out="run")
    write_json("built/funnel.json", FUNNEL)
    write_json("audit.json", audit := audit_items("starter"))
    assert write_report("run", build="built", audit="audit.json", export="files").sections[-1] == "origins"
    assert exported("funnel")[0]["Pass rate"] == "0.75"
    assert "Cost: unknown." in html()
    assert [float(row["Adjusted p"]) for row in exported("cues")] == [
        cue.adjusted_p_value for cue in audit.cues
    ]


def test_without_the_browser_no_item_is_in_the_page(run):
    assert write_report(run, browser=False).items == 0
    assert "<script" not in html()
    assert "Only one arm" not in html()


def test_the_same_run_gives_the_same_page(run):
    assert write_report(run).page.read_bytes() == write_report(run).page.read_bytes()


def test_the_command_exports_every_format_and_guards_formulas(tmp_path):
    items = [item("a", category="x"), item("b", category="=1+1")]
    judged = [pair(one.id, j, "AB", usage=Usage(cost=0.1)) for one in items for j in ("=cmd()", "k")]
    write_run(tmp_path / "run", items, chain(*judged))
    result = CliRunner().invoke(app, ["report", "run", "--export", "files", "--json"])
    written = [Path(path) for path in json.loads(result.stdout)["exported"]]
    assert all(path.stat().st_size for path in written)
    for name in ("leaderboard", "category", "cost"):
        assert {p.suffix for p in written if p.stem == name} == {
            ".csv",
            ".md",
            ".tex",
            ".svg",
            ".pdf",
            ".png",
        }
    assert '"=' not in Path("files/category.csv").read_text(encoding="utf-8")


def test_a_second_export_removes_its_stale_files_and_keeps_the_users(tmp_path, run, undrawn):
    write_json("built/funnel.json", FUNNEL)
    write_report(run, export="files", build="built")
    Path("files/notes.md").write_text("mine", encoding="utf-8")
    write_report(run, export="files")
    assert not Path("files/funnel.csv").exists()
    Path("files/notes.md").rename("files/funnel.md")
    with pytest.raises(InputError, match="not from an earlier export"):
        write_report(run, export="files", build="built")
    assert Path("files/funnel.md").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "mine.html"], "would be lost"),
        (["--out", "run"], "is a folder"),
        (["--out", "run/items.jsonl"], "must end in .html"),
        (["--export", "run"], "already holds other files"),
        (["--build", "run"], "has no funnel.json"),
        (["--build", "newer"], "format version 2"),
        (["--audit", "mine.html"], "not valid JSON"),
        (["--audit", "run/run.json"], "`items` is missing"),
        (["missing"], "missing: no such file"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(run, flags, message):
    Path("mine.html").write_text("<p>mine", encoding="utf-8")
    write_json("newer/funnel.json", FUNNEL | {"format": 2})
    result = CliRunner().invoke(app, ["report", "run", *flags])
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert Path("mine.html").read_text(encoding="utf-8") == "<p>mine"
    assert not Path("report.html").exists()


def test_a_run_with_no_finished_item_is_refused(tmp_path):
    with pytest.raises(InputError, match="no item is fully judged"):
        write_report(write_run(tmp_path / "run", [item("a")], pair("a", "j", "AB")[:1]))


def judged(judge, right, items=ITEMS[:10], **fields):
    """Right on the first `right` items."""
    picks = ("AB" if number < right else "BA" for number in range(len(items)))
    return [j for one, own in zip(items, picks, strict=True) for j in pair(one.id, judge, own, **fields)]


def failed(judge, **fields):
    return PairJudgment(item_id=ITEMS[-1].id, judge=judge, order="original_first", status="error", **fields)


@pytest.mark.parametrize(
    ("others", "said"),
    [
        ([], "It scores highest"),
        (judged("weak2", 2), "shares the highest score with weak2, and cannot be told apart from any of"),
        (judged("baseline:longer", 7), "It stands below baseline:longer, with 70.0% of 10 items."),
        (
            [*judged("cut", 1, ITEMS[:1]), failed("cut")],
            "below cut (incomplete, other items), with 100.0% of 1 item.",
        ),
    ],
)
def test_the_headline_says_highest_only_of_the_highest_row(tmp_path, others, said):
    write_report(write_run(tmp_path / "run", ITEMS, [*judged("weak", 2), *judged("weaker", 1), *others]))
    assert said in html()
    assert ("scores highest" in html()) == (not others)


def test_every_exhibit_of_an_incomplete_row_says_so(tmp_path, undrawn):
    items = [*ITEMS, item("twin", twin_of=ITEMS[0].id)]
    judgments = [*judged("cut", 5), failed("cut"), *pair("twin", "cut", "AB"), *judged("whole", 3)]
    write_report(
        write_run(tmp_path / "run", items, [*judgments, *judged("cut", 6, hint="flawed")]), export="files"
    )
    for name in ("ranks", "twins", "hint-effects", "hints", "order", "category"):
        assert "incomplete" in exported(name)[0]["Flags"], name


def test_the_row_for_all_judges_counts_an_item_once_and_leaves_baselines_out(tmp_path, undrawn):
    items = [item(name, category="x" if name in "abc" else "y") for name in "abcd"]
    judgments = [*judged("one", 3, items), *judged("two", 1, items), *judged("baseline:oracle", 4, items)]
    write_report(write_run(tmp_path / "run", items, judgments), export="files")
    row = exported("category")[-1]
    assert (row["Judge"], float(row["X"]), row["X n"], row["Y"]) == (
        "All judges",
        pytest.approx(2 / 3),
        "3",
        "0.0",
    )


@pytest.mark.parametrize(("count", "papers"), [(44, 40), (140, 70)])
def test_calibration_gives_per_order_accuracy_the_interval_that_score_does(tmp_path, undrawn, count, papers):
    items = simulated_items(count, papers, words=8)
    judgments = [*simulated_judge(items, "all", 0.3), *simulated_judge(items[5 : papers - 1], "some", 0.1)]
    write_report(run := write_run(tmp_path / "run", items, judgments), export="files")
    assert {r["Judge"]: (float(r["Right low"]), float(r["Right high"])) for r in exported("calibration")} == {
        row.name: (row.per_order.low, row.per_order.high) for row in score(run).judges
    }


def test_a_checkpoint_is_compared_with_the_one_before(tmp_path, undrawn):
    judgments = [*judged("m-step-1000", 8), *judged("m-step-900", 5), *judged("m-step-2k", 2)]
    write_report(write_run(tmp_path / "run", ITEMS, judgments), export="files")
    first, *later = exported("checkpoints")
    assert (first["Judge"], first["Change, points"]) == ("m-step-900", None)
    assert [float(row["Change, points"]) for row in later] == pytest.approx([0.3, -0.6])
    assert all(float(r["Change, points low"]) < float(r["Change, points high"]) for r in later)


@pytest.mark.parametrize(("kinds", "last"), [(14, "Kind 13"), (42, "The 3 smallest groups")])
def test_no_category_is_dropped_and_a_wide_map_comes_in_parts(tmp_path, undrawn, kinds, last):
    items = [item(f"i{n}", category=f"kind_{n:02}") for n in range(kinds)]
    result = write_report(write_run(tmp_path / "run", items, judged("j", 3, items)), export="files")
    [row] = exported("category")
    assert last in row
    assert last in html()
    assert sum(int(count) for heading, count in row.items() if heading.endswith(" n")) == kinds
    assert "category-part-3.pdf" in {path.name for path in result.exported}


def test_a_shift_in_confidence_stays_within_what_is_possible(tmp_path, undrawn):
    judgments = [*pair("a", "j", "AB"), *pair("b", "j", "AB")]
    for judgment, confidence in zip(judgments, (50, 99, 99, 50), strict=True):
        judgment.confidence = confidence
    write_report(write_run(tmp_path / "run", [item("a"), item("b")], judgments), export="files")
    [row] = exported("order-shifts")
    assert [float(row[f"Confidence, points {end}"]) for end in ("low", "high")] == [-100, 100]


def test_one_judge_gets_a_table_for_each_protocol(tmp_path, undrawn):
    judgments = chain(*(simulated_judge(ITEMS, "j", 0.5, **own) for own in ({}, {"protocol": "pointwise"})))
    write_report(write_run(tmp_path / "run", ITEMS, judgments), export="files")
    assert exported("leaderboard-pointwise")[0]["Judge"] == "j"


def test_a_report_of_a_build_alone_names_its_folder():
    write_json("built/funnel.json", FUNNEL)
    write_report(build="built")
    assert "<h1>Report of the build in built</h1>" in html()
