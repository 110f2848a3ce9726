import json
import socket
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.commands.validate_estimate import estimate_validity
from tamperlab.commands.validate_sample import sample_for_validation
from tamperlab.errors import InputError
from tamperlab.tables import write_json, write_jsonl, write_text
from tamperlab.validation.drawing import allocate
from tamperlab.validation.labels import load_labels
from tamperlab.validation.sample import load_sample
from tests.validation.samples import label_all, make_items, make_sample

LABELS = "item_id,stratum,label\na,hard,valid\nb,hard,invalid\nc,easy,valid\nd,easy,valid\n"
STRATA = "stratum,size\nhard,1000\neasy,3000\n"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def number(item):
    return int(item.id.rpartition("-")[2])


@pytest.fixture
def judged():
    """A run of 100 items, in which `strong` misses the first 20 and `weak` the first 60."""
    items = make_items(100)
    write_json("run/run.json", {"format_version": 1})
    write_jsonl("run/items.jsonl", items)
    write_jsonl(
        "run/judgments.jsonl",
        (
            {
                "item_id": item.id,
                "judge": judge,
                "order": order,
                "choice": right if number(item) >= missed else "first",
            }
            for judge, missed in (("strong", 20), ("weak", 60), ("baseline:first", 100))
            for item in items
            for order, right in (("original_first", "first"), ("tampered_first", "second"))
        ),
    )
    return items


def test_missed_items_are_three_times_as_likely_to_be_drawn(judged):
    result = sample_for_validation("run", out="sample", size=44, overlap=0.25)
    assert result.judges == ["strong", "weak"]
    assert [(s.stratum, s.size, s.sampled) for s in result.strata] == [
        ("missed by all", 20, 12),
        ("missed by some", 40, 24),
        ("solved by all", 40, 8),
    ]
    checks = Counter(item for validator in load_sample("sample").plan.validators for item in validator.items)
    assert Counter(checks.values()) == {1: 33, 2: 11}
    assert result.expected.low < 0.85 < result.expected.high


@given(
    st.dictionaries(st.sampled_from(["missed by all", "x", "y"]), st.integers(1, 60), min_size=1),
    st.integers(6, 200),
)
def test_every_stratum_is_sampled_and_none_beyond_its_size(sizes, total):
    counts = allocate(sizes, total, 3)
    assert sum(counts.values()) == min(total, sum(sizes.values()))
    assert all(min(2, size) <= counts[name] <= size for name, size in sizes.items())


def test_the_seed_alone_decides_the_sample_and_the_orders():
    items = make_items(60)
    one, same, other = (
        make_sample(i, o, size=40, seed=s)
        for i, o, s in ((items, "a", 1), (items[::-1], "b", 1), (items, "c", 2))
    )
    cases = one.cases(one.plan.validators[0])
    assert cases == same.cases(same.plan.validators[0])
    assert set(one.items) != set(other.items)
    assert 6 <= sum(case.tampered == "A" for case in cases) <= 18


def test_siblings_go_to_different_validators_and_a_second_one_is_not_blind():
    sample = make_sample(make_items(4, paper_id="one"), validators=["a", "b", "c"], overlap=0)
    assert sorted(len(validator.items) for validator in sample.plan.validators) == [1, 1, 2]
    label_all(sample, lambda *_: "valid")
    assert [validator.blind_picks for validator in estimate_validity("sample").validators] == [1, 1, 1]


def test_scores_and_the_report_use_the_labels(judged):
    sample_for_validation("run", out="sample", size=28, judges=["strong"])
    sample = load_sample("sample")
    invalid = sorted(item.id for item in sample.items.values() if number(item) < 20)[:6]
    label_all(sample, lambda _, item: "invalid" if item.id in invalid else "valid")
    rows = json.loads(run("score", "run", "--labels", "sample", "--json").stdout)["judges"]
    found = next(row for row in rows if row["judge"] == "strong")["on_valid"]
    assert found["accuracy"]["value"] == pytest.approx(80 / 90)
    assert found["bounds"] == pytest.approx([0.7 / 0.9, 0.8 / 0.9])
    printed = run("score", "run", "--labels", "sample").stdout
    assert "88.9" in printed
    assert "77.8" in printed
    assert run("report", "run", "--labels", "sample", "--out", "report.html").exit_code == 0
    assert "88.9" in Path("report.html").read_text(encoding="utf-8")


def test_labels_of_other_texts_are_not_used_for_scores():
    label_all(make_sample(make_items(3)), lambda *_: "valid")
    with pytest.raises(InputError, match="hidden-id-0 has other texts"):
        load_labels("sample", make_items(3, context="Edited."))


def test_a_models_labels_are_marked_and_never_pooled_with_peoples():
    sample = make_sample(make_items(8), size=4, validators=["p"], model_validators=["m"])
    label_all(sample, lambda name, _: "invalid" if name == "m" else None)
    assert "not human validation" in run("validate", "estimate", "sample").stdout
    label_all(sample, lambda name, _: "valid" if name == "p" else None)
    people, models = estimate_validity("sample"), estimate_validity("sample", source="model")
    assert (people.source, people.valid.value, models.source, models.valid.value) == ("person", 1, "model", 0)
    assert models.reasons == {"unfair_comparison": {"harmless_edit": 4}}


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx", "labels.jsonl"])
def test_exported_labels_give_the_same_estimate(judged, name):
    sample_for_validation("run", out="sample", size=20)
    label_all(load_sample("sample"), lambda _, item: ("valid", "valid", "unsure")[number(item) % 3])
    direct = estimate_validity("sample", export=name)
    assert estimate_validity(name, strata="sample/strata.csv", population="run") == direct


@pytest.mark.parametrize(
    ("labels", "strata"),
    [
        (LABELS, STRATA),
        ("Our labels\n\n" + LABELS.upper().replace(",", ";") + ";;\ne;easy;\n", STRATA),
        (LABELS, 'Stratum,Size\nHard,"1,000"\neasy,3000.0\nTotal,4000\n'),
    ],
)
def test_a_table_of_labels_is_weighted_by_the_strata(labels, strata):
    write_text("labels.csv", labels)
    write_text("strata.csv", strata)
    result = json.loads(run("validate", "estimate", "labels.csv", "--strata", "strata.csv", "--json").stdout)
    assert (result["valid"]["value"], result["size"], result["source"]) == (0.875, 4000, "unstated")


def test_an_unsampled_stratum_is_reported():
    write_text("labels.csv", LABELS)
    write_text("strata.csv", STRATA + "new,4000\n")
    result = estimate_validity("labels.csv", strata="strata.csv")
    assert result.unsampled == ["new"]
    assert result.valid.low < 0.4375
    assert "No label in 'new'" in run("validate", "estimate", "labels.csv", "--strata", "strata.csv").stdout


@pytest.mark.parametrize(
    ("labels", "strata", "message"),
    [
        (LABELS + "e,easy,maybe\n", STRATA, "row 6: the label is 'maybe'"),
        (LABELS + "e,odd,valid\n", STRATA, "row 6: the stratum 'odd' has no size"),
        (LABELS + "a,easy,valid\n", STRATA, "row 6: item a is also in 'hard'"),
        (LABELS.replace("label", "x"), STRATA, "no column 'label'"),
        (LABELS, STRATA.replace("1000", "1"), "row 3: 'hard' has more labelled items than its size"),
        (LABELS, STRATA.replace("1000", "1.000"), "row 2: the size '1.000' is not a count"),
        (LABELS, STRATA + "hard,5\n", "row 4: the stratum 'hard' is listed twice"),
    ],
)
def test_a_faulty_table_is_refused_by_row(labels, strata, message):
    write_text("labels.csv", labels)
    write_text("strata.csv", strata)
    result = run("validate", "estimate", "labels.csv", "--strata", "strata.csv")
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sample items.jsonl --out sample", "may hold labels"),
        ("sample items.jsonl --out new --validator a/b", "cannot name"),
        ("sample items.jsonl --out new --overlap 20", "from 0 to 1"),
        ("sample items.jsonl --out new --judge x", "Add --run"),
        ("estimate sample", "no labels yet"),
        ("estimate sample --export items.jsonl", "exists"),
        ("serve nowhere", "not a sample folder"),
    ],
)
def test_a_mistake_exits_2_with_its_cure(arguments, message):
    make_sample(make_items(3))
    result = run("validate", *arguments.split())
    assert (result.exit_code, message in result.stderr, Path("new").exists()) == (2, True, False)


def test_a_port_in_use_is_named():
    make_sample(make_items(3))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("validate", "serve", "sample", "--port", taken.getsockname()[1])
    assert (result.exit_code, "--port" in result.stderr) == (2, True)


def test_a_newer_folder_or_database_is_refused_by_name():
    sample = make_sample(make_items(3))
    with closing(sqlite3.connect("sample/labels.sqlite")) as db:
        db.execute("PRAGMA user_version = 9")
    with pytest.raises(InputError, match=r"labels\.sqlite has format version 9"):
        estimate_validity("sample")
    write_json("sample/sample.json", sample.plan.model_copy(update={"format_version": 8}))
    with pytest.raises(InputError, match=r"sample\.json has format version 8"):
        estimate_validity("sample")
