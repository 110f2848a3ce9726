"""Time and memory of `report` on simulated judges, and how long Chromium takes to open the page.

Run from the repository's root: python -m benchmarks.report [--judges 22] [--items 1858] [--keep DIR]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from tests.support.browser import chromium
from tests.support.simulated_runs import simulated_field, simulated_items, write_run


def timed(*arguments: object) -> str:
    started = time.perf_counter()
    command = [sys.executable, "-m", "tamperlab", *map(str, arguments)]
    _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, command), 0)
    if status:
        raise SystemExit("report failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{time.perf_counter() - started:.1f} s ({usage.ru_utime:.1f} s of CPU), peak {megabytes:.0f} MB"


def measure(folder: Path, judges: int, count: int) -> None:
    items = simulated_items(count, max(1, count * 981 // 1858), words=1050)
    run, page = (
        write_run(folder / "run", items, simulated_field(items, judges, words=300)),
        folder / "report.html",
    )
    megabytes = (run / "judgments.jsonl").stat().st_size / 1e6
    print(f"{judges} judges, {count:,} items, {megabytes:.0f} MB of judgments", flush=True)
    print("page:", timed("report", run, "--out", page))
    print("page and export:", timed("report", run, "--out", page, "--export", folder / "export"))
    with chromium() as browser:
        tab = browser.new_page()
        started = time.perf_counter()
        tab.goto(page.resolve().as_uri())
        tab.wait_for_selector("#item h3")
        print(
            f"opens in {time.perf_counter() - started:.1f} s; the page is {page.stat().st_size / 1e6:.0f} MB"
        )
        started = time.perf_counter()
        tab.fill("#search", "ours only")
        tab.wait_for_selector("#count:has-text(' of ')")
        print(f"the first search takes {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judges", type=int, default=22)
    parser.add_argument("--items", type=int, default=1858)
    parser.add_argument("--keep", type=Path, help="A folder in which to leave the run and the page.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.keep or Path(scratch), options.judges, options.items)
