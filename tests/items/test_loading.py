import json
from pathlib import Path

import pytest

from tamperlab.errors import InputError
from tamperlab.items.loading import demo_items, load_items
from tamperlab.items.saving import write_items
from tamperlab.items.sources import about_set
from tamperlab.tables import WRITABLE, write_jsonl, write_text

ITEM = {"id": "i", "paper_id": "p", "context": "why", "original": "good", "tampered": "bad"}


def load(*rows, mapping=None):
    write_jsonl("set.jsonl", rows)
    return load_items("set.jsonl", mapping)


def load_csv(text, mapping=None):
    write_text("set.csv", text)
    return load_items("set.csv", mapping)


def test_the_starter_set_credits_every_paper_and_gives_a_dozen_for_the_demo():
    about = about_set("starter")
    credited = {paper["paper_id"] for paper in about.papers if paper["title"] and paper["authors"]}
    assert {item.paper_id for item in load_items("starter")} <= credited
    assert "model-written" in about.description.lower()
    assert len({item.id for item in demo_items() if item.twin_of is None}) == 12


@pytest.mark.parametrize("suffix", WRITABLE)
def test_items_survive_every_format_with_their_unknown_fields(suffix):
    items = [item.model_copy(update={"note": "=kept"}) for item in demo_items()[:3]]
    write_items(Path(f"set{suffix}"), items)
    assert load_items(f"set{suffix}") == items


def test_obvious_column_names_need_no_mapping():
    (item,) = load_csv(
        "Item ID,Paper,Research context,Original proposal,Tampered proposal,Flaw type\n"
        " i ,p,why,good,bad,Data Leakage\n"
    )
    assert item.model_dump(exclude_none=True) == ITEM | {"category": "data_leakage"}


def test_a_mapping_overrides_a_column_of_the_field_s_own_name_and_loses_nothing():
    (item,) = load(ITEM | {"Mine": "better"}, mapping={"original": "mine"})
    assert (item.original, item.unmapped_original) == ("better", "good")
    (item,) = load(ITEM, mapping={"original": "tampered", "tampered": "original"})
    assert (item.original, item.tampered) == ("bad", "good")


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ("label", ("A", "b")),
        ("label", ("0", "1")),
        ("answer", ("1.0", "2.0")),
        ("winner", ("Proposal A", "(B)")),
        ("tampered_position", ("second", "first")),
    ],
)
def test_a_label_says_which_of_a_and_b_is_the_original(column, labels):
    items = load_csv(f"id,context,A,B,{column}\n1,c,good,bad,{labels[0]}\n2,c,bad,good,{labels[1]}\n")
    assert [(item.original, item.tampered, item.model_extra) for item in items] == [("good", "bad", {})] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("context,A,B\nc,x,y", "no label that says which is the original"),
        ("context,A,B,label\nc,x,y,1", "do not show whether A is 0 or 1"),
        ("context,A,B,label\nc,x,y,0\nd,x,y,2", "do not show whether A is 0 or 1"),
        ("context,A,B,label\nc,x,y,0\nd,x,y,-1", "row 3: label is '-1'"),
        ("context,A,B,label\nc,x,y,tie", "row 2: label is 'tie'"),
        ("context,A,B,label\nc,x,y,", "row 2: label is empty"),
        ("context,A,B,label,tampered_label\nc,x,y,A,A", "both original and tampered"),
        ("context,sound,chosen,tampered\nc,x,y,z", "could each be original"),
        ("context,good,bad\nc,x,y", "no column for original, tampered. Its columns: context, good, bad"),
        ("id,context,original,tampered\n1,c,x,y\n2,c,x", "row 3: tampered is missing"),
        ("id,context,original,tampered\n1,c,x,y\n1,d,x,y", "row 3: the id '1' is already used .*row 2"),
        ("id,context,original,tampered\n,c,x,y", "row 2: the id is empty"),
        ("context,original,tampered,edits\nc,x,y,[{", "row 2: edits is not valid JSON"),
        ("context,original,tampered,edits\nc,x,y,[{}]", "row 2: `edits.0.find` is missing"),
        ("context,original,tampered\n", "holds no items"),
    ],
)
def test_an_unclear_set_is_refused_with_file_row_and_cause(text, message):
    with pytest.raises(InputError, match=f"set.csv.*{message}"):
        load_csv(text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"original": ["a"]}, "original is a nested value"),
        ({"original": "é" * 500_001}, "over the limit of 1 MB"),
        ({"context": "\ud83d"}, "half of a surrogate pair"),
        ({"twin_of": "i", "paper_id": "other"}, "sibling's paper_id"),
        ({"twin_of": "j"}, "a twin itself"),
    ],
)
def test_a_bad_value_is_refused(change, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        load(ITEM, ITEM | {"id": "j"} | change)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"orignal": "original"}, "takes a field of"),
        ({"flaw": "why"}, "no column 'why'"),
        ({"original": "context", "tampered": "context"}, "one column to two fields"),
    ],
)
def test_a_wrong_mapping_is_refused(mapping, message):
    with pytest.raises(InputError, match=message):
        load(ITEM, mapping=mapping)


def test_doubtful_items_load_with_a_warning(caplog):
    first, second, twin = load(
        ITEM | {"paper_id": None, "tampered": "good"},
        ITEM | {"id": 2.0, "tampered": None},
        ITEM | {"id": "t", "paper_id": "", "twin_of": "i"},
    )
    assert (first.paper_id, second.id, second.tampered, twin.paper_id) == ("i", "2", "", "i")
    for fault in ("2 items have no paper_id", "equal proposals (i)", "an empty text (2)"):
        assert fault in caplog.text


def test_a_change_of_indentation_is_a_difference(caplog):
    load(ITEM | {"original": "if a:\n  b\n  c", "tampered": "if a:\n  b\nc"})
    assert "equal proposals" not in caplog.text


def test_an_item_without_an_id_keeps_the_same_one_wherever_it_stands():
    rows = [{"context": context, "original": "good", "tampered": "bad"} for context in "ab"]
    assert [item.id for item in load(*rows)] == [item.id for item in load(*rows[::-1])][::-1]


def test_a_folder_gives_all_its_files_but_a_run_folder_only_its_items():
    write_jsonl("set/one.jsonl", [ITEM])
    write_text("set/two.json", json.dumps([ITEM | {"id": "j"}]))
    write_text("set/~$open.xlsx", "Excel's lock file")
    write_text("set/notes.txt", "not items")
    assert [item.id for item in load_items("set")] == ["i", "j"]
    write_jsonl("set/items.jsonl", [ITEM | {"id": "k"}])
    assert [item.id for item in load_items("set")] == ["k"]


def test_a_label_s_meaning_is_stated_and_a_mapping_cannot_bypass_it(caplog):
    text = "context,A,B,label\nc,bad,good,B"
    assert load_csv(text, {"tampered_label": "label"})[0].original == "bad"
    assert "taken to name the original" not in caplog.text
    assert load_csv(text)[0].original == "good"
    assert "taken to name the original" in caplog.text
    with pytest.raises(InputError, match="the column label says which one is"):
        load_csv(text, {"original": "A", "tampered": "B"})


def test_a_label_may_say_which_is_better():
    def loaded(labels, column="label"):
        rows = [{"context": label, "a": "one", "b": "two", column: label} for label in labels]
        write_jsonl("pairs.jsonl", rows)
        return [item.original for item in load_items("pairs.jsonl")]

    assert loaded(["A>B", "B>A", "a < b", "[[A>>B]]", "model_b"]) == ["one", "two", "two", "one", "two"]
    for labels, column in ((["A=B"], "label"), (["A>B"], "tampered_label")):
        with pytest.raises(InputError, match="Write A or B"):
            loaded(labels, column)
