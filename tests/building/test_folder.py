import json
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest
from typer.testing import CliRunner

from tamperlab import build_items, load_items, release_items, write_report
from tamperlab.building.crew import Recipe
from tamperlab.building.folder import BuildFolder
from tamperlab.building.funnel import count_funnel
from tamperlab.building.journal import Step
from tamperlab.cli import app
from tamperlab.errors import InputError
from tamperlab.items.gated import EDITED, GATED
from tamperlab.models.options import CallOptions
from tamperlab.tables import read_text, write_json, write_jsonl
from tests.building import studio as s
from tests.support.scripted import scripted

RELEASED = Path(__file__).parents[1] / "released/stored/built"


def rewrite(change, file="out/items.jsonl"):
    write_jsonl(file, change([json.loads(line) for line in Path(file).read_bytes().splitlines()]))


def origins(source):
    release_items(source, out="release", public_share=1)
    return [item.provenance["origin"] for item in load_items("release/public")]


def test_a_tilde_is_the_home_folder_for_checks_and_writes_alike(build, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    build(out="~/out")
    with pytest.raises(InputError, match="other settings"):
        build(out="~/out", seed=1)
    assert len(load_items("out")) == 1
    assert not Path("~").exists()


def test_other_settings_are_refused_while_a_build_waits(tmp_path):
    paper = s.write_paper(tmp_path)
    build_items(paper, out="out", model="files:x")
    with pytest.raises(InputError, match=r"waits for replies.*\(seed\)"):
        build_items(paper, out="out", model="files:x", seed=1)


def test_only_the_same_settings_may_join_a_running_build():
    def folder(seed):
        return BuildFolder("out", Recipe(writer="files:x", checkers=("files:x",), seed=seed))

    refused = pytest.raises(InputError, match="other settings is using")
    with folder(0).claimed(), folder(0).claimed(), refused, folder(1).claimed():
        pass
    with folder(1).claimed():
        assert len(list(Path("out").glob(".building-*"))) == 1


def test_long_names_that_start_alike_each_get_a_journal(build, tmp_path):
    papers = [s.write_paper(tmp_path, "ж" * 50 + end) for end in "ab"]
    build(papers=papers)
    assert len(build(papers=papers).items) == len(list(Path("out/journals").iterdir())) == 2


def test_a_journal_under_its_whole_quoted_name_is_still_the_one_used(build, tmp_path):
    papers = [s.write_paper(tmp_path, "ж" * 30)]
    (item,) = build(papers=papers).items
    old = next(Path("out/journals").iterdir()).rename(f"out/journals/{quote(item.paper_id)}.json")
    assert build(papers=papers).items == [item]
    assert list(Path("out/journals").iterdir()) == [old]


def test_a_removed_item_stays_out_until_the_file_is_moved_away(build, tmp_path):
    build()
    rewrite(lambda rows: [])
    s.write_paper(tmp_path / "papers", "later")
    for _ in range(2):
        built = build()
        assert [item.id for item in built.items] == ["later-1a"]
        assert (built.result.by_hand.removed, built.result.kept) == (["study-1a"], 1)
        assert "study-1a" in built.result.spending.notes[-1]
    Path("out/items.jsonl").unlink()
    assert len(build().items) == 2


@pytest.mark.parametrize("field", ["context", "original", "tampered", "flaw", "category"])
def test_a_correction_stays_and_is_not_gated_until_it_is_undone(build, field):
    (item,) = build().items
    rewrite(lambda rows: [rows[0] | {field: "Mine."}])
    assert origins("out") == [EDITED]
    write_report(build="out")
    assert "no longer marked as gated: 1 (study-1a)" in read_text("report.html")
    for _ in range(2):
        built = build()
        assert (getattr(built.items[0], field), built.items[0].provenance["origin"]) == ("Mine.", EDITED)
        assert built.result.by_hand.edited == [item.id]
    rewrite(lambda rows: [rows[0] | {field: getattr(item, field)}])
    assert build().items == [item]


def test_added_rows_and_fields_stay_and_a_broken_file_stops_the_build_untouched(build):
    build()
    rewrite(lambda rows: [rows[0] | {"remark": "good"}, rows[0] | {"id": "mine", "context": "Other."}])
    built = build()
    assert [item.provenance["origin"] for item in built.items] == [GATED, EDITED]
    assert (built.items[0].remark, built.result.by_hand.added) == ("good", ["mine"])
    Path("out/items.jsonl").write_text('{"id": "cut', encoding="utf-8")
    with pytest.raises(InputError, match=r"items\.jsonl"):
        build()
    assert read_text("out/items.jsonl") == '{"id": "cut'


def test_a_journal_whose_items_never_reached_the_file_is_no_removal(build):
    build()
    rewrite(lambda rows: [])
    write_json("out/funnel.json", count_funnel([]))
    assert len(build().items) == 1


@pytest.mark.parametrize(
    ("change", "journals", "origin"),
    [
        ({}, True, GATED),
        ({}, False, GATED),
        ({"flaw": "Mine."}, True, EDITED),
        ({"tampered": "Mine."}, False, EDITED),
    ],
)
def test_an_edit_to_an_item_without_a_seal_is_noticed(change, journals, origin):
    shutil.copytree(RELEASED, "out", ignore=None if journals else shutil.ignore_patterns("journals"))
    rewrite(lambda rows: [rows[0] | change])
    assert origins("out") == [origin]


def test_discards_are_on_a_builders_page_and_in_no_other_unless_asked_for(build):
    def failing(request):
        return s.gate_reply(request, paper_runs_second="yes")

    assert build({"gate:departs": failing, "build:edit": lambda _: s.edit(f"{s.TAMPERED} <b>")}).discards
    CliRunner().invoke(app, ["eval", "starter", "-m", "baseline:first", "--out", "run"])
    for flags, shown in [("", True), ("--no-discards", False), ("run", False), ("run --discards", True)]:
        assert CliRunner().invoke(app, ["report", "--build", "out", *flags.split()]).exit_code == 0
        page = read_text("report.html")
        marks = (
            s.PAPER_ONLY,
            "Do not publish it",
            "G2 (edit departs from the paper): failed",
            f"{s.TAMPERED} &lt;b&gt;",
        )
        assert [mark in page for mark in marks] == [shown] * 4
    with pytest.raises(InputError, match="Name a run folder"):
        write_report()


def test_progress_counts_papers_and_items_also_in_a_log(build, tmp_path):
    s.write_paper(tmp_path / "papers", "later")
    seen = []
    build(options=CallOptions(on_progress=seen.append))
    assert seen[0].calls_left > 0
    assert (seen[-1].papers_done, seen[-1].papers, seen[-1].items, seen[-1].calls_left) == (2, 2, 2, 0)
    papers = [str(s.write_paper(tmp_path, name)) for name in ("third", "fourth")]
    with scripted(s.Studio()) as model:
        logged = CliRunner().invoke(app, ["build", *papers, "-m", model]).stderr
    assert "1/2 papers, 1 item," in logged
    assert logged.startswith("0/2 papers, 0 items, 0 calls\n")
    assert len(set(logged.splitlines())) == len(logged.splitlines())
    assert " left\n" in logged
    assert "2/2 papers, 2 items" in logged


@pytest.mark.parametrize("setting", [{"effort": "high"}, {"temperature": 0.0}, {"revision": "v9"}])
def test_other_model_settings_are_refused_unless_the_folder_never_recorded_any(build, setting):
    build()
    build(options=CallOptions(max_tokens=9000))
    with pytest.raises(InputError, match=f"other settings .{next(iter(setting))} of "):
        build(options=CallOptions(**setting))
    write_json("out/build.json", {"format": 1, "recipe": json.loads(read_text("out/build.json"))["recipe"]})
    assert build(options=CallOptions(**setting)).items


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("study", "dawn", "dusk", "text of study has changed"),
        ("study", "Gentle", "Other", "another paper in out has the id study"),
        ("copy", "", "", "copy has the same text as study"),
    ],
)
def test_a_changed_clashing_or_renamed_paper_costs_no_call(build, tmp_path, caplog, name, old, new, cause):
    build()
    paper = tmp_path / f"{name}.tex"
    paper.write_text(read_text("papers/study.tex").replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        build(papers=[paper])
    built = build(papers=[paper, s.write_paper(tmp_path, "later")])
    assert ([item.id for item in built.items], built.discards) == (["later-1a", "study-1a"], [])
    assert {request.label.partition("-")[0] for request in built.studio.requests} == {"later"}
    assert cause in caplog.text


def test_the_target_does_not_count_removed_items(build, tmp_path):
    s.write_paper(tmp_path / "papers", "later")
    (first,) = build(target=1, per_paper=1).items
    rewrite(lambda rows: [])
    (second,) = build(target=1, per_paper=1).items
    assert second.paper_id != first.paper_id
    assert "gave 1 of the 2" in build(target=2, per_paper=1).result.spending.notes[-1]


@pytest.mark.parametrize("change", [lambda rows: rows[1:], lambda r: [r[0] | {"tampered": "Mine."}, r[1]]])
def test_a_twin_whose_sibling_was_removed_or_changed_is_named(build, caplog, change):
    assert not build(flaws=0, twins=True).result.by_hand.broken_twins
    rewrite(change)
    assert "study-1t-twin" in build(flaws=0, twins=True).result.spending.notes[-1]
    caplog.clear()
    release_items("out", out="release", public_share=1)
    assert "study-1t-twin" in caplog.text


def test_an_older_journals_silent_panel_is_no_discard():
    step = Step.model_validate({"unit": "a", "stage": "panel", "outcome": "discarded", "gate": "reply"})
    assert (step.outcome, step.gate) == ("no_verdict", None)
