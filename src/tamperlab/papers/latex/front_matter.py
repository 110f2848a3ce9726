"""The title block: a plain title, and what a preamble prints."""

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
    commands("""thanks Thanks footnote footnotetext textsuperscript inst label IEEEauthorblockA authorblockA
        IEEEauthorrefmark authorrefmark IEEEmembership IEEEcompsocitemizethanks authornote titlenote affmark
        affaddr affilnum altaffilmark corref fnref tnoteref thanksref thanksmark orcidID href""")
)
_BARE_MARKS = set(commands("footnotemark authornotemark samethanks dag ddag textdagger textdaggerdbl"))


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
    stream, parts = Stream(lex(without_asides(latex))), []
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


def without_asides(latex: str, mark: str = "") -> str:
    """With `mark` in place of each footnote, affiliation and link address."""
    stream, kept = Stream(lex(latex)), []
    while stream.rest:
        token = stream.rest.pop()
        if token in _ASIDES or token in _BARE_MARKS or token.startswith("\\begin{tabular"):
            stream.optional()
            if token not in _BARE_MARKS:
                stream.argument()
            if mark and not token.startswith(("\\begin", "\\href")):
                kept.append(mark)
        else:
            kept.append(token)
    return join(kept)
