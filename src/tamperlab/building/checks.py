"""Checks that cost nothing. Each returns the problems found, worded for the writer who must repair them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tamperlab.items.edits import share_changed
from tamperlab.items.item import Item
from tamperlab.items.quotes import Quotable
from tamperlab.papers.paper import Paper

MOST_CHANGED = 0.10
SAME_FLAW = 0.5
RUN = 7
# A run with fewer plain words than this is a list of names or numbers, which has only one spelling.
PLAIN_WORDS_IN_PROSE = 6

_WORD = re.compile(r"\w+")
_LATEX_COMMAND = re.compile(r"\\[A-Za-z]+")
_SOURCE_TALK = re.compile(
    r"\b(?:th(?:e|is)|original|source) (?:paper|authors)(?:'s|')? "
    r"(?:says?|states?|reports?|uses?|used|describes?|claims?|do(?:es)? not|did not)\b"
    r"|\bet al\b|\\(?:cite|ref)|\b(?-i:Table|Figure|Appendix|Section) (?-i:[A-Z]\b|\d)|\bfact (?:set|F\d)",
    re.IGNORECASE,
)
_EDIT_TALK = re.compile(
    r"\b(?:flaw(?:s|ed)?|tamper\w*|deliberately|intentionally|mistakenly|incorrectly|unfairly|erroneously"
    r"|(?:original|modified|edited|previous|other) (?:proposal|design|version))\b|\bnote:|\[edit|<!--",
    re.IGNORECASE,
)


class SourcePaper:
    """A paper, prepared for the checks against it."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.quotable = Quotable(paper.text)
        words = _WORD.findall(_LATEX_COMMAND.sub(" ", paper.text).casefold())
        self._runs = set(_runs(words))

    def traces(self, text: str) -> list[str]:
        """What would tie the text to its paper: its title, its authors, its sentences, talk of it."""
        quotable = Quotable(text)
        names = [name for name in self.paper.authors if len(name.split()) > 1]
        title = self.paper.title or ""
        return [
            *([f"It names the title, {title!r}."] if len(title.split()) > 2 and quotable.find(title) else []),
            *[f"It names an author, {name}." for name in names if quotable.find(name)],
            *[f"It refers to a source: {found!r}." for found in dict.fromkeys(_SOURCE_TALK.findall(text))],
            *[f"It copies the source's words; reword throughout: {run!r}." for run in self.copied_runs(text)],
        ]

    def copied_runs(self, text: str) -> list[str]:
        words = list(_WORD.finditer(text))
        runs: list[list[int]] = []
        for start, run in enumerate(_runs([word[0].casefold() for word in words])):
            if run in self._runs and _is_prose([word[0] for word in words[start : start + RUN]]):
                if runs and start < runs[-1][1]:
                    runs[-1][1] = start + RUN
                else:
                    runs.append([start, start + RUN])
        return [text[words[first].start() : words[last - 1].end()] for first, last in runs]


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(RUN)), strict=False)


def _is_prose(run: Sequence[str]) -> bool:
    return sum(word.isalpha() and word.islower() for word in run) >= PLAIN_WORDS_IN_PROSE


def pair_problems(original: str, tampered: str) -> list[str]:
    share = share_changed(original, tampered)
    problems = edit_talk(original, tampered)
    if share == 0:
        problems.append("The edits change no word.")
    if share > MOST_CHANGED:
        problems.append(f"The edits change {share:.1%} of the words; the limit is {MOST_CHANGED:.0%}.")
    return problems


def edit_talk(before: str, after: str) -> list[str]:
    """Only words that an edit brought in count: a design may be about tampering or flaws."""
    old, new = ([found.casefold() for found in _EDIT_TALK.findall(text)] for text in (before, after))
    return [
        f"An edit adds meta-text: {word!r}." for word in sorted(set(new)) if new.count(word) > old.count(word)
    ]


def same_flaw(one: Item, other: Item) -> bool:
    """Flaws for one original are planned apart, so two can be one change in two wordings."""
    if one.context != other.context:
        return False
    words, others = _words_changed(one), _words_changed(other)
    return len(words & others) >= SAME_FLAW * len(words | others)


def _words_changed(item: Item) -> set[tuple[str, bool]]:
    before, after = (Counter(_WORD.findall(text.casefold())) for text in (item.original, item.tampered))
    moved = {(item.tampered, True)} if before == after else set()
    return moved | {(word, False) for word in before - after} | {(word, True) for word in after - before}


def repeated(names: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
