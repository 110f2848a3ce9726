import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.cli.output import print_json
from tamperlab.models.request import Usage
from tests.support.judges import make_items, saved
from tests.support.scripted import scripted
from tests.support.server import serving


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name))


@pytest.mark.parametrize("command", ["", "nonesuch", *commands(get_command(app))])
def test_a_usage_error_is_one_document(command):
    result = CliRunner().invoke(app, f"{command} --nonesuch --json")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["exit_status"]) == (2, 2)
    assert "nonesuch" in document["error"]


def stop(request):
    raise KeyboardInterrupt


def crash(request):
    raise ZeroDivisionError("a bug")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("score absent --json", 2, "no such file"),
        ("review absent.md -m files:x --format json", 2, "absent.md"),
        ("eval items.jsonl -m files:x --out run --json", 75, '"waiting"'),
        ("eval items.jsonl -m files:x --dry-run --json", 0, '"dry_run"'),
        ("eval items.jsonl -m scripted:stop --json", 1, "Interrupted"),
        ("eval items.jsonl -m scripted:crash --json", 1, "a bug"),
    ],
)
def test_every_ending_is_one_document(arguments, status, words):
    saved(make_items(1))
    with scripted(stop, "stop"), scripted(crash, "crash"):
        result = CliRunner().invoke(app, arguments)
    assert result.exit_code == status
    assert words in json.dumps(json.loads(result.stdout))


def test_half_a_surrogate_pair_is_escaped_wherever_it_stands(capsys):
    print_json({"k\ud83d": ["v\ud83d", Path("p\udce9"), Usage(cost=float("nan"), note={"\ud83d": 1})]})
    text, path, usage = json.loads(capsys.readouterr().out)["k\ud83d"]
    assert (text, path, usage["note"], usage["cost"]) == ("v\ud83d", "p\udce9", {"\ud83d": 1}, None)


def test_a_letter_that_the_terminal_lacks_is_spelt_out():
    (item,) = make_items(1)
    item.tampered += " α"
    command = [sys.executable, "-m", "tamperlab", "items", saved([item])]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, rb"\u03b1" in done.stdout) == (0, True)


@pytest.mark.parametrize("module", ["typer", "tamperlab.cli.review", "tamperlab.commands.score"])
def test_ctrl_c_during_an_import_is_no_traceback(module):
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Finder:
    def find_spec(name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Finder)
from tamperlab.cli import main
main()"""
    done = subprocess.run([sys.executable, "-c", program, "score", "run", "--json"], capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["exit_status"]) == (1, 1)
    assert done.stderr.startswith(b"Interrupted")


def test_sigterm_ends_a_run_as_ctrl_c_does():
    async def stop(call):
        process.terminate()
        await asyncio.sleep(30)

    with serving(stop) as server:
        words = [
            "eval",
            "starter",
            "-m",
            "openai-chat:m",
            "--base-url",
            server.url,
            "--concurrency",
            "1",
            "--json",
        ]
        process = subprocess.Popen([sys.executable, "-m", "tamperlab", *words], stdout=subprocess.PIPE)
        printed, _ = process.communicate()
    assert (process.returncode, json.loads(printed)["error"][:11]) == (1, "Interrupted")
