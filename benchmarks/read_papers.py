"""Time the reading of each paper in a folder, as it is and as a tar.gz and a zip.

python benchmarks/read_papers.py FOLDER
"""

import argparse
import shutil
import statistics
import tempfile
import timeit
from functools import partial
from pathlib import Path

from tamperlab.papers.finding import find_papers
from tamperlab.papers.reading import load_paper


def median_seconds(path: str | Path, repeats: int) -> float:
    return statistics.median(timeit.repeat(partial(load_paper, path), number=1, repeat=repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    print(f"{'median seconds':28}{'characters':>11}{'as given':>10}{'tar.gz':>10}{'zip':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        for path in find_papers([arguments.folder]):
            kinds = ("gztar", "zip") if path.is_dir() else ()
            forms = [path, *(shutil.make_archive(f"{scratch}/{path.name}", kind, path) for kind in kinds)]
            times = "".join(f"{median_seconds(form, arguments.repeats):10.3f}" for form in forms)
            print(f"{path.name[:27]:28}{len(load_paper(path).text):11,}{times}")


if __name__ == "__main__":
    main()
