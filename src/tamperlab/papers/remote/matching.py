"""Finding a listed paper on arXiv by its title and authors. A near miss is reported, never taken."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rapidfuzz import fuzz

from tamperlab.papers.latex.front_matter import plain_text
from tamperlab.papers.remote.arxiv import Entry
from tamperlab.papers.remote.listings import Listing

SHARED_AUTHORS = 0.5
SIMILAR_TITLE = 85
DISTINCTIVE_TITLE_WORDS = 6


class Match(NamedTuple):
    entry: Entry | None
    candidates: list[Entry]
    """The doubtful ones, where there is no sure entry."""


def words(text: str) -> list[str]:
    """Without markup, accents, case or punctuation."""
    spelt = unicodedata.normalize("NFKD", plain_text(html.unescape(text).replace("%", " ")).casefold())
    return re.findall(r"[^\W_]+", "".join(letter for letter in spelt if not unicodedata.combining(letter)))


def title_key(title: str) -> str:
    return "".join(words(title))


def find_on_arxiv(listing: Listing, search: Callable[[str], list[Entry]]) -> Match:
    seen: dict[str, Entry] = {}
    for query in _queries(listing):
        seen |= {entry.id: entry for entry in search(query)}
        if sure := [entry for entry in seen.values() if _is_sure(listing, entry)]:
            return Match(sure[0], []) if len(sure) == 1 else Match(None, sure)
    likeness = {
        entry: fuzz.token_sort_ratio(_title_words(listing), _title_words(entry)) for entry in seen.values()
    }
    doubtful = [
        entry
        for entry, score in likeness.items()
        if score >= SIMILAR_TITLE or (score >= 50 and _shared_authors(listing, entry) >= SHARED_AUTHORS)
    ]
    return Match(None, sorted(doubtful, key=likeness.__getitem__, reverse=True)[:3])


def _title_words(paper: Listing | Entry) -> str:
    return " ".join(words(paper.title))


def _queries(listing: Listing) -> Iterator[str]:
    """The title as a phrase; then the authors with any of its longer words, in case it has changed."""
    title = words(re.sub(r"\S*\$[^$]*\$\S*", " ", listing.title)) or words(listing.title)
    if title:
        yield f'ti:"{" ".join(title)}"'
    longest = sorted(dict.fromkeys(title), key=len, reverse=True)[:4]
    surnames = [name[-1] for author in listing.authors[:2] if (name := words(author))]
    if longest and surnames:
        terms = " OR ".join(f"ti:{word}" for word in longest)
        yield " AND ".join([*(f"au:{name}" for name in surnames), f"({terms})"])


def _is_sure(listing: Listing, entry: Entry) -> bool:
    if title_key(listing.title) != title_key(entry.title):
        return False
    if not listing.authors:
        return len(words(listing.title)) >= DISTINCTIVE_TITLE_WORDS
    return _shared_authors(listing, entry) >= SHARED_AUTHORS


def _shared_authors(listing: Listing, entry: Entry) -> float:
    """The share of the shorter list that is in the other. Lists order authors and their names differently."""
    ours, theirs = (
        [name for author in paper.authors if (name := words(author))] for paper in (listing, entry)
    )
    shared = sum(any(_same_person(one, other) for other in theirs) for one in ours)
    return shared / max(1, min(len(ours), len(theirs)))


def _same_person(one: list[str], other: list[str]) -> bool:
    if len(set(one) & set(other)) >= 2 or "".join(one) == "".join(other):
        return True
    return one[-1] == other[-1] and (one[0].startswith(other[0]) or other[0].startswith(one[0]))
