"""Finding a model's quote in the text that it is said to come from."""

import re
import unicodedata

_WORD = re.compile(r"\w+|[<>≤≥=+]|(?<!\w)-(?=\d)")


class Quotable:
    """A text prepared for look-ups. Case, spacing, punctuation and markup may differ; words may not."""

    def __init__(self, text: str) -> None:
        words = list(_WORD.finditer(text))
        self._spans = [word.span() for word in words]
        self._plain = _plain([word.group() for word in words])

    def find(self, quote: str) -> tuple[int, int] | None:
        """Where the quote first starts and ends in the text, or None if it is not there."""
        words = _WORD.findall(quote)
        at = self._plain.find(_plain(words)) if words else -1
        if at < 0:
            return None
        first = self._plain.count("\0", 0, at)
        return self._spans[first][0], self._spans[first + len(words) - 1][1]


def _plain(words: list[str]) -> str:
    return unicodedata.normalize("NFKC", "\0" + "\0".join(words) + "\0").casefold()
