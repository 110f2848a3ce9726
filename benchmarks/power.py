"""How often the number of papers that `power` asks for really shows the difference, by simulation.

python benchmarks/power.py [--sets N]
"""

import argparse
import sys
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tamperlab.stats.power import Design, papers_needed
from tests.support.paired_judges import simulated_power

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--sets", type=int, default=4000)
sets = parser.parse_args().sets
print("points  disagreement  items a paper  correlation  papers  power")
for (difference, disagreement), (each, correlation) in product(
    [(0.03, 0.1), (0.05, 0.25), (0.1, 0.1), (0.1, 0.25), (0.2, 0.25), (0.2, 0.5), (0.3, 0.4), (0.5, 0.6)],
    [(1, 0), (2, 0.1), (4, 0.3)],
):
    design = Design(disagreement, correlation, each, each)
    papers = papers_needed(difference, design)
    power = simulated_power(difference, papers, design, sets)
    print(f"{100 * difference:6g}{disagreement:14.0%}{each:15}{correlation:13}{papers:8}{power:7.1%}")
