"""Time the listing of a repository of 50,000 source files under 150 ignore rules. The target is 5 s.

python benchmarks/list_project.py
"""

import argparse
import tempfile
import time
from pathlib import Path

from tamperlab.documents.project import list_project

TARGET_SECONDS = 5


def write_repository(top: Path, files: int) -> None:
    (top / ".git").mkdir()
    rules = (f"*.tmp{n}\ncache{n}/\n/runs{n}/**/out\n" for n in range(50))
    (top / ".gitignore").write_text("".join(rules), encoding="utf-8")
    for number in range(files):
        folder = top / f"src/package{number // 1000}/part{number // 50}"
        if number % 50 == 0:
            folder.mkdir(parents=True)
        if number % 1000 == 0:
            (folder.parent / ".gitignore").write_text("*.bak\n!keep.bak\n", encoding="utf-8")
        (folder / f"module{number}.py").write_text("def step(x):\n    return x\n" * 40, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as scratch:
        write_repository(Path(scratch), parser.parse_args().files)
        began, cpu = time.perf_counter(), time.process_time()
        project = list_project([scratch])
        seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    print(f"{len(project.files):,} files listed in {seconds:.2f} s ({cpu:.2f} s of CPU)")
    raise SystemExit(seconds > TARGET_SECONDS)


if __name__ == "__main__":
    main()
