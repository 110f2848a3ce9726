"""The title block: a plain title, the authors' names, and what a preamble prints."""

import re
import unicodedata

from tamperlab.papers.latex.tokens import Stream, Tokens, commands, join, lex, names

_ACCENTS = dict(
    zip(
        "`'^\"~=.uvHcrkd",
        "\u0300\u0301\u0302\u0308\u0303\u0304\u0307\u0306\u030c\u030b\u0327\u030a\u0328\u0323",
        strict=True,
    )
)
_LETTERS = {
    **dict(zip(names("o O l L ss ae AE oe aa AA DJ dj"), "øØłŁßæÆœåÅĐđ", strict=True)),
    **{name: name for name in names("i j & % _ TeX LaTeX")},
}
_ASIDES = set(
    commands("""thanks footnote textsuperscript inst label IEEEauthorblockA IEEEauthorrefmark IEEEmembership
        authornote affmark""")
)
_BETWEEN_AUTHORS = re.compile(r"\\(?:and|And|AND|name|Name|IEEEauthorblockN)\b|\\asep")
_BETWEEN_NAMES = re.compile(r",|;|\band\b|\\?&|\\q?quad\b|\\enspace|\\;|~{2,}")
_INSTITUTION = re.compile(
    r"(?i)\b(?:univ\w+|institut\w*|college|school|dep(?:t|artment)|lab(?:s|orator\w+)?|research\w*|cent(?:er|re)"
    r"|academy|inc|ai|google|deepmind|eth|tech\w*|sciences?|equal|correspond\w+|anonymous|group|team)\b"
)


def printed_parts(preamble: Tokens) -> Tokens:
    """The abstract and the teaser figure, which some classes take before the document begins."""
    kept: Tokens = []
    inside = False
    for token in preamble:
        inside = inside or token in ("\\begin{abstract}", "\\begin{teaserfigure}")
        if inside:
            kept.append(token)
            inside = token not in ("\\end{abstract}", "\\end{teaserfigure}")
    return kept


def has_words(latex: str) -> bool:
    return bool(re.search(r"[^\W_]", re.sub(r"\\(?:begin|end)\{[\w*]*\}|\\[A-Za-z@]+", "", latex)))


def notes(author_block: str) -> list[str]:
    stream, found = Stream(lex(author_block)), []
    while stream.skip_past("\\thanks"):
        found.append(f"\\thanks{{{' '.join(join(stream.argument()).split())}}}")
    return found


def plain_text(latex: str) -> str:
    """A title or a name without its markup."""
    stream, parts = Stream(lex(_without_asides(latex))), []
    while stream.rest:
        token = stream.rest.pop()
        name = token[1:]
        if token[0] != "\\":
            parts.append(re.sub(r"[{}$]", "", token).replace("~", " "))
        elif name in _ACCENTS:
            parts.append(stream.name().strip("{}\\ ") + _ACCENTS[name])
        elif name in _LETTERS:
            parts.append(_LETTERS[name])
        elif name in ("\\", "newline", "linebreak", "quad", ","):
            stream.optional()
            parts.append(" ")
        else:
            parts.append(_greek(name))
    text = "".join(parts).replace("``", "“").replace("''", "”")
    return " ".join(unicodedata.normalize("NFC", text).split())


def _greek(name: str) -> str:
    case = "CAPITAL" if name[:1].isupper() else "SMALL"
    try:
        return unicodedata.lookup(
            f"GREEK {case} LETTER {name.removeprefix('var').upper().replace('MBD', 'MD')}"
        )
    except (KeyError, UnicodeError):
        return ""


def _without_asides(latex: str) -> str:
    stream, kept = Stream(lex(latex)), []
    while stream.rest:
        token = stream.rest.pop()
        if token in _ASIDES or token == "\\footnotemark" or token.startswith("\\begin{tabular"):
            stream.optional()
            if token != "\\footnotemark":
                stream.argument()
        else:
            kept.append(token)
    return join(kept)


def author_names(blocks: list[str]) -> list[str]:
    """Names from `\\author` blocks. Their layout is free, so this can miss a name or take a place for one."""
    names: list[str] = []
    for block in blocks:
        block = re.sub(r"\$[^$]{0,200}\$", ",", _without_asides(block))
        for entry in _BETWEEN_AUTHORS.split(block):
            names += _leading_names(re.split(r"\\(?:email|Email|addr)\b", entry)[0])
    return list(dict.fromkeys(names))


def _leading_names(entry: str) -> list[str]:
    """Names come first. They run on to a further line only where a line holds several."""
    names: list[str] = []
    for line in re.split(r"\\\\(?:\[[^\[\]]*\])?", entry):
        parts = [
            text for part in _BETWEEN_NAMES.split(line) if (text := plain_text(part).strip("*†‡0123456789 "))
        ]
        found = [part for part in parts if _is_name(part)]
        if names and len(found) < len(parts):
            break
        names += found
        if len(parts) == 1:
            break
    return names


def _is_name(text: str) -> bool:
    words = text.split()
    capitalised = 2 <= len(words) <= 6 and not words[0][0].islower() and not words[-1][0].islower()
    return capitalised and not re.search(r"[@\d:/]", text) and not _INSTITUTION.search(text)
