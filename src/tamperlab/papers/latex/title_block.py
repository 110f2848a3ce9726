"""Collecting a document's title and author blocks as it is read."""

import re
from collections.abc import Callable
from functools import partial

from tamperlab.papers.latex import authors
from tamperlab.papers.latex.expander import Expander
from tamperlab.papers.latex.tokens import Stream, Tokens, commands

_TITLE_MACRO = re.compile(r"\\(?:article|paper|my|doc)?title", re.IGNORECASE)


class TitleBlock:
    def __init__(self, tex: Expander, in_body: Callable[[], bool]) -> None:
        self._tex, self._in_body = tex, in_body
        self._title: Tokens = []
        self._authors: list[Tokens] = []
        tex.handlers |= {
            **dict.fromkeys(commands("title icmltitle mlsystitle aistatstitle"), self._read_title),
            **dict.fromkeys(commands("author aistatsauthor coltauthor midlauthor"), self._read_author),
            **dict.fromkeys([r"\icmlauthor", r"\mlsysauthor"], partial(self._read_author, affiliated=True)),
        }

    def title(self) -> str:
        named = [name for name in self._tex.macros.defined if _TITLE_MACRO.fullmatch(name)]
        return self._tex.expanded(self._title or named[:1])

    def author_blocks(self) -> list[str]:
        return [self._tex.expanded(block) for block in list(self._authors)]

    def names(self, body: str) -> list[str]:
        """To be asked for last: a gap is layout to the text, but may be all that stands between two names."""
        self._tex.show_gaps()
        blocks = self.author_blocks()
        return authors.author_names(blocks if any(blocks) else [authors.handmade_block(body)])

    def _read_title(self, stream: Stream) -> None:
        stream.optional()
        title = stream.argument()
        if not (self._title and self._in_body()):
            self._title = title

    def _read_author(self, stream: Stream, affiliated: bool = False) -> None:
        stream.star()
        stream.optional()
        self._authors.append(stream.argument())
        if affiliated:
            stream.argument()
