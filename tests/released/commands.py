"""One use of every command, in order and in one folder, as a user of the release would type it."""

import io
import json
import shlex
import shutil
import sys
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tamperlab.cli import main
from tests.released.answers import answer

HERE = Path(__file__).parent
_BUILD = "build inputs/study.tex -m files:writer --per-paper 1"
_EVAL = "eval inputs/items.jsonl --resamples 200"
_REVIEW = "review inputs/flawed.md -m files:judge"

COMMANDS = {
    "items": "items inputs/items.jsonl",
    "read": "read inputs/study.tex",
    "pairwise": f"{_EVAL} -m files:judge -m files:biased -m baseline:shorter --out run",
    "protocols": f"{_EVAL} --limit 1 -m files:judge --protocol pointwise --protocol changes "
    "--protocol contrast --out run-protocols",
    "hints": f"{_EVAL} --limit 1 -m files:judge --protocol pairwise --protocol changes --protocol contrast "
    "--hint flawed --hint category --out scratch/hints",
    "settings": f"{_EVAL} --limit 1 -m files:judge --effort low --effort high --repeats 2 --temperature 1 "
    "--max-tokens 500 --out scratch/settings",
    "own-prompt": f"{_EVAL} --limit 1 -m files:judge --prompt inputs/prompt.md --hint none --hint category "
    "--out scratch/own",
    "hard": f"{_EVAL} --limit 1 -m files:judge --hard-from run --out scratch/hard",
    "locate": f"{_EVAL} --limit 1 -m files:judge --protocol locate --protocol locate-challenge "
    "--protocol locate-plain --grader files:grader --out run-locate",
    "explain": "explain run -m files:grader --judge files:biased",
    "score": "score run run-protocols run-locate --resamples 200",
    "filter": "filter inputs/items.jsonl -m files:judge --out scratch/filtered.jsonl",
    "audit": "audit inputs/items.jsonl -m files:judge --limit 1 --out scratch/audit",
    "review": f"{_REVIEW} --context inputs/context.md",
    "challenge": f"{_REVIEW} --challenge",
    "schema-repair": "review inputs/flawed.md -m files:sloppy",
    "accept": f"{_REVIEW} --accepted accepted.json --accept c247f7e9 --reason 'Only a pilot.'",
    "accepted": f"{_REVIEW} --accepted accepted.json",
    "compare": "compare inputs/sound.md inputs/flawed.md -m files:judge --context inputs/context.md",
    "compare-unlike": "compare inputs/sound.md inputs/other.md -m files:judge",
    "rank": "rank inputs/sound.md inputs/flawed.md inputs/other.md -m files:judge",
    "build": f"{_BUILD} --out built",
    "twins": f"{_BUILD} --flaws 0 --twins --out scratch/twins",
    "decoys": f"{_BUILD} --decoys 1 --out scratch/decoys",
    "harden": f"{_BUILD} --panel files:judge --harden 1 --out scratch/harden",
    "checkers": f"{_BUILD} --checker files:one --checker files:two --admission-votes 3 --seed 1 "
    "--out scratch/checkers",
    "gates": "gates -m files:one --limit 1 --votes 1 --out scratch/gates",
    "release": "release inputs/items.jsonl --out release --licence MIT --name Pinned",
    "sample": "validate sample inputs/items.jsonl --out validation --run run --size 4 --validator first "
    "--validator second",
    "sheets": "validate sheets validation",
    "report": "report run --build built --out scratch/report.html",
}


class Ran(NamedTuple):
    code: int
    document: dict
    asked: dict
    """The ledger keys that were asked for, by purpose."""


def tamperlab(line):
    """The exit code and the `--json` document."""
    out, errors, code = io.StringIO(), io.StringIO(), 0
    arguments = ["tamperlab", *shlex.split(line), "--json"]
    with patch.object(sys, "argv", arguments), redirect_stdout(out), redirect_stderr(errors):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    assert out.getvalue(), f"tamperlab {line}: exit {code}: {errors.getvalue()}"
    return code, json.loads(out.getvalue())


def finish(line):
    """Run a command, and answer its request files, until it asks for nothing more."""
    asked = defaultdict(set)
    for wave in range(60):
        code, document = tamperlab(line)
        manifests = sorted(Path().glob("**/files/*/manifest.jsonl"))
        if not manifests:
            break
        for manifest in manifests:
            purposes = {entry["custom_id"]: entry["purpose"] for entry in read_lines(manifest)}
            with manifest.with_name(f"replies-{wave}.jsonl").open("a", encoding="utf-8") as replies:
                for request in read_lines(manifest.with_name("requests.jsonl")):
                    key = request["custom_id"]
                    asked[purposes[key]].add(key)
                    replies.write(_reply(key, answer(purposes[key], request["body"])))
            manifest.unlink()
    else:
        raise AssertionError(f"tamperlab {line} never stops asking")
    return Ran(code, document, {purpose: sorted(keys) for purpose, keys in sorted(asked.items())})


def finish_all():
    shutil.copytree(HERE / "inputs", "inputs")
    return {name: finish(line) for name, line in COMMANDS.items()}


def pinned(name):
    return json.loads((HERE / "pins" / f"{name}.json").read_text(encoding="utf-8"))


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def _reply(key, text):
    body = {
        "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    }
    return json.dumps({"custom_id": key, "response": {"status_code": 200, "body": body}}) + "\n"
