"""From a PDF's placed characters to lines, with superscripts marked and margin line numbers left out."""

import re
import unicodedata
from collections import defaultdict
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from tamperlab.documents.document import script

# Distances are shares of the font size.
_WORD_GAP = 0.2
_LINE_STEP = 0.7
_SCRIPT_SHIFT = 0.07
_SCRIPT_SIZE = 0.9
_MARGIN = 0.25
_SHORTEST_COUNT = 3
_FULL_PAGE = 20
_NEGATED = re.compile("(?:\u0338 ?|/(?=∈))([=∈≡∼≈<>≤≥⊂⊆])")


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    spaced: bool
    turned: bool = False


class Page(NamedTuple):
    width: float
    glyphs: list[Glyph]


Word = list[Glyph]


def page_texts(pages: list[Page]) -> list[str]:
    words = [_words(page.glyphs) for page in pages]
    columns = [_margin_columns(found, page.width) for found, page in zip(words, pages, strict=True)]
    counted = {edge for page in columns for edge, column in page.items() if _counts(column)}
    texts = []
    for found, page in zip(words, columns, strict=True):
        numbers = {id(word) for edge in counted & page.keys() for word in page[edge]}
        lines = _lines([word for word in found if id(word) not in numbers])
        # PDFium gives a character beyond U+FFFF, such as a mathematical letter, in two halves.
        text = "\n".join(map(_line_text, lines)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        texts.append(_with_signs(_with_notes(text, lines)).strip(" \n"))
    return texts


def _with_notes(text: str, lines: list[list[Word]]) -> str:
    """A footnote's mark on a number is no power. A note starts with its number, small and raised."""
    for line in lines:
        glyphs = [glyph for word in line[:2] for glyph in word]
        mark = "".join(glyph.text for glyph in takewhile(lambda glyph: glyph.text.isdecimal(), glyphs))
        if not mark or len(mark) == len(glyphs):
            continue
        first, body = glyphs[0], glyphs[len(mark)]
        is_raised = first.baseline - body.baseline > _SCRIPT_SHIFT * body.size
        power = script("^", mark)
        # Of several, nothing tells which is the mark.
        if is_raised and first.size < _SCRIPT_SIZE * body.size and text.count(power) == 1:
            text = re.sub(rf"(?<=\d){re.escape(power)}", f"[^{mark}]", text)
    return text


def _with_signs(text: str) -> str:
    """TeX draws a negated relation in two pieces, and sets a root's sign above its line."""
    text = _NEGATED.sub(lambda found: unicodedata.normalize("NFC", found[1] + "\u0338"), text)
    return re.sub(r"\s?√\n", " √", text)


def _words(glyphs: list[Glyph]) -> list[Word]:
    words: list[Word] = []
    for glyph in glyphs:
        if words and not glyph.spaced and _adjoins(words[-1][-1], glyph):
            words[-1].append(glyph)
        else:
            words.append([glyph])
    return words


def _adjoins(last: Glyph, glyph: Glyph) -> bool:
    size = max(last.size, glyph.size)
    is_level = abs(glyph.baseline - last.baseline) < _LINE_STEP * size
    return is_level and glyph.left - last.right < _WORD_GAP * size and last.left - glyph.right < 2 * size


def _text(word: Word) -> str:
    return "".join(glyph.text for glyph in word)


def _margin_columns(words: list[Word], width: float) -> dict[tuple[str, int], list[Word]]:
    """Whole numbers that stand left or right of all other text, by the edge at which they line up."""
    upright = [word for word in words if not word[0].turned]
    numbers = [word for word in upright if len(word) < 6 and _text(word).isdecimal()]
    prose = [word for word in upright if not _text(word).isdecimal()]
    # A running head or foot may reach into the margin.
    heights = [word[0].baseline for word in numbers]
    low, high = min(heights, default=0) - 2, max(heights, default=0) + 2
    body = [word for word in prose if len(numbers) < _FULL_PAGE or low <= word[0].baseline <= high] or prose
    left = min([width * _MARGIN, *(word[0].left for word in body)])
    right = max([width * (1 - _MARGIN), *(word[-1].right for word in body)])
    columns = defaultdict(list)
    for word in numbers if prose else ():
        if word[-1].right < left or word[0].left > right:
            columns["left", round(word[0].left / 2)].append(word)
            columns["right", round(word[-1].right / 2)].append(word)
    return columns


def _counts(column: list[Word]) -> bool:
    values = [int(_text(word)) for word in sorted(column, key=lambda word: -word[0].baseline)]
    steps = [after - before for before, after in pairwise(values)]
    return len(values) >= _SHORTEST_COUNT and any(steps.count(step) > 0.8 * len(steps) for step in (1, 5))


def _lines(words: list[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    last = None
    for word in words:
        main = max(word, key=lambda glyph: glyph.size)
        if last and abs(main.baseline - last.baseline) < _LINE_STEP * max(main.size, last.size):
            lines[-1].append(word)
            last = main if main.size >= last.size else last
        else:
            lines.append([word])
            last = main
    return lines


def _with_fractions(line: list[Word]) -> list[Word]:
    """Within a line, one word centred above the next is a fraction."""
    words = line[:1]
    for under in line[1:]:
        over, size = words[-1], under[0].size
        is_centred = abs(over[0].left + over[-1].right - under[0].left - under[-1].right) < size / 5
        if is_centred and over[0].baseline - under[0].baseline > size / 2:
            parts = (_line_text([word]) for word in (over, under))
            text = "/".join(part if part.isalnum() else f"({part})" for part in parts)
            middle = (over[0].baseline + under[0].baseline) / 2
            right = max(over[-1].right, under[-1].right)
            words[-1] = [over[0]._replace(text=text, right=right, baseline=middle - size / 8)]
        else:
            words.append(under)
    return words


def _line_text(line: list[Word]) -> str:
    """A script is smaller than the character that it follows, and off its baseline."""
    pieces: list[tuple[str, str]] = []
    base: Glyph | None = None
    last: Glyph | None = None
    for word in _with_fractions(line):
        for glyph in word:
            mark = ""
            if (
                base
                and last
                and glyph.size < _SCRIPT_SIZE * base.size
                and glyph.left - last.right < base.size / 2
            ):
                shift = (glyph.baseline - base.baseline) / base.size
                mark = "^" if shift > _SCRIPT_SHIFT else "_" if shift < -_SCRIPT_SHIFT else ""
            is_apart = last and glyph is word[0] and not (mark and glyph.left - last.right < glyph.size / 4)
            pieces.append((mark, " " * bool(is_apart) + glyph.text))
            base, last = base if mark else glyph, glyph
    runs = groupby(pieces, key=lambda piece: piece[0])
    return "".join(script(mark, "".join(text for _, text in run)) for mark, run in runs)
