import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from tamperlab.validation.labels import stored_labels
from tamperlab.validation.sample import Sample, load_sample
from tamperlab.validation.server import review_app
from tests.validation.samples import make_items, make_sample, visitor

VALID = {"label": "valid"}


@pytest.fixture
def sample():
    return make_sample(make_items(4), overlap=1)


def test_before_the_pick_no_reply_depends_on_the_answer(sample, monkeypatch):
    def replies():
        client = visitor(sample)
        found = [client.get(path) for path in ("", "progress", "cases/1", "cases/4", "page.js")]
        found += [client.post("cases/1/label", json=VALID), client.post("cases/1/pick", json={"pick": "?"})]
        return [(reply.status_code, dict(reply.headers), reply.text) for reply in found]

    def opposite(self, validator, number, real=Sample.case):
        case = real(self, validator, number)
        swap = {
            "original": case.item.tampered,
            "tampered": case.item.original,
            "flaw": "Other",
            "category": None,
        }
        return case._replace(
            item=case.item.model_copy(update=swap), tampered="B" if case.tampered == "A" else "A"
        )

    before = replies()
    monkeypatch.setattr(Sample, "case", opposite)
    assert replies() == before
    assert [status for status, _, _ in before] == [200] * 5 + [409, 400]
    assert "hidden" not in "".join(text for _, _, text in before[1:4])


def test_the_pick_reveals_that_item_alone_and_is_final(sample):
    client = visitor(sample)
    shown = client.post("cases/1/pick", json={"pick": "A"}).json()
    assert shown["tampered"] == sample.case(sample.plan.validators[0], 1).tampered
    assert client.post("cases/1/pick", json={"pick": "B"}).json()["pick"] == "A"
    assert set(client.get("cases/2").json()) == {"number", "context", "rows", "html"}


@pytest.mark.parametrize("prefix", ["", "/v", "/v/" + "0" * 32, "/v/validator-1", "/v/é"])
def test_without_a_valid_link_nothing_is_read_or_written(sample, prefix):
    client, before = TestClient(review_app(sample)), (sample.folder / "labels.sqlite").read_bytes()
    replies = [
        client.get(prefix + path) for path in ("/", "/progress", "/cases/1", "/page.js", "/items.jsonl")
    ]
    replies += [
        client.post(f"{prefix}/cases/1/{step}", json=VALID | {"pick": "A"}) for step in ("pick", "label")
    ]
    assert {reply.status_code for reply in replies} == {404}
    assert len({reply.text for reply in replies}) == 1
    assert (sample.folder / "labels.sqlite").read_bytes() == before


def test_one_validator_sees_nothing_of_anothers_work(sample):
    first, second = visitor(sample), visitor(sample, "validator-2")
    paths = ["progress", *(f"cases/{n}" for n in range(1, 5))]
    second.post("cases/1/pick", json={"pick": "A"})
    before = [second.get(path).text for path in paths]
    for n in range(1, 5):
        first.post(f"cases/{n}/pick", json={"pick": "B"})
        first.post(f"cases/{n}/label", json=VALID | {"validator": "validator-2"})
    assert [second.get(path).text for path in paths] == before
    assert [label.validator for label in stored_labels(sample)] == ["validator-1"] * 4


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("cases/1/label", {"label": "invalid"}, 400),
        ("cases/1/label", {"label": "unsure", "reason": "other"}, 400),
        ("cases/1/label", [], 400),
        ("cases/1/label", VALID | {"note": "x" * 200_000}, 413),
        ("cases/0/label", VALID, 404),
        ("cases/5/label", VALID, 404),
    ],
)
def test_a_faulty_verdict_is_refused(sample, path, body, status):
    client = visitor(sample)
    client.post("cases/1/pick", json={"pick": "A"})
    assert client.post(path, json=body).status_code == status
    assert stored_labels(sample) == []


def test_a_stale_verdict_is_refused_and_a_repeated_one_is_not(sample):
    client, newer = visitor(sample), {"label": "unsure", "reason": "other", "note": "newer"}
    client.post("cases/1/pick", json={"pick": "A"})
    bodies = [newer | {"replaces": None}] * 2 + [VALID | {"replaces": None}, VALID | {"replaces": VALID}]
    assert [client.post("cases/1/label", json=body).status_code for body in bodies] == [200, 200, 409, 409]
    assert [label.note for label in stored_labels(sample)] == ["newer"]
    assert client.post("cases/1/label", json=VALID | {"replaces": newer}).json()["cases"][0] == "valid"


@pytest.mark.parametrize(("opened", "blind"), [([1], True), ([2, 1], False), ([1, 2, 1], False)])
def test_a_pick_is_blind_only_if_no_other_item_of_its_paper_was_opened_before(opened, blind):
    sample = make_sample(make_items(2, paper_id="one"), validators=["v"])
    client = visitor(sample, "v")
    for number in opened:
        client.get(f"cases/{number}")
    client.post("cases/1/pick", json={"pick": "A"})
    client.get("cases/2")
    client.post("cases/1/label", json=VALID)
    assert [label.blind for label in stored_labels(sample)] == [blind]


def test_a_released_store_is_read_unchanged_and_upgraded_by_the_first_visit():
    shutil.copytree(Path(__file__).parents[1] / "released/stored/validation", "old")
    sample, file = load_sample("old"), Path("old/labels.sqlite")
    released, labels = file.read_bytes(), stored_labels(sample)
    assert labels
    assert file.read_bytes() == released
    assert visitor(sample, "first").get("cases/1").json()["answer"]["note"] == "α is too large."
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
    assert stored_labels(sample) == labels
