"""Writes `pins/` and `stored/`. They describe commit 57a3e3f, so only its code may write them.

From the root of this checkout: `PATH/TO/57a3e3f/.venv/bin/python -m tests.released.record`.
"""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import tamperlab
from tamperlab.models.ledger import Ledger
from tests.released import surface
from tests.released.commands import HERE, finish, finish_all
from tests.released.providers import CASES, calls_to_buy

RELEASE = "57a3e3f"


def write(name, pins):
    """Two levels deep, with one line for each pin."""
    groups = [
        f" {json.dumps(group)}: {{\n"
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(pin)}" for key, pin in members.items())
        + "\n }"
        for group, members in pins.items()
    ]
    (HERE / "pins" / f"{name}.json").write_text("{\n" + ",\n".join(groups) + "\n}\n", encoding="utf-8")


def keys_looked_up(case):
    with patch.object(Ledger, "get", return_value=None) as get:
        assert calls_to_buy(case) == 2
    return sorted({call.args[0] for call in get.call_args_list})


def record():
    os.environ["TAMPERLAB_HOME"] = "home"
    ran = finish_all()
    routes = surface.label_by_page("validation", "first")
    ran["estimate"] = finish("validate estimate validation --export labels.jsonl")
    write("keys", {name: one.asked for name, one in ran.items() if one.asked})
    write("json", {name: surface.grouped(surface.json_keys(one.document)) for name, one in ran.items()})
    write("exits", {"codes": {name: one.code for name, one in ran.items()}})
    write("routes", routes)
    write("flags", surface.flags())
    write("parameters", {name: surface.parameters(name) for name in tamperlab.__all__})
    write("results", {name: surface.grouped(surface.result_fields(name)) for name in tamperlab.__all__})
    write("providers", {"keys": {case: keys_looked_up(case) for case in CASES}})
    shutil.rmtree(HERE / "stored", ignore_errors=True)
    passed_over = ("inputs", "scratch", "files", "locks", "tamperlab-requests", "runs", "*.lock", ".*")
    shutil.copytree(".", HERE / "stored", ignore=shutil.ignore_patterns(*passed_over))


if __name__ == "__main__":
    state = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    if subprocess.check_output(state, cwd=Path(tamperlab.__file__).parent, text=True).strip() != RELEASE:
        raise SystemExit(f"Run this with the Python of a clean checkout of {RELEASE}.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        record()
