"""A review says truly what went, what stayed behind, and where each finding stands."""

import json
from pathlib import Path

import pytest

from tamperlab import InputError, Text, compare_designs, review_designs
from tamperlab.review.formats import to_annotations, to_markdown
from tests.review.test_material import KEY, git, reviewed, write
from tests.support.reviewers import prefers, suspicion
from tests.support.scripted import scripted

PAPER = r"\documentclass{article}\begin{document}We claim. \input{part} \input{private}\end{document}"
FOLDER = {"p/main.tex": PAPER, "p/part.tex": "Shared.", "p/private.tex": "UNSEEN", "p/.gitignore": "private*"}


@pytest.fixture
def branch():
    write({"src/c.py": "lr = 1\ndedupe(train, test)\n", "src/gone.py": "check(split)\n"})
    write({"src/a.yaml": "password: hunter2\n", "src/same.csv": "a,b", "src/rows.csv": "a,b"})
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Start")
    return {"material": "src", "diff": "main"}


@pytest.mark.parametrize("design", ["p", "p/main.tex"])
@pytest.mark.parametrize("command", [r"\input{private}", r"\lstinputlisting{private.tex}"])
def test_an_ignored_include_stays_behind_and_the_others_are_listed(design, command):
    write(FOLDER | {"p/main.tex": PAPER.replace(r"\input{private}", command)})
    _, review, sent = reviewed(design)
    assert "Shared." in sent and "UNSEEN" not in sent
    assert review.read == ["p/main.tex", "p/part.tex"] and "private.tex is left out" in review.warnings[0]


def test_an_ignored_draft_that_is_named_keeps_its_includes():
    write(FOLDER | {"p/.gitignore": "*"})
    assert "UNSEEN" in reviewed("p/main.tex")[2]


def test_the_rest_of_a_papers_folder_is_named():
    write(FOLDER | {"p/notes.md": "Notes."})
    unread = {one.file: one.reason for one in reviewed("p")[1].not_read}
    assert unread["p/notes.md"] == "not part of the paper" and "p/part.tex" not in unread


def test_small_records_in_a_folder_of_data_stay_behind():
    kept = ["data/split.py", "data/sets.yaml", "configs/data/a.json", "a.json"]
    write({f"src/{name}": "1" for name in [*kept, "data/a.json", "raw_data/x/1.txt"]})
    assert set(reviewed(material="src")[1].read[1:]) == {f"src/{name}" for name in kept}
    assert "src/data/a.json" in reviewed(material="src/data/a.json")[1].read


def test_a_dry_run_shows_what_is_masked(run):
    write({"a.py": f"use('{KEY}')"})
    shown = run("review", "plan.md", "--with", "a.py", "-m", "files:any", "--dry-run").stdout
    assert "a.py: a credential is masked in line 1" in shown


def test_a_diff_names_the_changes_that_are_not_sent(branch):
    write({"src/big.yaml": "k: 1\n" * 30_000, "src/rows.csv": "a,c", "src/a.yaml": "password: hunter3\n"})
    data, masked = reviewed(**branch)[1].warnings
    assert "(data): src/big.yaml, src/rows.csv." in data and "credential differs): src/a.yaml" in masked


@pytest.mark.parametrize(
    ("file", "quote", "line"), [("c.py", "-dedupe(train, test)", 2), ("src/gone.py", "check(split)", 1)]
)
def test_a_finding_on_a_removed_line_keeps_its_file_and_can_be_accepted(branch, file, quote, line):
    write({"src/c.py": "lr = 1\n"})
    Path("src/gone.py").unlink()
    options = branch | {"findings": [suspicion(file=file, quote=quote)]}
    result, review, _ = reviewed(**options)
    note = to_annotations(result).splitlines()[-1]
    assert note.startswith(f"::error file=src/{Path(file).name},title") and f"removed line {line}" in note
    accepted = reviewed(**options, accepted="ok.json", accept=[review.findings[0].id], reason="A pilot.")
    assert accepted[0].outcome("blocking") == "passed"


def test_an_added_line_that_is_called_old_gets_a_warning(branch):
    write({"src/c.py": "fit(test)\n"})
    result, review, _ = reviewed(findings=[suspicion(quote="fit(test)", origin="old")], **branch)
    assert "this change touched src/c.py:1" in review.warnings[-1]
    assert "1 blocking flaw, from before" in to_markdown(result)


def test_annotations_give_cells_repeats_and_doubts():
    cells = [{"cell_type": "code", "source": "max(test)"}]
    write({"src/a.py": "fit(x)\nrefit(x)\nfit(x)\n", "src/n.ipynb": json.dumps({"cells": cells})})
    findings = [suspicion(file="src/a.py", quote=quote) for quote in ("fit(x)", "max(test)", "no such line")]
    twice, cell, wrong = to_annotations(reviewed(findings=findings, material="src")[0]).splitlines()[-3:]
    assert "src/a.py:1 (also at line 3)" in twice and "cell 1: max(test)" in cell
    assert "file=src/a.py" in wrong and "with care" in wrong


def test_the_given_claim_is_the_one_shown():
    assert reviewed(claim="It is faster.")[1].claim == "It is faster."


def test_an_unreadable_reply_has_a_next_step():
    with scripted(lambda _: "Looks fine.") as model:
        assert "try another" in to_markdown(review_designs("plan.md", models=model))


def test_compare_shows_indentation_and_never_calls_masked_values_identical():
    first, second = (Text(f"password: hunter{n}", f"{n}.yaml") for n in (2, 3))
    assert "masked" in compare_designs(first, second, models=[]).reason
    loop = "for x in y:\n    a()\n    b()\nc()\nd()\ne()\n"
    with scripted(prefers("b()")) as model:
        [found] = compare_designs(Text(loop), Text(loop.replace("    b", "b")), models=model).differences
    assert (found.first.quote, found.second.quote) == ("    b()", "b()")


def test_mistakes_in_python_are_input_errors():
    with pytest.raises(InputError, match="Text"):
        reviewed("We claim. " * 60)
    with pytest.raises(InputError, match="as context"):
        reviewed(material=[Text("fit(test)")])
    with pytest.raises(InputError, match="no severity"):
        reviewed()[0].outcome("Blocking")
