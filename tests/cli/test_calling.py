from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

from tamperlab.cli.calling import Models, calls_models, finish
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Usage
from tamperlab.models.transports.base import Failure
from tests.support.asking import ask_all, question
from tests.support.scripted import scripted

app = typer.Typer()


@app.command()
@calls_models
def ask(
    options: CallOptions, models: Models = None, effort: Annotated[list[str] | None, typer.Option()] = None
):
    requests = [question(model, effort=level) for model in models for level in effort or [None]]
    finish(ask_all(requests, **vars(options))[1])


def test_a_failed_attempt_that_was_billed_is_in_the_spend_line():
    def billed(request):
        raise Failure("call", "no reply", usage=Usage(input_tokens=9, output_tokens=1, cost=0.5))

    with scripted(billed) as model:
        result = CliRunner().invoke(app, ["-m", model])
    assert "New replies: 0 (9 tokens in and 1 out, $0.50)" in result.stderr


def broken(request):
    raise Failure("call", "\x1b[2Jbad luck")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (
            "-m scripted:good --effort low --effort high",
            0,
            "New replies: 2 (200 tokens in and 20 out, cost unknown)",
        ),
        ("-m scripted:good --dry-run", 0, "Dry run: 1 call"),
        ("-m scripted:bad -m files:x", 1, r"1 call failed: \x1b[2Jbad luck"),
        ("-m scripted:good --max-tokens 0", 2, "--max-tokens must be 1 or more"),
        ("-m files:x", 75, "requests.jsonl"),
    ],
)
def test_the_exit_status_and_stderr_say_how_the_calls_went(arguments, status, words):
    with scripted(lambda request: "fine", "good"), scripted(broken, "bad"):
        result = CliRunner().invoke(app, arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert words in result.stderr


@pytest.mark.parametrize(
    ("tags", "status", "bought"),
    [
        ("scripted:a=2 scripted:b=2", 0, ["scripted:a", "scripted:b"]),
        ("a=2", 0, ["scripted:a"]),
        ("scripted:other=2", 2, []),
        ("typo:a=2", 2, []),
        ("scripted:a=", 2, []),
        ("1 2", 2, []),
        ("a=1 scripted:a=2", 2, []),
    ],
)
def test_no_revision_is_dropped_or_given_to_the_wrong_model(tags, status, bought):
    asked = []
    with (
        scripted(script := lambda request: asked.append(request.model) or "fine", "a"),
        scripted(script, "b"),
    ):
        CliRunner().invoke(app, "-m scripted:a -m scripted:b")
        flags = "".join(f" --revision {tag}" for tag in tags.split())
        result = CliRunner().invoke(app, f"-m scripted:a -m scripted:b{flags}")
    assert (result.exit_code, sorted(asked[2:])) == (status, bought)
