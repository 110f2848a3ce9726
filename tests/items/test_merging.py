from tamperlab import check_items, load_items
from tamperlab.items.gated import GATED, seal
from tamperlab.items.item import Item


def item(context, **provenance):
    return Item(id="s-1a", paper_id="s", context=context, original="a", tampered="b", provenance=provenance)


def test_papers_that_share_only_an_id_stay_apart():
    titles = ["Widget One", "Widget Two", "widget two.", None]
    merged = check_items([[item(str(n), title=title)] for n, title in enumerate(titles)], out="m.jsonl")
    assert [one.paper_id for one in load_items("m.jsonl")] == ["s", "s~2", "s~2", "s"]
    assert {moved.now for moved in merged.renamed_papers} == {"s~2"}


def test_versions_of_one_arxiv_paper_stay_together():
    assert check_items([[item(title, title=title, arxiv_id="s")] for title in ("Old", "New")]).papers == 1


def test_a_correction_that_a_merge_leaves_out_is_named(caplog):
    first = item("c", origin=GATED, seal=seal(item("c")))
    check_items([[first], [first.model_copy(update={"flaw": "Mine.", "category": "mine"})]])
    assert "another flaw and category" in caplog.text
    assert "Edited after" not in caplog.text
