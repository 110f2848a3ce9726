from tamperlab import evaluate, filter_items, load_items
from tamperlab.items.gated import EDITED, GATED, seal
from tamperlab.items.provenance import Provenance, provenance_of, with_provenance
from tamperlab.judging.runs import load_run
from tests.support.judges import make_items, saved


def test_unknown_and_odd_fields_survive_a_typed_change():
    own = {"panel": "not a list", "year": "2020s", "mine": {"deep": [1]}}
    (item,) = make_items(1, provenance=own)
    made = provenance_of(item)
    assert (made.panel, made.year, made.mine) == (None, "2020s", {"deep": [1]})
    assert with_provenance(item, Provenance(variant="plain")).provenance == own | {"variant": "plain"}


def test_an_edited_item_is_not_gated_wherever_it_is_loaded():
    items = make_items(2)
    for item in items:
        item.provenance = {"origin": GATED, "seal": seal(item)}
    evaluate(saved(items), models="baseline:first", out="run")
    items[0].flaw = "Reworded."
    saved(items, "run/items.jsonl")
    filter_items(saved(items), models="baseline:oracle", out="items.jsonl")
    for loaded in (load_items("items.jsonl"), load_items(saved(items)), load_run("run").items):
        assert [item.provenance["origin"] for item in loaded] == [EDITED, GATED]
