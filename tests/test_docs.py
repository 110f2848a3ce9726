import re
import runpy
import shlex
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import tamperlab
from tamperlab.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
API = (ROOT / "docs/python.md").read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", API, re.DOTALL)[1], {})
    printed = capsys.readouterr().out
    assert "baseline:oracle: 100%" in printed
    assert f"{2 * len(tamperlab.load_items('starter'))} calls, about $" in printed
    assert Path("runs/api.html").is_file()


def test_every_public_name_imports_and_is_documented():
    assert [name for name in tamperlab.__all__ if getattr(tamperlab, name) and f"`{name}`" not in API] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
    targets = [(page.parent / (path or page.name), anchor) for path, anchor in links]
    assert [(t, a) for t, a in targets if not t.exists() or (a and a not in anchors(t))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documented_commands_use_flags_that_exist(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    unknown = []
    for line in re.findall(r"^(?:\$ )?tamperlab (.*)", text, re.MULTILINE):
        command, words = get_command(app), shlex.split(line, comments=True)
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        unknown += [word for word in words if word.startswith("--") and word not in known]
    assert unknown == []


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/reference.py"))
    written = script["PAGE"].read_text(encoding="utf-8")
    assert written == script["reference"](), "Run .venv/bin/python scripts/reference.py"


def test_the_version_is_printed():
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.stdout) == (0, f"tamperlab {version('tamperlab')}\n")
