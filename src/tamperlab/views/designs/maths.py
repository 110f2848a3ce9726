"""TeX formulas as MathML, which browsers typeset with no script or font from the network."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from tamperlab.views.designs.marks import Marks, escaped

# Definitions can expand without end, and phantoms would hide text from the reader.
_UNSAFE = re.compile(
    r"\\(?:(?:re)?newcommand|newenvironment|def|let|DeclareMathOperator|[hv]?phantom)(?![a-zA-Z])"
)
_TAG = re.compile(
    r"math|mrow|mi|mn|mo|mtext|mspace|msub|msup|msubsup|munder|mover|munderover|mfrac|msqrt|mroot"
    r"|mtable|mtr|mtd"
)
_ATTRIBUTE = re.compile(
    r"(accent|columnalign|display(style)?|fence|form|mathvariant|stretchy)=[a-z-]+|linethickness=0|width=[0-2][.\d]*em"
)
_BREAK_BEFORE = set("+−=<>≤≥≈×⋅·→")
_ONE_LINE = 12


def typeset(formula: str) -> Element | None:
    """A formula with its delimiters, in known tags and attributes. None if it cannot be shown in full."""
    edge = 2 if formula.startswith(("$$", "\\")) else 1
    # Whoever writes "20%" in a design means per cent, not a comment.
    tex = re.sub(r"(?<!\\)%", r"\\%", formula[edge:-edge])
    if _UNSAFE.search(tex) or tex.count("{") != tex.count("}"):
        return None
    tex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", tex)
    try:
        tree = convert_to_element(tex, display="block" if formula.startswith(("$$", "\\[")) else "inline")
    except Exception:  # latex2mathml's errors share no base class.
        return None
    for node in tree.iter():
        node.tag = node.tag if _TAG.fullmatch(node.tag) else "mrow"
        node.attrib = {k: v for k, v in node.attrib.items() if _ATTRIBUTE.fullmatch(f"{k}={v}")}
        node.text = html.unescape(node.text or "")
    shown = Counter(unicodedata.normalize("NFKC", "".join(tree.itertext())))
    return tree if Counter(re.findall("[0-9]", tex)) <= shown else None


def formula_html(marks: Marks, start: int, end: int) -> str:
    """A marked formula is followed by its source, where the mark is exact and no change can look alike."""
    shown = _html(marks.text[start:end])
    if shown and not marks.touch(start, end):
        return shown + marks.points(end)
    return f'{shown}<code class="tex">{marks.html(start, end)}</code>'


@lru_cache(maxsize=4096)
def _html(formula: str) -> str:
    if (tree := typeset(formula)) is None:
        return ""
    block = tree.get("display") == "block"
    opening = '<math displaystyle="true">' if block else "<math>"
    pieces = "<wbr>".join(f"<span>{opening}{piece}</math></span>" for piece in _pieces(tree))
    title = escaped(formula).replace('"', "&quot;")
    return f'<span class="formula{" displayed" * block}" title="{title}">{pieces}</span>'


def _pieces(tree: Element) -> Iterator[str]:
    """Browsers do not wrap a formula, so a long one is cut before its operators."""
    terms = [term for row in tree for term in row]
    piece = ""
    for term in terms:
        if piece and len(terms) > _ONE_LINE and term.text in _BREAK_BEFORE:
            yield piece
            piece = ""
            term.set("form", "infix")
        piece += _markup(term)
    yield piece


def _markup(node: Element) -> str:
    attributes = "".join(f' {name}="{value}"' for name, value in node.attrib.items())
    return f"<{node.tag}{attributes}>{escaped(node.text or '')}{''.join(map(_markup, node))}</{node.tag}>"
