import hashlib
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.commands.release import release_items
from tamperlab.errors import InputError
from tamperlab.items.loading import load_items
from tamperlab.items.provenance import is_easy
from tamperlab.release.splitting import FIELDS
from tamperlab.tables import read_rows, write_json, write_text
from tests.support.item_sets import fair_items, saved, twin


def papers(folder):
    return {item.paper_id for item in load_items(folder)}


def files(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_the_split_is_by_paper_and_loses_no_item():
    items = fair_items(20)
    items.append(twin(items[0]))
    result = CliRunner().invoke(app, ["release", saved(items), "--out", "r", "--public-share", "0.25"])
    assert result.exit_code == 0
    assert (len(papers("r/public")), len(papers("r/private"))) == (5, 15)
    assert {(i.id, i.content_hash) for i in load_items("r")} == {(i.id, i.content_hash) for i in items}
    public = b"".join(files("r/public").values()).decode()
    assert not any(f'"{paper}"' in public or f"| {paper} |" in public for paper in papers("r/private"))


def test_the_same_set_and_seed_give_the_same_bytes_in_any_order():
    items = fair_items(20)
    release_items(saved(items), out="a")
    release_items(saved(items[::-1]), out="b")
    release_items("set.jsonl", out="b")
    release_items("set.jsonl", out="c", seed=1)
    assert files("a") == files("b")
    assert papers("a/public") != papers("c/public")


def test_every_row_and_card_carries_a_canary_of_the_set_s_own_and_checksums_hold():
    canary = release_items(saved(fair_items(4)), out="a").canary
    assert canary != release_items(saved(fair_items(4, seed=1)), out="b").canary
    for side in ("a/public", "a/private"):
        content = files(side)
        assert {item.canary for item in load_items(side)} == {canary}
        assert canary in content["README.md"].decode()
        sums = content.pop("SHA256SUMS").decode().splitlines()
        assert sums == [f"{hashlib.sha256(content[name]).hexdigest()}  {name}" for name in sorted(content)]


def test_only_listed_fields_go_out():
    item = fair_items(1)[0].model_copy(update={"quotes": "SECRET"})
    item.provenance = {
        "title": "A | <b>title</b>",
        "origin": {"quote": "SECRET"},
        "gates": [{"reasons": ["SECRET"]}],
        "filter": {"panel": ["local:/SECRET/ckpt", "local:org/name"], "easy": True, "replies": "SECRET"},
    }
    assert release_items(saved([item]), out="r", public_share=1).withheld_fields == ["quotes"]
    assert b"SECRET" not in b"".join(files("r").values())
    assert tuple(read_rows("r/public/data/test.jsonl")[0].values) == FIELDS
    assert load_items("r")[0].provenance["filter"] == {
        "panel": ["local:ckpt", "local:org/name"],
        "easy": True,
    }
    assert rb"A \| \<b\>title\</b\>" in files("r")["public/README.md"]


def test_easy_items_go_out_marked_unless_dropped_and_a_twin_keeps_its_sibling():
    items = fair_items(3, each=1)
    items.append(twin(items[0]))
    for item in items[:2]:
        item.provenance = {"filter": {"easy": True}}
    release_items(saved(items), out="all")
    release_items("set.jsonl", out="hard", drop_easy=True)
    assert sum(map(is_easy, load_items("all"))) == 2
    assert {item.id for item in load_items("hard")} == {"p0-0", "p0-0-twin", "p2-0"}


@pytest.mark.parametrize("seed", range(6))
def test_a_copy_under_another_paper_id_stays_on_its_original_s_side(seed):
    items = fair_items(2)
    items.append(items[0].model_copy(update={"id": "copy", "paper_id": "again"}))
    release_items(saved(items), out="r", seed=seed)
    assert papers("r/public") in ({"p0", "again"}, {"p1"})


def test_a_later_release_keeps_the_earlier_sides_and_canary():
    items = fair_items(30)
    first = release_items(saved(items[:20]), out="v1", licence="mit")
    second = release_items(saved(items), out="v2", previous="v1", seed=5)
    assert papers("v1/public") < papers("v2/public")
    assert papers("v1/private") < papers("v2/private")
    assert (second.canary, second.public.papers) == (first.canary, 15)
    write_json("v1/release.json", json.loads(files("v1")["release.json"]) | {"format": 2})
    with pytest.raises(InputError, match="format version 2"):
        release_items("set.jsonl", out="v3", previous="v1")


def test_a_folder_that_holds_something_else_is_left_alone():
    write_text("r/notes.md", "my work")
    with pytest.raises(InputError, match="is not this release"):
        release_items("starter", out="r")
    assert files(".") == {"r/notes.md": b"my work"}


@pytest.mark.parametrize(
    ("count", "share", "message"), [(1, 0.5, "needs two papers"), (4, 20, "from 0 to 1")]
)
def test_a_split_that_cannot_be_made_is_refused(count, share, message):
    with pytest.raises(InputError, match=message):
        release_items(saved(fair_items(count)), out="r", public_share=share)
