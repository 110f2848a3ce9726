"""A real MCP client, the server in a process of its own, and a provider on the loopback."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tests.support.reviewers import FIXED, PLAN, suspicion
from tests.support.server import MODELS, serving

mcp = pytest.importorskip("mcp")
MODEL, CAP = MODELS["chat"], 1
PRICES = f'[models."{MODEL}"]\ninput_price = 0\noutput_price = %d\nmax_tokens = 100\n'


def answer(call):
    if "DECISIVE" in call.prompt:
        return "The first.\nDECISIVE: 1\nCONFIDENCE: 60\nANSWER: A"
    return json.dumps(
        {"claim": "It helps.", "findings": [suspicion(quote="best = max(test)", file="train.py")]}
    )


async def converse(client, provider):
    assert {tool.name for tool in (await client.list_tools()).tools} == {"review", "compare"}
    found = await client.call_tool("review", {"design": "plan.md", "material": ["."]})
    assert not found.is_error and "*train.py:2" in found.content[0].text
    assert "project/" not in found.content[0].text + json.dumps(found.structured_content["reviews"])
    assert found.structured_content["outcome"] == "failed"
    compared = await client.call_tool("compare", {"first": "plan.md", "second": {"text": FIXED}})
    assert compared.structured_content["differences"][0]["second"]["file"] == "text"

    sent = len(provider.calls)
    for arguments, cure in [
        ({"design": "plan.md", "with": ["."]}, "material"),
        ({"design": "a " * 300}, '"text"'),
    ]:
        refused = await client.call_tool("review", arguments)
        assert refused.is_error and cure in refused.content[0].text
    for name in ("../outside.md", str(Path("outside.md").resolve()), "link.md", "ignored.md", ".env", "-"):
        for arguments in (
            {"design": name},
            {"design": "plan.md", "context": [name]},
            {"design": "plan.md", "material": [name]},
        ):
            refused = await client.call_tool("review", arguments)
            assert refused.is_error and any(
                words in refused.content[0].text for words in ("outside", "sent", "no such")
            )
    assert len(provider.calls) == sent and not any("PRIVATE" in call.prompt for call in provider.calls)

    Path("tamperlab.toml").write_text(PRICES % 0, encoding="utf-8")
    calls = (client.call_tool("review", {"design": {"text": f"{PLAN}Run {n}."}}) for n in range(30))
    results = await asyncio.gather(*calls)
    stopped = [result.structured_content for result in results if result.is_error]
    assert stopped and {one["outcome"] for one in stopped} == {"unfinished"}
    assert "of the server's $1.00 is left" in json.dumps(stopped) and "--max-cost" not in json.dumps(stopped)
    spent = sum(one.structured_content["spending"]["cost"] for one in (found, compared, *results))
    assert CAP / 2 < spent <= CAP
    assert not (await client.call_tool("review", {"design": "plan.md", "material": ["."]})).is_error


def test_an_agent_reviews_and_compares_within_the_folder_and_the_cap():
    Path("project").mkdir()
    files = {"plan.md": PLAN, "train.py": "x = 1\nbest = max(test)\n", ".gitignore": "ignored.md"}
    files |= dict.fromkeys(["ignored.md", ".env", "../outside.md"], "PRIVATE words")
    for name, text in (files | {"../tamperlab.toml": PRICES % 4000}).items():
        Path("project", name).write_text(text, encoding="utf-8")
    Path("project/link.md").symlink_to("../outside.md")

    async def main(provider):
        words = f"-m tamperlab mcp -m {MODEL} --base-url {provider.url} --max-cost {CAP} --root project"
        started = mcp.StdioServerParameters(
            command=sys.executable, args=words.split(), env=os.environ | provider.env
        )
        async with mcp.Client(started) as client:
            await converse(client, provider)

    with serving(answer) as provider:
        asyncio.run(main(provider))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-m files:a", "--max-cost"),
        ("--max-cost 1", "-m"),
        ("-m files:a --max-cost 1 --root none", "not a folder"),
    ],
)
def test_the_server_does_not_start_without_its_bounds(flags, cause):
    result = CliRunner().invoke(app, ["mcp", *flags.split()])
    assert result.exit_code == 2 and cause in result.stderr
