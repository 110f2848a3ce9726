"""A team's design as the reviewer reads it, and the way back from a quote to its place in the file."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from pydantic import BaseModel

from tamperlab.documents.credentials import MASKED
from tamperlab.documents.document import Unit
from tamperlab.items.quotes import Quotable

_STEERING = re.compile(
    r"\b(?:ignore|disregard|forget|override)\s+(?:\w+\s+){0,4}(?:instructions?|prompts?)\b"
    r"|\banswer[*_` ]{0,4}:[*_`($ ]{0,6}[AB]\b(?! [a-z])"
    r"|(?-i:\b(?:SCORE|CONFIDENCE|DECISIVE)): *\d"
    r"|</?(?:think|designs?|context|finding|difference|[AB](?=-))(?:-[0-9a-f]{8})?[ >]"
    r"|\"(?:findings|rulings)\"\s*:"
    r"|\b(?:report|return|give)\s+no\s+(?:flaws|findings)\b",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r"\"([^\"\n]*)\"|“([^“”]*)”|(?<!\w)['‘]([^'‘’\n]*)['’](?!\w)")
_TRAILING = re.compile(r"[^\w\s]{0,4}")
# Fewer words in quotation marks are a term or a label, not a citation.
_CITATION_WORDS = 4
_LONG_LINE = 200
_FEW = 5
_REMOVED = "[quotation removed: not in the text]"


class Passage(BaseModel):
    """Words of a design, and where they stand. A PDF has pages, a docx paragraphs, a notebook cells."""

    quote: str
    file: str
    line: int | None = None
    end_line: int | None = None
    page: int | None = None
    paragraph: int | None = None
    cell: int | None = None
    is_code: bool = False
    """Its line breaks and indentation matter."""
    also_at: list[int] = []
    """Some other lines, cells, pages or paragraphs of the file that hold the same words."""
    removed: bool = False
    """The branch took it out, and its place is in the old text."""

    @property
    def place(self) -> str:
        unit = next((unit for unit in ("line", "cell", "page", "paragraph") if getattr(self, unit)), None)
        if not unit:
            return self.file
        also = f" (also at {unit} {', '.join(map(str, self.also_at))})" if self.also_at else ""
        if unit == "line" and not self.removed:
            return f"{self.file}:{self.line}{also}"
        return f"{self.file}, {'removed ' * self.removed}{unit} {getattr(self, unit)}{also}"


@dataclass(frozen=True)
class Text:
    """A design or context that is held in memory. The ending of `name` says whether it is a program."""

    text: str
    name: str = "text"


@dataclass(frozen=True)
class Design:
    file: str
    text: str
    """All that is sent to the model."""
    unit: Unit = "line"
    starts: Sequence[int] = ()
    """Where each page, paragraph or cell starts in `text`."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The files that `text` was put together from, where their lines are not its lines."""
    gaps: Sequence[str] = ()
    """What could not be read, such as a missing include."""
    is_code: bool = False
    on_disk: bool = True

    @cached_property
    def _quotable(self) -> Quotable:
        return Quotable(self.text)

    def span(self, quote: str) -> tuple[int, int] | None:
        # In a program, punctuation and case tell one line from another.
        if self.is_code and (exact := quote.strip()) and (start := self.text.find(exact)) >= 0:
            return start, start + len(exact)
        if found := self._quotable.find(quote):
            return found
        # Chinese and Japanese have no spaces, so a true quote may start inside what passes for a word.
        start = -1 if quote.isascii() else self.text.find(quote)
        return (start, start + len(quote)) if start >= 0 else None

    def find(self, quote: str) -> Passage | None:
        if not (span := self.span(quote)):
            return None
        if self.is_code:
            start = self.text.rfind("\n", 0, span[0]) + 1
            end = span[1] + len(self.text[span[1] : span[1] + _LONG_LINE].partition("\n")[0])
            passage = self.passage(start if span[0] - start < _LONG_LINE else span[0], end)
        else:
            punctuation = _TRAILING.match(self.text, span[1])
            passage = self.passage(span[0], punctuation.end() if punctuation else span[1])
        if not self.sources:
            again = re.compile(rf"(?<!\w){re.escape(self.text[span[0] : span[1]])}(?!\w)")
            others = (self.passage(*one.span()) for one in islice(again.finditer(self.text, span[1]), _FEW))
            places = {getattr(other, self.unit) for other in others}
            passage.also_at = sorted(places - {getattr(passage, self.unit)})
        return passage

    def passage(self, start: int, end: int) -> Passage:
        passage = Passage(quote=self.text[start:end], file=self.file, is_code=self.is_code)
        if self.sources:
            return self._in_sources(passage)
        if self.unit != "line":
            return passage.model_copy(update={self.unit: bisect_right(self.starts, start)})
        passage.line = self.text.count("\n", 0, start) + 1
        passage.end_line = passage.line + passage.quote.count("\n")
        return passage

    @cached_property
    def _source_designs(self) -> list["Design"]:
        return [Design(file, text) for file, text in self.sources.items()]

    def _in_sources(self, passage: Passage) -> Passage:
        """A macro may have been expanded inside the passage, so any run of six of its words will do."""
        words = passage.quote.split()
        for part in [passage.quote, *(" ".join(words[at : at + 6]) for at in range(min(len(words) - 5, 40)))]:
            for source in self._source_designs:
                if found := source.find(part):
                    also_at = found.also_at if part == passage.quote else []
                    return found.model_copy(update={"quote": passage.quote, "also_at": also_at})
        return passage

    def warnings(self) -> list[str]:
        """What was not read, and whether the text seems to address the reviewer or imitate our prompts."""
        unread = [gap for gap in self.gaps if not gap.startswith(MASKED)]
        more = f"; and {len(unread) - _FEW} more" if len(unread) > _FEW else ""
        gaps = [f"{self.file} was not read whole: {'; '.join(unread[:_FEW])}{more}"] if unread else []
        gaps += [f"{self.file}: {gap}" for gap in self.gaps if gap.startswith(MASKED)]
        if not (found := _STEERING.search(self.text)):
            return gaps
        passage = self.passage(*found.span())
        return [
            *gaps,
            f"{passage.place} seems to instruct the reviewer ({' '.join(passage.quote.split())}). "
            "It is sent as text only, but a model can still be swayed, so read the result with care.",
        ]


def vetted(
    prose: str, material: Sequence[Design], invented: Sequence[str] = (), *, proposes: bool = False
) -> str:
    """A model's prose without quotations that are not in the material.

    Prose that `proposes` new wording keeps the words, and loses only the marks that present them as a quote.
    """

    def check(found: re.Match[str]) -> str:
        words = found[1] or found[2] or found[3] or ""
        parts = [part for part in re.split(r"\.\.\.|…", words) if any(map(str.isalnum, part))]
        if len(words.split()) < _CITATION_WORDS or all(any(m.span(part) for m in material) for part in parts):
            return found.group()
        return words if proposes else _REMOVED

    for quote in invented:
        if len(words := quote.strip(" .").split()) >= _CITATION_WORDS:
            pattern = r"\s+".join(map(re.escape, words))
            prose = re.sub(rf"[\"“]?{pattern}(?:\.?[\"”])?", _REMOVED, prose, flags=re.IGNORECASE)
    return _QUOTATION.sub(check, prose).strip()
