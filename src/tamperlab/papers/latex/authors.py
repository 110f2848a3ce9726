"""The authors' names. A title block has no fixed layout, so this can miss a name or take a place for one."""

import re

from tamperlab.papers.latex.front_matter import plain_text, without_asides
from tamperlab.papers.latex.tokens import Stream, commands, join, lex

LONGEST_OPENING = 5_000
_MARK = "†"
"""Stands for any footnote or affiliation mark. One ends a name, or opens the affiliation that it numbers."""
_MATHS = re.compile(r"\$([^$]{0,200})\$|\\\((.{0,200}?)\\\)", re.DOTALL)
_TEXT_IN_MATHS = commands("text textbf textrm textit textsc")
_BETWEEN_AUTHORS = re.compile(r"\\(?:and|And|AND|name|Name|(?:IEEE)?authorblockN)\b|\\asep")
_BETWEEN_LINES = re.compile(r"\\\\\*?(?:\[[^\[\]]*\])?|\\(?:newline|linebreak)\b")
_BETWEEN_NAMES = re.compile(
    r"(?<!\\),(?! ?[JS]r\b)|;|\band\b|\\?&|\\(?:q?quad|en(?:space|skip)|textbullet)\b|~{2,}|[†‡*∗·•¹²³⁴-⁹]"
    r"|(?<=\})\s+(?=\\textbf\{[^{}\s]+\s+[^{}\s])"
)
_INSTITUTION = re.compile(
    r"(?i)\b(?:univ\w+|institut\w*|college|school|dep(?:t|artment)|lab(?:s|orator\w+)?|research\w*|cent(?:er|re)"
    r"|academy|inc|google|deepmind|eth|tech\w*|sciences?|equal|correspond\w+|anonymous|group|team|(?-i:AI))\b"
)


def author_names(blocks: list[str]) -> list[str]:
    r"""The names in `\author` blocks."""
    names: list[str] = []
    for block in blocks:
        for entry in _BETWEEN_AUTHORS.split(_marked(block)):
            names += _leading_names(re.split(r"\\(?:email|Email|addr)\b", entry)[0])
    return list(dict.fromkeys(names))


def handmade_block(body: str) -> str:
    """What precedes the abstract, if it opens with a name that has an affiliation mark."""
    opening, *rest = re.split(r"\\begin\{abstract\}|\\section\b", body[:LONGEST_OPENING], maxsplit=1)
    first, mark, _ = _marked(opening).partition(_MARK)
    return opening if rest and mark and _is_name(plain_text(first)) else ""


def _marked(block: str) -> str:
    return _MATHS.sub(_words_in_maths, without_asides(block, _MARK))


def _words_in_maths(maths: re.Match[str]) -> str:
    """A name may be set as text inside a formula, for the sake of its superscript."""
    stream, words = Stream(lex(maths[1] or maths[2] or "")), []
    while token := stream.token():
        if token in ("^", "_"):
            stream.argument()
        elif token in _TEXT_IN_MATHS:
            words.append(join(stream.argument()))
    return " ".join(words) + _MARK


def _leading_names(entry: str) -> list[str]:
    """Names come first. They run on to a further line only where a line holds several, or ends in a comma."""
    names: list[str] = []
    marks_lead = plain_text(entry).startswith(_MARK)
    for line in _BETWEEN_LINES.split(entry):
        parts = [text for part in _BETWEEN_NAMES.split(line) if (text := _name_in(part))]
        found = [part for part in parts if _is_name(part)]
        spelt = plain_text(line)
        if names and parts and (len(found) < len(parts) or (spelt.startswith(_MARK) and not marks_lead)):
            break
        names += found
        if len(parts) == 1 and not spelt.endswith(","):
            break
    return names


def _name_in(part: str) -> str:
    return plain_text(part).strip("0123456789 ")


def _is_name(text: str) -> bool:
    words = text.split()
    capitalised = 2 <= len(words) <= 6 and not words[0][0].islower() and not words[-1][0].islower()
    return capitalised and not re.search(r"[@\d:/]", text) and not _INSTITUTION.search(text)
