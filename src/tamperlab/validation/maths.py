"""TeX formulas as MathML trees, which browsers typeset with no script or font from the network."""

import html
import re
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_LONGEST = 2000
# Definitions can expand without end, and phantoms would hide text from the validator.
_UNSAFE = re.compile(
    r"\\(?:(?:re)?newcommand|newenvironment|def|let|DeclareMathOperator|[hv]?phantom)(?![a-zA-Z])"
)
_TAG = re.compile(
    r"math|mrow|mi|mn|mo|mtext|mspace|msub|msup|msubsup|munder|mover|munderover|mfrac|msqrt|mroot"
    r"|mtable|mtr|mtd"
)
_ATTRIBUTE = re.compile(r"accent|display(style)?|fence|form|linethickness|mathvariant|stretchy|width")


def mathml(tex: str, *, display: bool) -> dict[str, Any] | None:
    """A tree of known tags and attributes, or None where the source itself should be shown."""
    if len(tex) > _LONGEST or _UNSAFE.search(tex) or tex.count("{") != tex.count("}"):
        return None
    tex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", tex)
    try:
        return _tree(convert_to_element(tex, display="block" if display else "inline"))
    except Exception:  # latex2mathml's errors share no base class.
        return None


def _tree(element: Element) -> dict[str, Any]:
    return {
        "tag": element.tag if _TAG.fullmatch(element.tag) else "mrow",
        "attributes": {name: value for name, value in element.attrib.items() if _ATTRIBUTE.fullmatch(name)},
        "text": html.unescape(element.text or ""),
        "children": [_tree(child) for child in element],
    }
