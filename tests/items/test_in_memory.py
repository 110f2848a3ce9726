import copy
import math
import re
from pathlib import Path

import numpy as np
import pytest

import tamperlab
from tamperlab.tables import write_jsonl
from tests.support.item_sets import fair_items
from tests.support.judges import judged, make_items, saved


def test_items_and_dicts_load_as_their_file_does():
    items = tamperlab.load_items("starter")
    records = [item.model_dump() for item in items]
    assert tamperlab.load_items(items) == tamperlab.load_items(iter(records)) == items
    assert tamperlab.load_items([items[0], *records[1:]]) == items


def test_a_data_frames_records_load_and_are_left_unchanged():
    records = [{"id": np.int64(7), "context": "C", "good": "O", "bad": "T", "provenance": math.nan}]
    before = copy.deepcopy(records)
    (item,) = tamperlab.load_items(records, {"original": "good", "tampered": "bad"})
    assert (item.id, item.paper_id, item.original, item.provenance) == ("7", "7", "O", None)
    assert records == before


@pytest.mark.parametrize("convert", [list, lambda items: [item.model_dump() for item in items]])
def test_every_function_that_takes_items_takes_a_list(convert):
    items = fair_items(6)
    given, judge = convert(items), "baseline:oracle"
    write_jsonl("j.jsonl", judged("j", items, "R" * 12))
    assert tamperlab.evaluate(given, models=judge).judges[0].items == 12
    assert (
        tamperlab.evaluate(given, models=judge).judges
        == tamperlab.evaluate(saved(items), models=judge).judges
    )
    assert tamperlab.score("j.jsonl", items=given).judges[0].items == 12
    assert tamperlab.write_report("j.jsonl", items=given, out="r.html").items == 12
    assert tamperlab.check_items(given).items == tamperlab.check_items([given[:5], given[5:]]).items == 12
    assert tamperlab.audit_items(given).items == 12
    assert tamperlab.filter_items(given, models=judge).items == 12
    tamperlab.release_items(given, out="release")
    assert len(tamperlab.load_items("release/public") + tamperlab.load_items("release/private")) == 12
    assert sum(tamperlab.sample_for_validation(given, out="sample", size=4).validators.values()) >= 4


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([], "holds no items"),
        (5, "of type int"),
        (make_items(1)[0], "of type Item"),
        ([*make_items(1), None], "items[1] is of type NoneType"),
        (make_items(1) * 2, "items[1]: the id 'i0' is already used"),
        ([*make_items(1), {"id": "x", "context": "C", "original": "O"}], "items[1]: tampered is missing"),
        ([make_items(1)[0].model_dump() | {"x": object()}], "cannot be stored as JSON"),
    ],
)
def test_bad_items_are_refused_with_the_cause(given, cause):
    with pytest.raises(tamperlab.InputError, match=re.escape(cause)):
        tamperlab.evaluate(given, models="baseline:first", out="run")
    assert not Path("run").exists()
