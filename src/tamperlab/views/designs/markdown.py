"""Markdown as designs use it: tables and TeX formulas, but no HTML, links or images."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

_DISPLAY = r"\$\$([^$]{1,2000})\$\$|\\\[((?:(?!\\\[).){1,2000}?)\\\]"
FORMULA = re.compile(
    _DISPLAY + r"|\\\(((?:(?!\\\().){1,2000}?)\\\)"
    # Pandoc's rule, which leaves "$5 and $10" alone.
    r"|\$(?!\s)([^$`]{1,2000})(?<![\s\\])\$(?!\d)",
    re.DOTALL,
)
_FORMULA_LINES = re.compile(rf"(?:{_DISPLAY})(?=[ \t]*$)", re.DOTALL | re.MULTILINE)
# Read as emphasis, `2*3 and 4*5` would show as 23 and 45, and `__init__` as init.
_LITERAL = re.compile(r"(?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9(])|(?<=\))\*+(?=[A-Za-z0-9(])|_+")


def _inline(state: StateInline, silent: bool) -> bool:
    for kind, pattern in (("formula", FORMULA), ("text", _LITERAL)):
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0).content = found[0]
            state.pos = found.end()
            return True
    return False


def _formula_lines(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Lines of a displayed formula that start with `+` or `-` are no list."""
    found = _FORMULA_LINES.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[end - 1])
    if not found or "\n\n" in found[0]:
        return False
    if not silent:
        state.line = line + found[0].count("\n") + 1
        token = state.push("formula", "", 0)
        token.content, token.map = found[0], [line, state.line]
    return True


PARSER = MarkdownIt("zero").enable(
    [
        *("blockquote", "code", "fence", "heading", "hr", "lheading", "list", "table"),
        *("backticks", "emphasis", "escape", "newline"),
    ]
)
PARSER.disable("text_join")
PARSER.inline.ruler.before("escape", "formula", _inline)
PARSER.block.ruler.before("fence", "formula", _formula_lines, {"alt": ["paragraph"]})
