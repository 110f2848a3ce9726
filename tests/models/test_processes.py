"""Real processes, interrupted, killed, and run side by side."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from tests.support.asking import ask_all, question
from tests.support.server import MODELS

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

OWN = "openai-chat:mine"
TEXTS = "abcdefghijkl"
PROGRAM = f"""
import signal, sys, typer
from tamperlab.cli.calling import calls_models, finish
from tests.support.asking import ask_all, question

@calls_models
def main(model: str, options):
    replies, spending = ask_all([question(model, text) for text in {TEXTS!r}], **vars(options))
    print(*(getattr(reply, "text", None) for reply in replies))
    finish(spending)

signal.signal(signal.SIGINT, signal.default_int_handler)
typer.run(main)
"""


def start(*arguments):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", PROGRAM, *arguments]
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_after_an_interruption_only_what_was_in_flight_is_bought_again(ending, serve):
    stuck = threading.Event()

    async def script(call):
        if len(server.calls) == 8:
            stuck.set()
        if 5 < len(server.calls) <= 8:
            await asyncio.sleep(600)
        return "fine"

    server = serve(script)
    process = start(OWN, "--concurrency", "3")
    assert stuck.wait(120)
    process.send_signal(getattr(signal, ending))
    _, errors = process.communicate(timeout=120)
    if ending == "SIGINT":
        assert (process.returncode, errors.count("\n"), "same command" in errors) == (1, 1, True)
    _, spending = ask_all([question(OWN, text) for text in TEXTS])
    assert (spending.from_ledger, spending.bought, len(server.calls)) == (5, 7, 15)


def test_two_processes_share_the_ledger_and_buy_each_reply_once(serve):
    async def script(call):
        number = len(server.calls)
        # Each process has one call in flight, so a second arrival shows that both are running.
        while len(server.calls) < 2:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.02)
        return f"{call.prompt}{number}"

    server = serve(script)
    process = start(OWN, "--concurrency", "1")
    replies, _ = ask_all([question(OWN, text) for text in TEXTS[::-1]], concurrency=1)
    assert process.communicate(timeout=120)[0].split() == [reply.text for reply in replies[::-1]]
    assert Counter(call.prompt for call in server.calls) == Counter(TEXTS)


@pytest.mark.parametrize("protocol", ["anthropic", "responses", "google"])
def test_kill_9_before_the_handle_is_saved_submits_nothing_twice(protocol, serve):
    server = serve(lambda call: call.prompt)
    process = start(MODELS[protocol], "--batch")
    server.batches.after_create = lambda: process.kill()
    process.communicate(timeout=120)
    assert process.returncode == -signal.SIGKILL
    requests = [question(MODELS[protocol], text) for text in TEXTS]
    assert ask_all(requests, batch=True)[1].state == "waiting"
    server.batches.end()
    assert [reply.text for reply in ask_all(requests, batch=True)[0]] == list(TEXTS)
    assert (len(server.batches.jobs), server.calls) == (1, [])
