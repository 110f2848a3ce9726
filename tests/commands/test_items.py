import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.commands.items import check_items
from tamperlab.errors import InputError
from tamperlab.items.loading import load_items
from tamperlab.tables import write_jsonl, write_text

ROW = {"id": "i", "paper_id": "p", "context": "Why?", "x": "Tune both arms well", "y": "Tune one arms well"}
MAP = ["--map", "original=x", "--map", "tampered=y"]


def run(*arguments):
    return CliRunner().invoke(app, ["items", *arguments])


def test_the_summary_shows_the_mapping_and_one_diff():
    write_jsonl("set.jsonl", [ROW])
    shown = run("set.jsonl", *MAP).stdout
    for line in ("original=x, tampered=y", "original  Tune [-both-] arms", "tampered  Tune {+one+} arms"):
        assert line in shown
    summary = json.loads(run("set.jsonl", *MAP, "--json").stdout)
    assert (summary["items"], summary["median_words"], summary["median_share_changed"]) == (1, 4, 0.25)


def test_edits_give_away_a_swapped_mapping():
    write_jsonl("set.jsonl", [ROW | {"edits": [{"find": "both", "replace": "one"}]}])
    assert check_items("set.jsonl", mapping={"original": "x", "tampered": "y"}).stale_edits == []
    assert check_items("set.jsonl", mapping={"original": "y", "tampered": "x"}).stale_edits == ["i"]


def test_an_item_s_text_is_never_read_as_terminal_codes_or_markup():
    write_jsonl("set.jsonl", [ROW | {"id": "\x1b[2J", "y": "[/bold] \x1b[31m", "category": "\x1b[H"}])
    shown = run("set.jsonl", *MAP).stdout
    assert "\x1b" not in shown
    assert "[/bold]" in shown


@pytest.mark.parametrize(
    "arguments",
    [[], ["--map", "original"], [*MAP, "--out", "a.doc"], [*MAP, "--show", "j"], [*MAP, "--out", "."]],
)
def test_bad_input_exits_2_with_a_message(arguments):
    write_jsonl("set.jsonl", [ROW])
    result = run("set.jsonl", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: ")


def test_converting_again_is_fine_but_another_file_is_replaced_only_by_force():
    for _ in range(2):
        check_items("starter", out="set.csv")
    write_text("set.csv", "my work")
    with pytest.raises(InputError, match="--force"):
        check_items("starter", out="set.csv")
    assert Path("set.csv").read_text("utf-8") == "my work"
    check_items("starter", out="set.csv", force=True)
    assert load_items("set.csv") == load_items("starter")
