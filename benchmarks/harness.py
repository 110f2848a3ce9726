"""What the call benchmarks share: a mock server in its own process, made-up items, and a measured command."""

import asyncio
import json
import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple


class Measured(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    stdout: str


def measure(command, **variables):
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), env=os.environ | variables, stdout=subprocess.PIPE, text=True
    )
    stdout = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return Measured(
        time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, stdout
    )


def write_items(path, count):
    """Each pairwise prompt comes to about 12 KB."""
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefghijklmnop", k=6)) for _ in range(2000)]
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            context, text = (" ".join(generator.choices(words, k=size)) for size in (130, 750))
            item = {"id": f"item-{number}", "paper_id": f"paper-{number // 2}", "context": context}
            file.write(json.dumps(item | {"original": f"{text} one", "tampered": f"{text} two"}) + "\n")
    return path


@contextmanager
def mock_server(latency):
    """Yields the address of a server on loopback that speaks all four protocols, with replies of 2 KB."""
    with subprocess.Popen(
        [sys.executable, __file__, str(latency)], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.kill()


async def serve(latency):
    from aiohttp import web

    generator = random.Random(0)

    async def complete(request):
        await request.read()
        await asyncio.sleep(latency)
        text = f"{'Because. ' * 225}\nCONFIDENCE: 70\nANSWER: {generator.choice('AB')}"
        if request.path.endswith("/responses"):
            output = [{"type": "message", "content": [{"type": "output_text", "text": text}]}]
            usage = {"input_tokens": 3000, "output_tokens": 500, "total_tokens": 3500}
            return web.json_response(
                {"model": "mock", "status": "completed", "output": output, "usage": usage}
            )
        if request.path.endswith("/messages"):
            usage = {"input_tokens": 3000, "output_tokens": 500}
            content = [{"type": "text", "text": text}]
            return web.json_response({"content": content, "stop_reason": "end_turn", "usage": usage})
        if request.path.endswith(":generateContent"):
            candidate = {"content": {"parts": [{"text": text}]}, "finishReason": "STOP"}
            usage = {"promptTokenCount": 3000, "candidatesTokenCount": 500}
            return web.json_response({"candidates": [candidate], "usageMetadata": usage})
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": 3000, "completion_tokens": 500, "total_tokens": 3500}
        head = {"id": "1", "object": "chat.completion", "created": 1, "model": "mock"}
        return web.json_response(head | {"choices": [choice], "usage": usage})

    application = web.Application()
    for path in ("/v1/chat/completions", "/v1/responses", "/v1/messages", "/v1beta/models/{call}"):
        application.router.add_post(path, complete)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.sleep(3600)


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
