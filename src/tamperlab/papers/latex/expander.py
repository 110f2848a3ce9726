"""One pass over a document, in the order in which TeX reads it: macros, conditionals and layout."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from tamperlab.papers.latex import conditions
from tamperlab.papers.latex.branches import Branches
from tamperlab.papers.latex.conditions import FALSE, TRUE
from tamperlab.papers.latex.macros import DEFINERS, Frozen, Macro, Macros, Recursive, constant
from tamperlab.papers.latex.tokens import Budget, Stream, Tokens, commands, is_word, join
from tamperlab.papers.latex.vocabulary import (
    LAYOUT,
    PLACED,
    PROGRAMMING,
    SPELLINGS,
    STANDARD,
    STRUCTURE,
    WRAPPERS,
)

Handler = Callable[[Stream], None]

MAX_NESTING = 40
_EQUALS = re.compile(r"\s*=\s*")
_DIMENSION = re.compile(
    r"[ =]*+[-+]?[0-9.]++(?: ?(?:pt|em|ex|in|cm|mm|mu)\b)?(?: (?:plus|minus) ?[0-9.]+[a-z]*)*"
)
_PARENTHESES = re.compile(r"\([a-z]*\)")


class Expander:
    """Reads tokens into `out`. Commands that reach other files are added to `handlers`."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self.out: Tokens = []
        self.macros = Macros()
        self.budget = Budget()
        self.warn = warn
        self.in_package = False
        self.finished = False
        self.hidden = {"comment", "CCSXML"}
        self._branches = Branches(self.macros, self.expanded, self._emit, warn)
        self._depth = 0
        self.handlers: dict[str, Handler] = {
            **self._branches.handlers,
            **{name: partial(self._define, name) for name in DEFINERS},
            **dict.fromkeys(commands("newboolean provideboolean newtoggle newbool"), self._new_switch),
            **dict.fromkeys(commands("setboolean settoggle setbool"), self._set_switch),
            **dict.fromkeys((r"\toggletrue", r"\booltrue"), partial(self._set_switch, value="true")),
            **dict.fromkeys((r"\togglefalse", r"\boolfalse"), partial(self._set_switch, value="false")),
            **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), partial(self._environment, bodies=2)),
            **dict.fromkeys((r"\NewEnviron", r"\RenewEnviron"), partial(self._environment, bodies=1)),
            r"\excludecomment": lambda stream: self.hidden.add(stream.name()),
            r"\includecomment": lambda stream: self.hidden.discard(stream.name()),
            r"\newif": self._newif,
            r"\let": self._let,
            r"\global": self._global,
            r"\csname": self._csname,
            r"\expandafter": self._expandafter,
        }

    def run(self, tokens: Tokens) -> None:
        stream = Stream(tokens, self.budget)
        rest, macros = stream.rest, self.macros
        expanding: list[tuple[str, int]] = []
        while rest and not self.finished:
            token = rest.pop()
            if token[0] != "\\":
                if token == "{":
                    macros.open_group()
                elif token == "}":
                    macros.close_group()
                self.out.append(token)
            elif token in macros.defined and self._expandable(token):
                self._expand(token, stream, expanding)
            else:
                self._command(token, stream)

    def expanded(self, tokens: Tokens) -> str:
        """The text of some tokens, which leave no trace in `out`."""
        if self._depth > MAX_NESTING:
            return join(tokens)
        self.budget.spend(4)
        saved, self.out = (self.out, self._branches.decided), []
        self._branches.decided = []
        self._depth += 1
        self.run(tokens)
        self._depth -= 1
        text = join(self.out)
        self.out, self._branches.decided = saved
        return text.strip()

    def show_gaps(self) -> None:
        r"""From here on, horizontal space comes out as `\quad`."""

        def gap(token: str, stream: Stream) -> None:
            self._drop_layout(LAYOUT[token], stream)
            self.out.append("\\quad")

        self.handlers |= {token: partial(gap, token) for token in commands("hspace hfill hfil hskip")}

    def _emit(self, token: str) -> None:
        if token:
            self.out.append(token)

    def _expandable(self, token: str) -> bool:
        if isinstance(token, Recursive):
            self.warn(f"{token} is defined in terms of itself, so it is expanded only once")
        if isinstance(token, Frozen | Recursive):
            return False
        return self._is_plain(self.macros.defined[token], depth=3)

    def _is_plain(self, macro: Macro, depth: int) -> bool:
        """Whether a macro expands to text, without programming or a package's unknown internals."""
        self.budget.spend(2 + len(macro.commands))
        for name in macro.commands:
            if "@" in name[1:] and name != "\\@" and name not in self.handlers:
                inner = self.macros.defined.get(name) or self.macros.defined.get(name.partition("@")[0])
                if inner is None or depth == 0 or not self._is_plain(inner, depth - 1):
                    return False
        return macro.commands.isdisjoint(PROGRAMMING)

    def _expand(self, name: str, stream: Stream, expanding: list[tuple[str, int]]) -> None:
        macro = self.macros.defined[name]
        body = macro.apply(stream)
        if not macro.parameters and stream.rest[-2:] == ["}", "{"]:
            del stream.rest[-2:]
        while expanding and expanding[-1][1] > len(stream.rest):
            expanding.pop()
        if len(expanding) > MAX_NESTING:
            looping = Counter(name for name, _ in expanding).most_common(1)[0][0]
            self.warn(f"{looping} never finishes expanding, so it is left as written")
            self.macros.defined.pop(looping, None)
            expanding.clear()
        expanding.append((name, len(stream.rest)))
        stream.push(body)

    def _command(self, token: str, stream: Stream) -> None:
        if handler := self.handlers.get(token):
            self.budget.spend(2)
            handler(stream)
        elif token in LAYOUT:
            if token.endswith("group"):
                (self.macros.open_group if token == "\\begingroup" else self.macros.close_group)()
            self._drop_layout(LAYOUT[token], stream)
        elif token in SPELLINGS:
            self._emit(SPELLINGS[token])
        elif token.startswith(("\\begin{", "\\end{")) and token.find("}") == len(token) - 1:
            self._boundary(token, stream)
        elif token.startswith("\\if") and conditions.opens_conditional(token, stream, self.macros):
            self._branches.enter(token, stream)
        elif "@" in token[2:] and is_word(token) and token[: token.index("@", 2)] in self.macros.defined:
            # Outside style files `@` is no letter: `\metric@10` is a macro and some text.
            stream.push([token[: token.index("@", 2)], token[token.index("@", 2) :]])
        else:
            self.out.append(token)

    def _drop_layout(self, signature: str, stream: Stream) -> None:
        kept: Tokens = []
        for kind in signature:
            if kind == "*":
                stream.star()
            elif kind == "[":
                stream.optional()
            elif kind in "=(":
                stream.match(_DIMENSION if kind == "=" else _PARENTHESES)
            elif kind == "K":
                kept = stream.argument()
            else:
                stream.argument()
        stream.push(kept)

    def _boundary(self, token: str, stream: Stream) -> None:
        name = token[token.index("{") + 1 : -1]
        if token.startswith("\\end"):
            self.macros.close_group()
        elif name in self.hidden and stream.skip_past(f"\\end{{{name}}}"):
            return
        else:
            self.macros.open_group()
            self._drop_layout(WRAPPERS.get(name) or PLACED.get(name, ""), stream)
        if name not in WRAPPERS:
            self.out.append(token)

    def _define(self, definer: str, stream: Stream) -> None:
        name, macro = DEFINERS[definer](stream)
        if definer in ("\\edef", "\\xdef") and not macro.parameters:
            macro = constant(self.expanded([str(token) for token in macro.body]))
        provided = name in self.macros.defined or name in LAYOUT
        if not (provided and definer.lower().startswith("\\provide")):
            self._assign(name, macro, everywhere=definer in ("\\gdef", "\\xdef"))

    def _assign(self, name: str, macro: Macro, *, everywhere: bool = False) -> None:
        reserved = name in STRUCTURE or name in self.handlers or name in SPELLINGS
        if (
            name.startswith("\\")
            and not reserved
            and not (self.in_package and (name in LAYOUT or name in STANDARD))
        ):
            self.macros.define(name, macro, everywhere=everywhere)

    def _global(self, stream: Stream) -> None:
        if stream.peek() == "\\let":
            stream.token()
            self._let(stream, everywhere=True)
        elif stream.peek() in ("\\def", "\\edef"):
            stream.push(["\\gdef" if stream.token() == "\\def" else "\\xdef"])

    def _let(self, stream: Stream, everywhere: bool = False) -> None:
        name = stream.token()
        stream.match(_EQUALS)
        if value := stream.token():
            self._assign(
                name, self.macros.defined.get(value) or Macro((Frozen(value),)), everywhere=everywhere
            )

    def _csname(self, stream: Stream) -> None:
        if name := self.expanded(stream.until("\\endcsname") or []):
            stream.push([f"\\{name}"])

    def _expandafter(self, stream: Stream) -> None:
        first = stream.token()
        if stream.peek() == "\\csname":
            stream.token()
            self._csname(stream)
        stream.push([first] if first else [])

    def _environment(self, stream: Stream, bodies: int) -> None:
        name, opening = DEFINERS["\\newcommand"](stream)
        if bodies == 2:
            stream.argument()
        swallows = {"\\comment", "\\iffalse"} & opening.commands if bodies == 2 else not "".join(opening.body)
        (self.hidden.add if swallows else self.hidden.discard)(name)

    def _newif(self, stream: Stream) -> None:
        name = stream.token()
        self._assign(name, FALSE)
        for value in ("true", "false"):
            self._assign(f"\\{name[3:]}{value}", Macro(("\\let", name, f"\\if{value}")))

    def _new_switch(self, stream: Stream) -> None:
        self._assign(f"\\if{stream.name()}", FALSE)

    def _set_switch(self, stream: Stream, value: str = "") -> None:
        name = stream.name()
        self._assign(
            f"\\if{name}", TRUE if (value or self.expanded(stream.argument())).lower() == "true" else FALSE
        )
