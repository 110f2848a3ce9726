import random
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab import check_items, load_items, release_items
from tamperlab.cli import app
from tamperlab.errors import InputError
from tamperlab.items import bundled
from tamperlab.items.curation import merge_sets
from tamperlab.items.gated import EDITED
from tamperlab.tables import read_text, write_json
from tests.support.item_sets import fair_items, saved, twin
from tests.validation.samples import label_all, make_items, make_sample


def carrying(items, canary):
    return [item.model_copy(update={"canary": canary}) for item in items]


def test_a_merge_leaves_out_duplicates_and_renames_clashing_ids_with_their_twins():
    (first,), (other,) = fair_items(1, 1), fair_items(1, 1, seed=1)
    sets = [saved([first], "a.jsonl"), saved([other, twin(other)], "b.csv"), saved([first], "c.json")]
    result = CliRunner().invoke(app, ["items", *sets, "--out", "all.jsonl"])
    assert "duplicates: 1" in result.stdout
    assert "p0-0 to p0-0~2" in result.stdout
    merged = [(item.id, item.twin_of) for item in load_items("all.jsonl")]
    assert merged == [("p0-0", None), ("p0-0~2", None), ("p0-0-twin", "p0-0~2")]


@pytest.mark.parametrize("seed", range(10))
def test_a_merge_holds_every_text_once_and_each_twin_beside_its_own_sibling(seed):
    generator = random.Random(seed)
    sets = []
    for name in "abcd":
        items = generator.sample(fair_items(3, seed=generator.randrange(3)), 4)
        sets.append((name, items + [twin(item) for item in generator.sample(items, 2)]))
    merged = merge_sets(sets).items
    by_id = {item.id: item for item in merged}
    assert len(by_id) == len(merged)
    assert sorted(i.content_hash for i in merged) == sorted({i.content_hash for _, its in sets for i in its})
    assert all(by_id[item.twin_of].original == item.tampered for item in merged if item.twin_of)


def test_a_twin_goes_with_its_sibling_and_an_unknown_id_writes_nothing():
    items = fair_items(2)
    source = saved([*items, twin(items[0]), twin(items[1])])
    result = check_items(source, drop=["p0-0, p0-1-twin"], out="kept.jsonl")
    assert result.dropped["p0-0-twin"] == "its sibling was dropped"
    assert [item.id for item in load_items("kept.jsonl")] == ["p0-1", "p1-0", "p1-1"]
    with pytest.raises(InputError, match="no item has the id 'p9'"):
        check_items(source, drop="p9", out="none.jsonl")
    assert not Path("none.jsonl").exists()


def test_items_labelled_invalid_go_unless_they_were_corrected():
    items = make_items(4)
    verdicts = dict(zip((item.id for item in items), ["invalid", "invalid", "unsure", "valid"], strict=True))
    label_all(make_sample(items, size=4), lambda _, item: verdicts[item.id])
    items[1].tampered += " Corrected."
    result = check_items(saved(items), drop_invalid="sample")
    assert result.dropped == {items[0].id: "labelled invalid by a person"}


def test_a_table_of_labels_drops_by_id_and_people_come_before_models():
    rows = ["p0-0;Invalid;human", "p0-1;invalid;person", "p0-1;valid;person", "p1-0;invalid;model", "p1-1;;"]
    Path("labels.csv").write_text("\n".join(["Item ID;Label;Source", *rows]), encoding="utf-8")
    source = saved(fair_items(2))
    assert list(check_items(source, drop_invalid="labels.csv").dropped) == ["p0-0", "p0-1"]
    with pytest.raises(InputError, match="two of the sets"):
        check_items([source, saved(fair_items(2, seed=1), "b.jsonl")], drop_invalid="labels.csv")


def test_labels_of_unknown_items_are_named(caplog):
    Path("labels.csv").write_text("item_id,label\np0-0,invalid\np0-O,invalid", encoding="utf-8")
    check_items(saved(fair_items(2)), drop_invalid="labels.csv")
    assert "other texts now: 'p0-O'." in caplog.text


def test_a_bundled_item_is_gated_through_a_table_until_it_is_edited():
    check_items("starter", out="copy.csv")
    items = load_items("copy.csv")
    items[3].context += " Mine."
    release_items(saved(items), out="r")
    assert [item.id for item in load_items("r") if item.provenance["origin"] == EDITED] == [items[3].id]


def test_a_further_bundled_set_needs_only_its_folder_and_gives_way_to_the_users_own(tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "FOLDER", tmp_path / "package")
    saved(carrying(fair_items(2), "GUID 1"), "package/core/items.jsonl")
    about = {"version": "1", "description": "More.", "papers": [{"paper_id": "p0", "title": "A title"}]}
    write_json("package/core/about.json", about)
    assert "Core set, version 1" in CliRunner().invoke(app, ["items", "core"]).stdout
    assert release_items("core", out="r", public_share=1).canary == "GUID 1"
    assert "A title" in read_text("r/public/README.md")
    saved(fair_items(3), "core/items.jsonl")
    assert (check_items("core").items, check_items("core").about) == (6, None)


def test_every_carried_canary_stays_on_its_rows():
    items = fair_items(3, 1)
    release_items(saved(carrying(items[:2], "one") + carrying(items[2:], "two")), out="r", public_share=1)
    assert [item.canary for item in load_items("r")] == ["one", "one", "one two"]


@pytest.mark.parametrize(
    ("given", "header"),
    [
        ("CC-BY-4.0", 'license: "cc-by-4.0"\ntags'),
        ("CC BY-SA 4.0", 'license: "cc-by-sa-4.0"\ntags'),
        ("MIT License", 'license: "mit"\ntags'),
        ("Our Own Terms", 'license: "other"\nlicense_name: "our-own-terms"\ntags'),
    ],
)
def test_the_card_names_a_licence_as_the_hub_does(given, header):
    release_items(saved(fair_items(2)), out="r", licence=given)
    assert header in read_text("r/public/README.md")
