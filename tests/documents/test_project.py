import json
import os
import random
import subprocess
import tarfile
from pathlib import Path

import pytest

from tamperlab.documents import project as projects
from tamperlab.documents.changes import Hunk, changes_since
from tamperlab.documents.project import list_project
from tamperlab.documents.project_map import project_map
from tamperlab.errors import InputError

KEY = "hf_" + "aB3xQ9zK" * 5


def write(files, top="p"):
    for name, text in files.items():
        Path(top, name).parent.mkdir(parents=True, exist_ok=True)
        Path(top, name).write_text(text, encoding="utf-8")


def git(*arguments):
    command = ["git", "-C", "p", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def commit(files):
    write(files)
    git("init", "-q", "-b", "main")
    git("add", "-Af")
    git("commit", "-qm", "Work")


def sent(*paths):
    return [file.name for file in list_project(paths).files]


def test_each_file_that_stays_behind_has_its_reason():
    reasons = {
        **dict.fromkeys([".env", ".env.local", "prod.env", "secrets.yaml", ".netrc"], "may hold credentials"),
        **dict.fromkeys(["id_rsa", "a.pem", "deploy"], "private key"),
        **dict.fromkeys(["uv.lock", "package-lock.json"], "lock file"),
        **dict.fromkeys(["a.csv", "big.json"], "data"),
        **dict.fromkeys(["a.png", "blob"], "binary"),
    }
    write(dict.fromkeys([*reasons, "env.py", "tokenizer.py", "v/pyvenv.cfg", "../other/a.py"], "x"))
    write({"blob": "a\0b", "big.json": "1" * 200_000, "deploy": "-----BEGIN " + "PRIVATE KEY-----\n"})
    for link, target in {"out": "../other", "out.py": "../other/a.py", "in.py": ".env"}.items():
        Path("p", link).symlink_to(target)
    os.mkfifo("p/pipe")
    reasons |= dict.fromkeys(["out", "out.py"], "a link that leaves the folder")
    reasons |= {"v/": "installed packages", "pipe": "not an ordinary file"}
    assert dict(list_project(["p"]).skipped) == reasons | {
        "in.py": "a link to something that is listed itself"
    }
    assert sent("p") == ["env.py", "tokenizer.py"]
    assert sent(*Path("p").iterdir()) == ["a.csv", "big.json", "env.py", "tokenizer.py"]


def test_the_rules_of_parents_hold_without_a_repository():
    write({".gitignore": "*.tmp\nprivate/\n", "a/.gitignore": "!keep.tmp"})
    write(dict.fromkeys(["a/x.tmp", "a/keep.tmp", "a/private/b.py"], "x"))
    assert sent("p/a") == [".gitignore", "keep.tmp"]
    assert sent("p/a/private") == sent("p/a/private/b.py") == []


def test_ignore_rules_agree_with_git():
    rng = random.Random(0)
    folders = ["", "a/", "a/b/", "b/", "b/a/c/"]
    commit({folder + name: "x" for folder in folders for name in ("x.py", "y.md", ".z", "c d", "#e")})
    git("rm", "-rq", "--cached", ".")
    rules = "* *.py a a/ /a /b/ b/* a/** **/b a/**/x.py */ ?.md [xy].* [!x].*"
    rules += " .z c\\ \\#e #e **/a/* /*.md ** b/**/"
    for _ in range(60):
        for name in (".gitignore", "a/.gitignore", ".git/info/exclude"):
            lines = [rng.choice(["", "!"]) + rule for rule in rng.sample(rules.split(), 3)]
            write({name: rng.choice(["\n", "\r\n", "  \n"]).join(lines)})
        assert sent("p") == sorted(git("ls-files", "-oz", "--exclude-standard").split("\0")[:-1])


def test_text_is_masked_and_an_unreadable_file_is_named():
    cell = {"cell_type": "code", "source": f"login('{KEY}')", "outputs": [{"text": "x " * 70 + KEY}]}
    write({"a.py": f"\nuse('{KEY}')", "b.ipynb": json.dumps({"cells": [cell, cell]}), "c.ipynb": "{"})
    documents, unread = list_project(["p"]).read()
    assert not any("hf_" in document.text for document in documents.values())
    assert documents["a.py"].gaps == ["a credential is masked in line 2"]
    assert documents["b.ipynb"].place(documents["b.ipynb"].text.index("# %% cell 2")) == 2
    assert [one.name for one in unread] == ["c.ipynb"]


def test_the_map_shortens_outlines_before_it_refuses():
    write({"a.py": "class A:\n    def fit(self): ...", "c/b.yaml": "lr: 1"})
    project = list_project(["p"])
    assert project_map(project) == "a.py (31 characters) A, fit\nc/b.yaml (5 characters) lr"
    assert project_map(project, 45) == "a.py (31 characters)\nc/b.yaml (5 characters)"
    with pytest.raises(InputError, match="c/ holds 1"):
        project_map(project, 20)


def test_limits_and_wrong_paths_are_refused(monkeypatch):
    write(dict.fromkeys("abc", "x"))
    monkeypatch.setattr(projects, "MAX_READ_FILES", 2)
    with pytest.raises(InputError, match="limit of 2 files"):
        list_project(["p"]).read()
    monkeypatch.setattr(projects, "MAX_ENTRIES", 2)
    for path, cause in [("p", "limit of 2 files and folders"), ("p/d", "no such"), ("p/..", "outside")]:
        with pytest.raises(InputError, match=cause):
            list_project([path], within=Path("p"))


def test_changes_run_from_the_merge_base_to_the_working_files():
    old = {"edit.py": "a\nb\nc\n", "old.py": "1\n2\n3\n4\n", "gone.py": f"use('{KEY}')\n", "same.py": "s\n"}
    commit(old | {".env": "A=1", "private.py": "p", ".gitignore": "private.py"})
    git("branch", "work")
    commit({"same.py": "later\n"})
    git("switch", "-q", "work")
    commit({"edit.py": "a\nB\nc\n"})
    for name in ("old.py", "gone.py", ".env", "private.py"):
        Path("p", name).unlink()
    write({"edit.py": "a\nB\nc\nd\n", "s/new.py": "1\n2\n3\n", "added.py": "n\n"})
    changes = changes_since(list_project(["p"]), "main")
    assert [(change.name, change.kind, change.hunks) for change in changes.files] == [
        ("added.py", "added", [Hunk(range(1, 2), range(0), "")]),
        ("edit.py", "changed", [Hunk(range(2, 3), range(2, 3), "b"), Hunk(range(4, 5), range(0), "")]),
        ("gone.py", "deleted", [Hunk(range(0), range(1, 2), "use('[credential removed]')")]),
        ("s/new.py", "renamed", [Hunk(range(0), range(4, 5), "4")]),
    ]
    assert [one.name for one in changes.skipped] == [".env", "private.py"]
    assert [change.name for change in changes_since(list_project(["p/s"]), "main").files] == ["new.py"]


@pytest.mark.parametrize("ref", ["missing", "--all", ""])
def test_a_wrong_ref_is_named(ref):
    commit({"a.py": "a"})
    with pytest.raises(InputError, match="names no commit"):
        changes_since(list_project(["p"]), ref)


def test_nothing_that_the_repository_names_is_run():
    commit({"a.py": "a", ".gitattributes": "* filter=f diff=f"})
    marker, script = Path("ran").absolute(), Path("p/.git/hooks/post-index-change").absolute()
    write({script: f"#!/bin/sh\ntouch '{marker}'\n", "a.py": "b"})
    script.chmod(0o755)
    for key in ("core.fsmonitor", "filter.f.clean", "filter.f.smudge", "diff.f.textconv", "diff.external"):
        git("config", key, str(script))
    assert [change.name for change in changes_since(list_project(["p"]), "HEAD").files] == ["a.py"]
    assert not marker.exists()
    git("status")
    assert marker.exists()


def test_real_projects_lose_no_code_and_no_line(shared_data):
    for archive in shared_data.glob("projects/*/code.tar.gz"):
        folder = Path(archive.parent.name)
        with tarfile.open(archive) as members:
            write({m.name: members.extractfile(m).read().decode() for m in members if m.isfile()}, folder)
        documents, _ = list_project([folder]).read()
        for path in (path for path in folder.rglob("*.py") if path.stat().st_size):
            assert documents[path.relative_to(folder).as_posix()].text == path.read_text(encoding="utf-8")
