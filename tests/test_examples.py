"""The shipped set and run. The run is also a stored folder of format 1, which must always open whole."""

from collections import Counter
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tamperlab
from tamperlab.building.checks import SourcePaper, pair_problems
from tamperlab.cli import app
from tamperlab.items.edits import apply_edits
from tamperlab.items.sources import about_set
from tamperlab.papers.reading import find_papers
from tamperlab.papers.reading import paper_id as id_of

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["starter", "core"])
def test_every_bundled_item_is_a_small_gated_edit_of_its_original(name):
    items = tamperlab.load_items(name)
    by_id = {item.id: item for item in items}
    for item in items:
        if item.twin_of:
            sibling = by_id[item.twin_of]
            assert (item.original, item.tampered) == (sibling.tampered, sibling.original)
        if item.edits or not item.twin_of:
            assert apply_edits(item.original, item.edits) == item.tampered
        assert pair_problems(item.original, item.tampered) == []
        assert {"G1a", "G1b", "G2", "G3", "G4", "G5"} <= {gate["gate"] for gate in item.provenance["gates"]}
    assert len({item.paper_id for item in items}) >= 8
    assert len({item.category for item in items}) >= 6
    assert sum(item.twin_of is not None for item in items) >= 6


def test_core_is_large_credits_its_papers_and_carries_one_canary():
    items, about = tamperlab.load_items("core"), about_set("core")
    categories = Counter(item.category for item in items if not item.twin_of)
    assert (categories.total(), len(items) - categories.total()) == (331, 74)
    assert len(categories) == 8
    assert min(categories.values()) >= 8
    assert {item.paper_id for item in items} == {paper["paper_id"] for paper in about.papers}
    assert len([paper for paper in about.papers if paper["title"] and paper["authors"]]) == 90
    assert {item.canary for item in items} == {about.canary}


def test_core_has_no_surface_cue():
    audit = tamperlab.audit_items("core")
    assert (audit.enough_papers, audit.cues_found, audit.near_duplicates) == (True, [], [])


@pytest.mark.parametrize(("name", "folder"), [("starter", "papers"), ("core", "corpus")])
def test_a_bundled_set_holds_no_sentence_of_its_papers(shared_data, name, folder):
    items = tamperlab.load_items(name)
    paths = {id_of(path): path for path in find_papers([shared_data / folder])}
    for paper_id in {item.paper_id for item in items}:
        source = SourcePaper(tamperlab.read_paper(paths[paper_id]))
        texts = {
            text
            for item in items
            if item.paper_id == paper_id
            for text in (item.context, item.original, item.tampered, item.flaw)
        }
        assert [run for text in texts for run in source.copied_runs(text)] == []


def test_the_starter_run_opens_whole():
    board = tamperlab.score(EXAMPLES / "starter-run", resamples=1000)
    rows = {row.protocol: row for row in board.judges if row.judge == "files:claude"}
    assert {row.items for row in rows.values()} == {44}
    assert (rows["pairwise"].both_orders.value, rows["pairwise"].twins.value) == (1, 1)
    assert round(rows["pointwise"].pointwise.value * 44) == 41
    located = rows["locate"].locate
    counts = located.flaw_first, located.tampered_blocked, located.original_blocked
    assert [counted.count for counted in counts] == [41, 40, 8]


def test_the_runs_and_labels_of_core_give_the_figures_in_the_docs():
    (row,) = tamperlab.score(EXAMPLES / "core-run", resamples=1000).judges
    assert (row.items, row.both_orders.value, row.twins.value) == (331, 1, 1)
    judged = {item.id: item.content_hash for item in tamperlab.load_items(EXAMPLES / "core-run")}
    assert judged == {item.id: item.content_hash for item in tamperlab.load_items("core")}
    located = tamperlab.score(EXAMPLES / "core-review-run", resamples=1000).judges[0].locate
    counts = located.flaw_first, located.tampered_blocked, located.original_blocked
    assert [counted.count for counted in counts] == [38, 39, 5]
    folder = EXAMPLES / "core-validation"
    estimate = tamperlab.estimate_validity(folder / "labels.csv", strata=folder / "strata.csv")
    assert (estimate.source, estimate.valid.value) == ("model", pytest.approx(0.99))


def test_an_estimate_shows_every_objection_and_only_a_few_notes_on_valid_items(monkeypatch):
    monkeypatch.chdir(EXAMPLES / "core-validation")
    shown = CliRunner().invoke(app, ["validate", "estimate", "labels.csv", "--strata", "strata.csv"]).output
    assert (shown.count("(claude, invalid"), shown.count("(claude, valid)")) == (1, 5)
    assert "--json has 94 more notes" in shown


def test_an_item_is_shown_with_its_whole_claim_and_flaw():
    item = tamperlab.load_items("core")[0]
    shown = " ".join(CliRunner().invoke(app, ["items", "core", "--show", item.id]).output.split())
    assert item.context in shown
    assert item.flaw in shown
