"""Dropping what only costs tokens from expanded text: drawing code, reference lists, boilerplate, spacing."""

import re
from collections.abc import Callable
from itertools import groupby

from tamperlab.papers.latex.tokens import Stream, Tokens, is_verbatim, is_word, join

SHORT_REFERENCE_LIST = 2_000
_LABEL_OPTION = re.compile(
    r"\b(?:title|[xyz]label|[xy]ticklabels|legend entries|[xy]mode)\s*=\s*"
    r"(?:[^,{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+"
)
_REFERENCE_LISTS = ("\\begin{thebibliography}", "\\begin{CSLReferences}", "\\begin{mcitethebibliography}")
_SPARE_BRACES = re.compile(r"(?<![\w^}\]*\\])\{(\\(?:bm|boldsymbol|math[a-z]+)\{[^{}]*+\})\}")
_MARKS = {"\\ding{51}": "✓", "\\ding{52}": "✓", "\\ding{55}": "✗", "\\ding{56}": "✗"}
_AXIS = re.compile(r"\\begin\{(?:\w*axis|groupplot)\}")
_NODE = re.compile(r"\bnode\b")
_LIST_TEXT = r"(?:(?!\\begin\{|\\end\{).)"
_INNER_LIST = r"\\begin\{\w+\}(?:%s)*+\\end\{\w+\}"
_CHECKLIST_GUIDELINES = re.compile(
    r"\\item ?\[\] ?Guidelines:\s*\\begin\{itemize\}"
    rf"(?:{_LIST_TEXT}|{_INNER_LIST % f'{_LIST_TEXT}|{_INNER_LIST % _LIST_TEXT}'})*+"
    r"\\end\{itemize\}\n?",
    re.DOTALL,
)


def tidy(tokens: Tokens, warn: Callable[[str], None]) -> str:
    stream = Stream([])
    stream.rest = tokens[::-1]
    kept: Tokens = []
    while stream.rest:
        token = stream.rest.pop()
        if token[0] != "\\":
            kept.append(token)
        elif token == "\\begin{tikzpicture}":
            kept += _drawing_content(stream)
        elif token in _REFERENCE_LISTS:
            references = _environment(token, stream)
            if references and sum(map(len, references)) < SHORT_REFERENCE_LIST:
                kept += [token, *references, token.replace("begin", "end", 1)]
        elif token == "\\begin{tcolorbox}":
            titles = [
                label
                for label in _LABEL_OPTION.findall(join(stream.optional() or []))
                if label.startswith("title")
            ]
            kept += [token, *(f"[{title}]" for title in titles)]
        elif token == "\\tikz":
            stream.optional()
            drawing = stream.argument() if stream.peek() == "{" else stream.until(";")
            kept += _digest(Stream(drawing or [], stream.budget))
        elif not token.startswith("\\begin{filecontents"):
            kept.append(token)
    if "\\fi" in kept:
        for name in sorted(
            {token for token in kept if token.startswith("\\if") and is_word(token)} - {"\\iff"}
        ):
            warn(f"cannot tell whether {name} holds, so all its branches are kept")
    passages = groupby(kept, key=is_verbatim)
    return "".join("".join(run) if verbatim else _compact(join(run)) for verbatim, run in passages).strip()


def _compact(text: str) -> str:
    text = re.sub(r"[ \t]{2,}|\t", " ", text).replace(" \n", "\n").replace("\n ", "\n")
    text = _SPARE_BRACES.sub(r"\1", text).replace("\n{}\n", "\n")
    for command, mark in _MARKS.items():
        text = text.replace(command, mark)
    return re.sub(r"\n{3,}", "\n\n", _CHECKLIST_GUIDELINES.sub("", text))


def _environment(begin: str, stream: Stream) -> Tokens:
    """An environment's content. One that never ends is left unread, so that no text is lost with it."""
    end, depth = begin.replace("begin", "end", 1), 1
    inside: Tokens = []
    while stream.rest:
        token = stream.rest.pop()
        depth += (token == begin) - (token == end)
        if depth == 0:
            return inside
        inside.append(token)
    stream.push(inside)
    return []


def _drawing_content(stream: Stream) -> Tokens:
    drawing = Stream(_environment("\\begin{tikzpicture}", stream), stream.budget)
    content = [] if "overlay" in "".join(drawing.optional() or []) else _digest(drawing)
    return ["\\begin{tikzpicture}", "\n", *content, "\n", "\\end{tikzpicture}"] if content else []


def _digest(drawing: Stream) -> Tokens:
    """What a drawing says: its plotted data, axis labels, legends and the text of its nodes."""
    kept: Tokens = []
    in_node = False
    while drawing.rest:
        token = drawing.rest.pop()
        if token == "\\addplot":
            drawing.match(re.compile(r"\s*3?\s*\+?"))
            drawing.optional()
            kept += [token, " ", " ".join(join(drawing.until(";") or []).split()) + ";", "\n"]
        elif token in ("\\addlegendentry", "\\legend", "\\pgfplotstableread"):
            drawing.optional()
            kept += [token, "{", *drawing.argument(), "}", "\n"]
        elif token == "\\nextgroupplot" or _AXIS.fullmatch(token):
            labels = ", ".join(_LABEL_OPTION.findall(join(drawing.optional() or [])))
            kept.append(f"[axis: {labels}]\n" if labels else "\n" if "{groupplot}" in token else "[axis]\n")
        elif token == "[":
            drawing.until("]")
        elif token == "{" and in_node:
            in_node = False
            inside = drawing.until("}") or []
            if any(part.startswith(("\\node", "\\draw", "\\begin{tikzpicture}")) for part in inside):
                drawing.push(inside)
            elif re.search(r"\w", label := " ".join(join(inside).split())):
                kept.append(f"{label}; ")
        elif token in ("\\node", "\\matrix") or (token[0] != "\\" and _NODE.search(token)):
            in_node = True
    return kept
