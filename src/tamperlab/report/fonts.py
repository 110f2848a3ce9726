"""Installed fonts for the letters that a figure's own font lacks."""

from functools import cache

import matplotlib
from matplotlib import font_manager

from tamperlab.views.formats import one_line


def drawable(text: str) -> str:
    """A letter that no font has is given by its code, since boxes would make two names look alike."""
    return "".join(c if c.isascii() or _family(c) else f"[U+{ord(c):04X}]" for c in one_line(text))


def families(text: str) -> list[str]:
    """The configured fonts, and then those that `text` needs."""
    needed = {family for c in one_line(text) if not c.isascii() and (family := _family(c))}
    return list(dict.fromkeys([*matplotlib.rcParams["font.family"], *sorted(needed)]))


@cache
def _family(letter: str) -> str | None:
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    if usual.get_char_index(ord(letter)):
        return usual.family_name
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        # Matplotlib's Last Resort font has a box for every letter.
        plain = font.style == "normal" and font.weight in (400, 500) and "Last Resort" not in font.name
        if plain and ord(letter) in _letters(font.fname):
            return font.name
    return None


@cache
def _letters(file: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(file).get_charmap())
    except (OSError, RuntimeError):  # Matplotlib's list outlives a font that was removed.
        return frozenset()
