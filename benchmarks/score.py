"""Time and peak memory of `eval` and `score` at the paper's scale: 22 judges on 1,858 items.

    python benchmarks/score.py [--items N] [--judges N]

The judges are stand-ins inside the process, behind the real client and ledger, so no network is measured.
Each step runs in a process of its own, start-up included. Needs Linux or macOS.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

WORDS_IN_A_PROPOSAL = 1050
REPLY = "The second arm is tuned on the test split. " * 48


def write_items(path: Path, count: int) -> None:
    generator = random.Random(0)
    vocabulary = ["train", "model", "the", "seeds", "with", "metric", "of", "split"]
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            text = " ".join(generator.choices(vocabulary, k=WORDS_IN_A_PROPOSAL))
            item = {
                "id": f"item-{number}",
                "paper_id": f"paper-{number * 981 // 1858}",
                "context": text[:1000],
                "original": f"{text} SOUND",
                "tampered": f"{text} BROKEN",
            }
            file.write(json.dumps(item) + "\n")


def run_with_stand_ins(arguments: list[str]) -> None:
    import asyncio

    from tamperlab.cli import app
    from tamperlab.models.request import Reply, Usage
    from tamperlab.models.transports.base import Transport
    from tamperlab.models.transports.registry import TRANSPORTS

    class StandIn(Transport):
        async def send(self, request):
            await asyncio.sleep(0)
            prompt = request.messages[0].text
            right = zlib.crc32(f"{request.model} {request.label}".encode()) % 100 < 90 - int(self.spec.name)
            letter = "A" if (prompt.index("SOUND") < prompt.index("BROKEN")) == right else "B"
            text = f"{REPLY}\nCONFIDENCE: 80\nANSWER: {letter}"
            return Reply(status="complete", text=text, usage=Usage(input_tokens=3000, output_tokens=500))

    TRANSPORTS["stand-in"] = StandIn
    app(arguments)


def measure(step: str, command: list[str], folder: Path) -> None:
    start = time.perf_counter()
    environment = os.environ | {"TAMPERLAB_HOME": str(folder / "home")}
    child = subprocess.Popen(
        [sys.executable, *command], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{step} ended with status {child.returncode}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{step:<32}{seconds:7.1f} s {cpu:7.1f} s of CPU {peak:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1858)
    parser.add_argument("--judges", type=int, default=22)
    sizes = parser.parse_args()
    print(f"{sizes.judges} judges, {sizes.items:,} items, {2 * sizes.judges * sizes.items:,} replies of 2 KB")
    models = [f"--model=stand-in:{number}" for number in range(sizes.judges)]
    evaluate = [str(Path(__file__).resolve()), "eval", "items.jsonl", *models, "--out", "run"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_items(folder / "items.jsonl", sizes.items)
        measure("eval, every call made", evaluate, folder)
        measure("eval again, same folder", evaluate, folder)
        shutil.rmtree(folder / "run")
        measure("eval again, from the ledger", evaluate, folder)
        measure("score, 10,000 resamples", ["-m", "tamperlab", "score", "run"], folder)
        measure("--help", ["-m", "tamperlab", "--help"], folder)


if __name__ == "__main__":
    if sys.argv[1:2] == ["eval"]:
        run_with_stand_ins(sys.argv[1:])
    else:
        main()
