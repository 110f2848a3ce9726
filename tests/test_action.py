"""The action's script steps, run as GitHub runs them, against a provider on the loopback."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.reviewers import FIXED, PLAN, suspicion
from tests.support.server import MODELS, serving

ROOT = Path(__file__).parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"] if "run" in step}


def run_step(name, env, **inputs):
    values = {key: one.get("default") for key, one in ACTION["inputs"].items()} | inputs
    own = {key: values[re.search(r"([\w-]+) }}", text)[1]] for key, text in STEPS[name]["env"].items()}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]]
    return subprocess.run(command, env=os.environ | env | own, capture_output=True, text=True)


def git(line):
    subprocess.run(
        ["git", "-c", "user.name=a", "-c", "user.email=a@b.c", *line.split()], check=True, capture_output=True
    )


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    path.chmod(0o755)
    return str(path)


def test_no_input_is_pasted_into_a_script():
    assert [name for name, step in STEPS.items() if "${{" in step["run"]] == []


def test_the_action_installs_itself_apart_from_the_repository(tmp_path):
    python, _ = (program(tmp_path / name, 'echo "$@"') for name in ("python", "tamperlab/bin/pip"))
    done = run_step(
        "install", {"RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(ROOT)}, **{"python-path": python}
    )
    assert done.stdout.splitlines() == [f"-I -m venv {tmp_path}/tamperlab", f"install --quiet {ROOT}"]


def test_a_pull_request_pays_once_and_only_for_the_plan_that_it_changes(tmp_path_factory):
    temp = tmp_path_factory.mktemp("runner")
    program(temp / "tamperlab/bin/tamperlab", f'exec "{sys.executable}" -m tamperlab "$@"')
    for name, text in {
        "a plan.md": FIXED,
        "other.md": FIXED,
        "train.py": "x = 1",
        "tamperlab.toml": "?",
    }.items():
        Path(name).write_text(text, encoding="utf-8")
    for line in ("init", "add .", "commit -m Start", "update-ref refs/remotes/origin/main HEAD"):
        git(line)
    Path("a plan.md").write_text(PLAN, encoding="utf-8")
    git("commit -am Change")
    env = {"RUNNER_TEMP": str(temp), "GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": str(temp / "summary")}
    inputs = {"designs": "*.md\n", "material": "train.py", "model": MODELS["anthropic"]}
    with serving(lambda _: json.dumps({"claim": "It helps.", "findings": [suspicion()]})) as provider:
        first = run_step("review", env | provider.env, **inputs)
        again = run_step("review", env | provider.env, **inputs, **{"fail-on": ""})
    assert (first.returncode, again.returncode, len(provider.calls)) == (3, 0, 1), first.stderr
    assert "::error file=a plan.md,line=4" in first.stdout and "::notice file=other.md" in first.stdout
    assert "new in this change" in (temp / "summary").read_text(encoding="utf-8")
