"""What Word works out when it shows a document: inherited formatting, and the numbers of list items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OFF = (None, "0", "false", "off")
_ROMAN = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50},
    **{"xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}


def value(node: Any, path: str, attribute: str = "val") -> str | None:
    """A setting such as `rPr/strike`. One that is present without a value is switched on."""
    found = None if node is None else node.find("/".join(W + step for step in path.split("/")))
    return None if found is None else str(found.get(W + attribute, "1"))


def _by(root: Any, tag: str, key: str) -> dict[str, Any]:
    return {} if root is None else {node.get(W + key): node for node in root.iterchildren(W + tag)}


class Styles:
    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = _by(styles, "style", "styleId")
        self._lists = _by(numbering, "num", "numId")
        self._schemes = _by(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def lineage(self, style: str | None) -> Iterator[Any]:
        """A style, and then those that it is based on."""
        seen = set()
        while style in self._styles and style not in seen:
            seen.add(style)
            yield self._styles[style]
            style = value(self._styles[style], "basedOn")

    def label(self, paragraph: Any) -> str:
        """The number or bullet before a paragraph. Call it once for each, in reading order."""
        chain = [paragraph, *self.lineage(value(paragraph, "pPr/pStyle"))]
        name = inherited(chain, "pPr/numPr/numId")
        if name not in self._lists:
            return ""
        depth = min(int(inherited(chain, "pPr/numPr/ilvl") or 0), 8)
        scheme = value(self._lists[name], "abstractNumId")
        if link := value(self._schemes.get(scheme or ""), "numStyleLink"):
            linked = value(self._styles.get(link), "pPr/numPr/numId")
            scheme = value(self._lists.get(linked or ""), "abstractNumId")
        levels = _by(self._schemes.get(scheme or ""), "lvl", "ilvl")
        overrides = _by(self._lists[name], "lvlOverride", "ilvl")
        levels |= {at: level for at, node in overrides.items() for level in node.iterchildren(W + "lvl")}
        level = levels.get(str(depth))
        if value(level, "numFmt") == "bullet":
            return "  " * depth + "- "

        def start(at: int) -> int:
            return int(value(levels.get(str(at)), "start") or 1)

        # Lists that share a scheme count on from each other, unless one says where it starts.
        counts = {at: count for at, count in self._counts[scheme].items() if at <= depth}
        restart = None if (name, depth) in self._begun else value(overrides.get(str(depth)), "startOverride")
        counts[depth] = int(restart) if restart else counts.get(depth, start(depth) - 1) + 1
        self._counts[scheme] = counts
        self._begun.add((name, depth))

        def number(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            return _spelt(counts.get(at, start(at)), value(levels.get(str(at)), "numFmt") or "")

        text = re.sub(r"%(\d)", number, value(level, "lvlText") or "")
        return "  " * depth + text + " " if text else ""


def inherited(chain: list[Any], path: str, attribute: str = "val") -> str | None:
    return next((found for node in chain if (found := value(node, path, attribute)) is not None), None)


def is_shown(chain: list[Any]) -> bool:
    """Whether a run, followed by its styles, is neither hidden nor struck."""
    return all(inherited(chain, f"rPr/{name}") in OFF for name in ("vanish", "strike", "dstrike"))


def _spelt(number: int, form: str) -> str:
    text = "" if form == "none" else str(number)
    if form.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
