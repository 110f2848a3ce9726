"""The paper's leaderboard, 22 judges on 1,858 items, and a tenth of it, against a server that never waits."""

import json
import sys
import tempfile
from pathlib import Path

from harness import measure, mock_server, write_items

JUDGES = [flag for number in range(22) for flag in ("-m", f"openai-chat:judge-{number}")]

print(f"{'items':>6} {'job':28} {'calls':>7} {'seconds':>8} {'MB':>6}")
with mock_server(0) as url:
    for count in (186, 1858):
        with tempfile.TemporaryDirectory() as folder:
            items = write_items(Path(folder, "items.jsonl"), count)
            jobs = {
                "run and score": "first",
                "again, same folder": "first",
                "again, from the ledger alone": "second",
            }
            for job, out in jobs.items():
                command = [
                    sys.executable,
                    "-m",
                    "tamperlab",
                    "eval",
                    items,
                    *JUDGES,
                    "--base-url",
                    url,
                    "--json",
                ]
                done = measure(
                    [*command, "--concurrency", 64, "--out", Path(folder, out)], TAMPERLAB_HOME=folder
                )
                calls = json.loads(done.stdout)["spending"]["bought"]
                print(f"{count:6} {job:28} {calls:7} {done.seconds:8.1f} {done.megabytes:6.0f}", flush=True)
