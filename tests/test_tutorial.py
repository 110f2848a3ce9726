"""A `console` block of the tutorial holds a command that needs no key, and lines of its output."""

import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from tamperlab import load_items, score
from tamperlab.cli import app
from tests.support.scripted import scripted

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def flat(text):
    return " ".join(re.sub("─+", "─", text).split())


def test_the_commands_run_and_print_what_is_quoted(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    Path("examples").symlink_to(ROOT / "examples")
    blocks = re.findall(r"```console\n\$ tamperlab (.*?)\n(.*?)```", page("docs/tutorial.md"), re.DOTALL)
    assert len(blocks) == page("docs/tutorial.md").count("```console") > 0
    for command, quoted in blocks:
        result = CliRunner().invoke(app, shlex.split(command))
        assert result.exit_code == 0, result.output
        for part in quoted.split("…"):
            assert flat(part) in flat(result.output), command


def test_the_readme_quotes_a_real_item():
    item = next(item for item in load_items("starter") if item.id == "snappy-1t")
    (edit,) = item.edits
    readme = flat(page("README.md").replace("\n>", "\n").replace("**", ""))
    assert f"Original: {edit.find}" in readme
    assert f"Tampered: {edit.replace}" in readme


def test_the_studies_of_the_paper_can_share_one_run_folder():
    flags = re.findall(r"\| `eval ?(.*?)` \|", page("docs/tutorial.md"))
    assert len(flags) == 4
    with scripted(lambda request: "SCORE: 50\nANSWER: A") as model:
        for given in flags:
            command = ["eval", "starter", "--limit", "2", "-m", model, "--out", "RUN", *given.split()]
            result = CliRunner().invoke(app, command)
            assert result.exit_code == 0, result.output
    rows = score("RUN").judges
    assert {row.hint for row in rows} == {"none", "flawed", "category"}
    assert {row.protocol for row in rows} == {"pairwise", "pointwise"}
