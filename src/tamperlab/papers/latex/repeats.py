"""Keeping one copy of a file that both a paper and its supplement include."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tamperlab.papers.latex.tokens import Tokens

LONGEST_PHRASE = 80
_OPEN_SENTENCE = re.compile(r"[^.!?\s][ \t]*\Z")


class Repeats:
    """What the included files of a paper's documents have printed."""

    def __init__(self) -> None:
        self._earlier: dict[str, set[int]] = {}
        self._current: dict[str, set[int]] = {}
        self._comparing = False

    def next_document(self) -> None:
        for name, printed in self._current.items():
            self._earlier.setdefault(name, set()).update(printed)
        self._current = {}

    @contextmanager
    def once(self, name: str, out: Tokens) -> Iterator[None]:
        """Take back what a file adds to `out`, if it added the same to an earlier document."""
        start = len(out)
        outermost = name in self._earlier and not self._comparing
        self._comparing |= outermost
        yield
        text = "".join(out[start:]).strip()
        self._current.setdefault(name, set()).add(hash(text))
        if outermost:
            self._comparing = False
            if hash(text) in self._earlier[name] and not _is_value(text, out[max(start - 8, 0) : start]):
                del out[start:]


def _is_value(text: str, before: Tokens) -> bool:
    """Whether the text is a number or part of a sentence, which would leave a gap."""
    if len(text) > LONGEST_PHRASE:
        return False
    lead = "".join(before)
    in_sentence = _OPEN_SENTENCE.search(lead) and not lead.rstrip().endswith("}") and not text.endswith(".")
    return bool(in_sentence) or not re.search(r"(?<![\\\w])[^\W\d]{2}", text)
