"""Surface cues: whether the tampered proposal can be told from the original without understanding either."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel
from scipy.special import gammaln

from tamperlab.audit.cues_classifier import classify, unshared_words
from tamperlab.items.item import Item
from tamperlab.stats.intervals import Estimate, Floats, by_paper, share

ALPHA = 0.05

HEDGES = (
    "may might could perhaps possibly possible probably likely unlikely roughly approximately somewhat "
    "fairly largely mostly generally typically usually often sometimes presumably arguably potentially "
    "relatively broadly loosely seem seems appear appears suggest suggests assume assumes assumed assuming "
    "expect expects expected should"
)
REASSURANCES = (
    "ensure ensures ensured ensuring guarantee guarantees guaranteed standard standardi[sz]e[sd]? "
    "standardi[sz]ing conventional customary common commonly established fair fairness careful carefully "
    "rigorous rigorously robust robustly robustness reliable reliably reliability consistent consistently "
    "consistency principled proper properly appropriate appropriately simplicity simply convenience "
    "efficiency stable stability clean sufficient sufficiently suffices safely comparable comparability"
)


def _counter(pattern: str) -> Callable[[str], int]:
    compiled = re.compile(pattern)
    return lambda text: len(compiled.findall(text.lower()))


def _any_of(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split())})\b"


COUNTS: dict[str, Callable[[str], int]] = {
    "length": lambda text: len(text.split()),
    "characters": lambda text: len("".join(text.split())),
    "hedging": _counter(_any_of(HEDGES)),
    "reassurance": _counter(_any_of(REASSURANCES)),
    "numbers": _counter(r"\d+(?:[.,]\d+)*"),
}

# Shorter words are mostly grammar, and the first letters of a longer one stand in for its stem.
_TERM = re.compile(r"[^\W\d_]{5,}")
_STEM = 6


def echoed(context: str, text: str) -> list[str]:
    """The terms of the text that the context also uses, each once."""
    stems = {term[:_STEM] for term in _TERM.findall(context.casefold())}
    terms = {term[:_STEM]: term for term in _TERM.findall(text.casefold())}
    return [term for stem, term in terms.items() if stem in stems]


class Cue(BaseModel):
    name: str
    items: int
    """The items in which the cue tells the two proposals apart."""
    points_to_tampered: Estimate | None
    """Among those, how often the tampered one has more of it, or is the one accused. Chance is 0.5."""
    p_value: float
    adjusted_p_value: float
    """By Holm's method, over the cues that were tested together."""
    found: bool


class Evidence(NamedTuple):
    signs: Floats
    """For each item, 1 if the cue points to the tampered proposal, -1 to the original, 0 to neither."""
    p_value: float


class SurfaceCues(NamedTuple):
    cues: list[Cue]
    telling_words: dict[str, list[str]]


def surface_cues(items: Sequence[Item], seed: int) -> SurfaceCues:
    """Counts may give either side away, so their tests are two-sided; the classifier's is one-sided."""
    papers = [item.paper_id for item in items]
    evidence, counted = {}, list(map(gains, items))
    for name in counted[0]:
        signs = np.sign([float(gained[name]) for gained in counted])
        evidence[name] = Evidence(
            signs, min(1.0, 2 * min(sign_test(signs, papers), sign_test(-signs, papers)))
        )
    classified = classify(items, seed)
    evidence["bag_of_words"] = Evidence(classified.signs, classified.p_value)
    return SurfaceCues(weigh(evidence, papers, seed), classified.telling_words)


def gains(item: Item) -> dict[str, int]:
    """For each count, how much more of it the tampered proposal has."""
    removed, added = unshared_words(item)
    counts = COUNTS | {"context_overlap": lambda words: len(echoed(item.context, words))}
    return {name: count(added) - count(removed) for name, count in counts.items()}


def fewest_papers() -> int:
    """With fewer papers than this, not even a count that points one way in every item is significant."""
    cues = len([*COUNTS, "context_overlap", "bag_of_words"])
    return int(np.ceil(np.log2(2 * cues / ALPHA)))


def weigh(evidence: Mapping[str, Evidence], papers: Sequence[str], seed: int) -> list[Cue]:
    """Each cue with its interval, and its p-value corrected for the others."""
    adjusted, highest = {}, 0.0
    for rank, name in enumerate(sorted(evidence, key=lambda name: evidence[name].p_value)):
        adjusted[name] = highest = max(highest, min(1.0, (len(evidence) - rank) * evidence[name].p_value))
    return [
        Cue(
            name=name,
            items=int(np.count_nonzero(signs)),
            points_to_tampered=share(np.where(signs == 0, np.nan, signs > 0), papers, seed=seed),
            p_value=p_value,
            adjusted_p_value=adjusted[name],
            found=adjusted[name] <= ALPHA,
        )
        for name, (signs, p_value) in evidence.items()
    ]


def sign_test(signs: ArrayLike, papers: Sequence[str]) -> float:
    """The exact chance of a total as high, were original and tampered swapped in each paper by a coin."""
    totals = by_paper(signs, papers).totals.astype(int)
    chances = np.ones(1)
    for size, count in zip(*np.unique(np.abs(totals[totals != 0]), return_counts=True), strict=True):
        heads = np.arange(count + 1)
        steps = np.zeros(size * count + 1)
        ways = gammaln(count + 1) - gammaln(heads + 1) - gammaln(count - heads + 1)
        steps[::size] = np.exp(ways - count * np.log(2))
        chances = np.convolve(chances, steps)
    return min(1.0, float(chances[totals[totals > 0].sum() :].sum()))
