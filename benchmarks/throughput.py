"""tamperlab, Inspect AI and a bare aiohttp client against one loopback server.

python benchmarks/throughput.py [CALLER...]
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from harness import measure, mock_server, write_items

CALLS, LATENCY, CONCURRENCY = 4000, 0.4, 64
FEW = 2
# The first two speak the chat format. The others' requests are written by pydantic-ai and the provider's SDK.
OURS = {
    "tamperlab": "openai-chat:mock",
    "tamperlab-row": "deepseek:mock",
    "tamperlab-sdk": "openai:mock",
    "anthropic": "anthropic:mock",
    "google": "google:mock",
}
KEYS = {f"{name}_API_KEY": "none" for name in ("MOCK", "DEEPSEEK", "OPENAI", "ANTHROPIC", "GOOGLE")}


async def bare(items, url):
    import aiohttp

    records = [json.loads(line) for line in Path(items).read_bytes().splitlines()]
    prompts = iter([item["context"] + item["original"] + item["tampered"] for item in records] * 2)

    async def worker(session):
        for prompt in prompts:
            body = {"model": "mock", "messages": [{"role": "user", "content": prompt}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                await response.json()

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(worker(session) for _ in range(CONCURRENCY)))


def with_inspect(items, url):
    import inspect_ai

    (log,) = inspect_ai.eval(
        "tamperlab/pairwise",
        task_args={"items": items},
        model="openai-api/mock/mock",
        model_base_url=url,
        max_connections=CONCURRENCY,
        log_dir=f"{items}.logs",
        display="none",
    )
    assert log.status == "success"


def run(caller, calls, url):
    with tempfile.TemporaryDirectory() as folder:
        items = write_items(Path(folder, "items.jsonl"), calls // 2)
        command = [sys.executable, __file__, "--as", caller, items, url]
        if caller in OURS:
            command = [sys.executable, "-m", "tamperlab", "eval", items, "-m", OURS[caller], "--json"]
            command += ["--base-url", url, "--concurrency", CONCURRENCY, "--out", Path(folder, "run")]
        return measure(command, TAMPERLAB_HOME=folder, XDG_DATA_HOME=folder, **KEYS)


def main(callers):
    print(f"{'caller':14} {'seconds':>8} {'of limit':>9} {'CPU ms a call':>14} {'MB':>6}")
    with mock_server(LATENCY) as url:
        for caller in callers:
            start_up, full = run(caller, FEW, url), run(caller, CALLS, url)
            share = CALLS * LATENCY / CONCURRENCY / full.seconds
            each = 1000 * (full.cpu - start_up.cpu) / (CALLS - FEW)
            print(
                f"{caller:14} {full.seconds:8.1f} {share:9.0%} {each:14.2f} {full.megabytes:6.0f}", flush=True
            )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--as", "aiohttp", *where]:
            asyncio.run(bare(*where))
        case ["--as", "inspect", *where]:
            with_inspect(*where)
        case callers:
            main(callers or ["aiohttp", *OURS, "inspect"])
