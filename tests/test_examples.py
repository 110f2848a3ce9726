"""The shipped set and run. The run is also a stored folder of format 1, which must always open whole."""

from pathlib import Path

import tamperlab
from tamperlab.building.checks import SourcePaper, pair_problems
from tamperlab.items.edits import apply_edits

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_every_starter_item_is_a_small_gated_edit_of_its_original():
    items = tamperlab.load_items("starter")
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


def test_the_starter_set_holds_no_sentence_of_its_papers(shared_data):
    items = tamperlab.load_items("starter")
    for paper_id in {item.paper_id for item in items}:
        source = SourcePaper(tamperlab.read_paper(shared_data / "papers" / paper_id))
        texts = {
            text
            for item in items
            if item.paper_id == paper_id
            for text in (item.context, item.original, item.tampered, item.flaw)
        }
        assert [run for text in texts for run in source.copied_runs(text)] == []


def test_the_shipped_run_gives_the_figures_in_the_docs():
    board = tamperlab.score(EXAMPLES / "starter-run", resamples=1000)
    rows = {row.protocol: row for row in board.judges if row.judge == "files:claude"}
    assert {row.items for row in rows.values()} == {44}
    assert (rows["pairwise"].both_orders.value, rows["pairwise"].twins.value) == (1, 1)
    assert round(rows["pointwise"].pointwise.value * 44) == 41
    located = rows["locate"].locate
    counts = located.flaw_first, located.tampered_blocked, located.original_blocked
    assert [counted.count for counted in counts] == [41, 40, 8]
