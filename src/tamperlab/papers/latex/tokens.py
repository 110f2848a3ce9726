r"""LaTeX as tokens, and reading a command's arguments from them.

A token is a command, a brace, a bracket, a parameter, `\begin{name}`, `\end{name}`, a run of text, or a whole
verbatim passage. Joined, the tokens are the source without its comments.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from tamperlab.errors import InputError

Tokens = list[str]


def names(spaced: str) -> list[str]:
    return spaced.split()


def commands(spaced: str) -> Tokens:
    return [f"\\{name}" for name in spaced.split()]


MAX_STEPS = 2_000_000
VERBATIM = frozenset(
    names("""verbatim verbatim* Verbatim Verbatim* BVerbatim spverbatim lstlisting minted tcblisting
        filecontents filecontents*""")
)
_NEW_VERBATIM = re.compile(
    r"\\(?:lstnewenvironment|newtcblisting|(?:New|Declare)TCBListing|DefineVerbatimEnvironment)"
    r"\s*(?:\[[^\[\]]*\])?\{(\w+)\}"
)
_NEW_INLINE = re.compile(r"\\newmint(inline)?\s*(?:\[(\w+)\])?\{(\w+)\}")
_OPTIONS = r"(?:\[(?:[^\[\]\n]|\[[^\[\]\n]{0,40}\]){0,200}+\])?"
_BRACED_CODE = r"\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,300}+\}){0,300}+\}){0,300}+\}"


def verbatim_defined_in(source: str) -> set[str]:
    """The names of verbatim environments, and of commands for inline code with their backslash."""
    inline = {f"\\{name or language + suffix}" for suffix, name, language in _NEW_INLINE.findall(source)}
    return {*_NEW_VERBATIM.findall(source), *inline}


def _code_with_percent(defined: Iterable[str]) -> str:
    """A pattern for inline code that holds `%`. Other code is lexed as usual, as it may hold a parameter."""
    command = "|".join([r"\\(?:lstinline|Verb\*?|spverb)", *map(re.escape, defined)])
    return rf"""(?: (?:{command}){_OPTIONS} | \\mint(?:inline)?{_OPTIONS}\{{[^{{}}\n]{{1,40}}\}} )
        (?: (?!{_BRACED_CODE.replace("[^", "[^%")}) {_BRACED_CODE}
          | (?P<mark>[^\w\s{{}}\[\\*%\#]) (?:(?!(?P=mark))[^\n%]){{0,300}}+ % [^\n]{{0,300}}?(?P=mark) )"""


@lru_cache(maxsize=8)
def _lexer(verbatim: frozenset[str]) -> re.Pattern[str]:
    inline = {name for name in verbatim if name.startswith("\\")}
    environments = "|".join(map(re.escape, sorted(verbatim - inline)))
    return re.compile(
        rf"""%[^\n]*(?:\n[ \t]*+(?!\n))?
        | \\begin\{{pgfpicture\}}(?s:.*?)(?:\\end\{{pgfpicture\}}|\Z)
        | ( [^\\{{}}\[\]%\#]+
          | \\begin\{{({environments})\}}(?!\s*\}})(?s:.*?)(?:\\end\{{\2\}}|\Z)
          | \\(?:begin|end)[ ]*\{{[\w*@ -]{{1,60}}\}}
          | \\(?:verb\*?|lstinline(?!.\#[1-9]))([^\w\s{{}}\[\\*])[^\n]{{0,300}}?\3
          | {_code_with_percent(sorted(inline))}
          | \\(?:url|href|path|nolinkurl|lstinline)\{{[^{{}}\n%]*+%[^{{}}\n]*+\}}
          | \\[A-Za-z@]+ | \\(?s:.) | \#[1-9\#] | (?s:.) )""",
        re.VERBOSE,
    )


def lex(source: str, verbatim: frozenset[str] = VERBATIM) -> Tokens:
    tokens = [found[0] for found in _lexer(verbatim).findall(source) if found[0]]
    return [t.replace(" ", "", 1) if t.startswith(("\\begin {", "\\end {")) else t for t in tokens]


def is_word(token: str) -> bool:
    """Whether the token is a command whose name is made of letters."""
    return token[0] == "\\" and token[1:].replace("@", "a").isalpha()


def is_verbatim(token: str) -> bool:
    return token.startswith("\\begin{") and token.find("}") < len(token) - 1


def join(tokens: Iterable[str]) -> str:
    r"""The tokens as source text, without gluing `\alpha` and `x` into another command."""
    parts, previous = [], " "
    for token in tokens:
        if previous[0] == "\\" and token[0].isalpha() and is_word(previous):
            parts.append(" ")
        parts.append(token)
        previous = token
    return "".join(parts)


class Budget:
    """Bounds the work done on one paper, whatever its macros and includes do."""

    def __init__(self) -> None:
        self.left = MAX_STEPS
        self._allowance = 3 * MAX_STEPS

    def allow_for(self, source: str) -> None:
        """Reading a file once is no repetition, so it adds to the budget, up to what 5 MB can need."""
        steps = min(len(source), self._allowance)
        self._allowance -= steps
        self.left += steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise InputError(
                f"its macros and includes expand past the limit (5 MB of text, or {MAX_STEPS:,} steps). "
                "Remove the macro or file that repeats, or give the paper's PDF."
            )


class Stream:
    """Tokens still to be read. The next one is last, so that an expansion is put back cheaply."""

    def __init__(self, tokens: Tokens, budget: Budget | None = None) -> None:
        self.rest: Tokens = []
        self.budget = budget or Budget()
        self.push(tokens)

    def push(self, tokens: Tokens) -> None:
        self.budget.spend(len(tokens) + sum(map(len, tokens)) // 16)
        self.rest.extend(reversed(tokens))

    def peek(self) -> str:
        """The next token that is not white space, or nothing at the end."""
        for token in reversed(self.rest):
            if not token.isspace():
                return token
            self.budget.spend(1)
        return ""

    def skip_space(self) -> None:
        while self.rest and self.rest[-1].isspace():
            self.rest.pop()

    def match(self, pattern: re.Pattern[str]) -> str:
        """Take the start of a run of text, if it fits the pattern."""
        text = self.rest[-1] if self.rest else ""
        found = pattern.match(text) if text[:1] not in "\\{}[]" else None
        if not found or not found.end():
            return ""
        self.rest.pop()
        if found.end() < len(text):
            self.push([text[found.end() :]])
        return found.group()

    def star(self) -> bool:
        return bool(self.match(_STAR))

    def token(self) -> str:
        """One command or one character."""
        self.skip_space()
        return self.match(_CHARACTER).strip() or (self.rest.pop() if self.rest else "")

    def argument(self) -> Tokens:
        """A braced group without its braces, or one token. A group that never closes is left unread."""
        following = self.peek()
        if following == "{":
            return self._enclosed("}") or []
        return [] if following in ("", "}") else [self.token()]

    def optional(self) -> Tokens | None:
        return self._enclosed("]") if self.peek() == "[" else None

    def name(self) -> str:
        return "".join(self.argument()).strip()

    def until(self, end: str) -> Tokens | None:
        """Read past `end` outside braces and give what preceded it; or None, unread, if it never comes."""
        rest, depth, in_text = self.rest, 0, end[0] not in "\\{}[]"
        taken: Tokens = []
        while rest and depth >= 0:
            token = rest.pop()
            if depth == 0 and token == end:
                return taken
            if depth == 0 and in_text and token[0] != "\\" and end in token:
                before, _, after = token.partition(end)
                self.push([after] if after else [])
                return [*taken, before] if before else taken
            taken.append(token)
            depth += (token == "{") - (token == "}")
        self.push(taken)
        return None

    def skip_past(self, end: str) -> bool:
        """Drop everything through `end`, balanced or not. Nothing is dropped if it never comes."""
        for distance, token in enumerate(reversed(self.rest), 1):
            if token == end:
                del self.rest[-distance:]
                return True
        self.budget.spend(len(self.rest))
        return False

    def _enclosed(self, closing: str) -> Tokens | None:
        self.skip_space()
        opening = self.rest.pop()
        inside = self.until(closing)
        if inside is None:
            self.rest.append(opening)
        return inside


_STAR = re.compile(r" *\*")
_CHARACTER = re.compile(r"\s*(?:#[1-9#]|\S)")
