"""Two simulated judges whose true difference is known."""

import numpy as np

from tamperlab.stats.paired import differences, pair_up


def changes(generator, difference, papers, design):
    """One judge's result less the other's, and each item's paper. Some items copy their paper's result."""
    each, discord = int(design.items_per_paper), max(design.disagreement, difference)
    chances = [(discord + difference) / 2, (discord - difference) / 2, 1 - discord]
    drawn = generator.choice([1, -1, 0], size=(papers, each + 1), p=chances)
    copies = generator.random((papers, each)) < design.correlation**0.5
    return np.where(copies, drawn[:, :1], drawn[:, 1:]).ravel(), np.repeat(np.arange(papers), each)


def simulated_power(difference, papers, design, sets):
    """The share of simulated sets in which the leaderboard's own interval is above zero."""
    generator = np.random.default_rng(0)
    samples = (changes(generator, difference, papers, design) for _ in range(sets))
    pairs = [pair_up(change > 0, change < 0, clusters) for change, clusters in samples]
    return np.mean([gap.low > 1e-9 for gap in differences(pairs, resamples=2000)])
