"""Results as Markdown, HTML, JSON and GitHub annotations. Outside text stays text in each."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.review.comparison import Comparison
from tamperlab.review.findings import Reviews
from tamperlab.review.outline import NO_QUOTE, NOT_APPROVAL, Block, headline, not_read, outline
from tamperlab.review.ranking import Ranking
from tamperlab.review.reading import Source, path_of
from tamperlab.tables.writing import write_text

Result = Reviews | Comparison | Ranking

_SIGNATURE = "<!-- Written by tamperlab -->"
_SUFFIXES = (".md", ".markdown", ".html", ".htm", ".json")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~#&$@]|^[-+=]|:(?=//)|(?<=www)\.")
_LEVELS = {"blocking": "error", "major": "warning", "minor": "notice"}


def to_markdown(result: Result) -> str:
    return "\n\n".join([_SIGNATURE, *map(_markdown_block, outline(result))]) + "\n"


def _markdown_block(block: Block) -> str:
    if block.kind == "table":
        header, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in block.rows)
        return "\n".join([header, "|" + " --- |" * len(block.rows[0]), *rows])
    if block.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return f"{fence}\n{block.text}\n{fence}"
    text = _escaped(block.text)
    if block.label:
        text = f"**{block.label}:** {text}" if block.kind == "text" else f"{block.label}: {text}"
    layouts = {
        "title": "## {}",
        "heading": "### {}",
        "verdict": "**{}**",
        "note": "*{}*",
        "closing": "*{}*",
        "quote": "> {}",
    }
    return layouts.get(block.kind, "{}").format(text)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def to_html(result: Result) -> str:
    # The renderer of formulas is slow to import.
    from tamperlab.review.page import page

    return f"<!doctype html>\n{_SIGNATURE}\n{page(result)}\n"


def to_annotations(result: Reviews) -> str:
    """Workflow commands, which GitHub shows on the lines of a pull request."""
    return "".join(f"{line}\n" for line in _annotations(result))


def _annotations(result: Reviews) -> Iterator[str]:
    for review in result.reviews:
        level = "notice" if review.is_settled else "error"
        yield _command(level, f"{headline(review)}. {NOT_APPROVAL}", file=review.file, title=review.model)
        yield from (_command("warning", warning, file=review.file) for warning in review.warnings)
        if review.status == "answered" and (unread := not_read(review)):
            yield _command("notice", "\n".join(unread), file=review.file)
        for finding in review.findings:
            if finding.accepted is not None:
                continue
            passage, age = finding.passage, "" if finding.counts else ", from before"
            lines = [f"Missing: {finding.missing}"] if finding.missing else []
            on_line = passage if passage and passage.line and not passage.removed else None
            if passage and (passage.also_at or not on_line):
                lines.append(f"At {passage.place}: {passage.quote}")
            elif not (passage or finding.missing):
                lines.append(NO_QUOTE)
            if planned := finding.plan_passage:
                lines.append(f"The plan says, at {planned.place}: {planned.quote}")
            lines += [finding.false_result, f"Smallest fix: {finding.fix}", f"id {finding.id}"]
            yield _command(
                _LEVELS[finding.severity] if finding.counts else "notice",
                "\n".join(lines),
                file=finding.file or review.file,
                line=on_line and on_line.line,
                endLine=on_line and on_line.end_line,
                title=f"{finding.severity.capitalize()}{age}: {finding.title}",
            )


def _command(level: str, message: str, **properties: object) -> str:
    def escape(text: object, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found.group()):02X}", str(text))

    listed = ",".join(f"{name}={escape(value, ':,')}" for name, value in properties.items() if value)
    return f"::{level} {listed}::{escape(message, '')}"


def check_output(name: str | Path | None, inputs: Sequence[Source | None]) -> None:
    """Refuse, before any call, a file that we cannot write or that is not an earlier result of ours."""
    if name is None:
        return
    out = Path(name).expanduser()
    if out.suffix.lower() not in _SUFFIXES:
        raise InputError(f"--out {out}: the name must end in .md, .html or .json.")
    if any(path.resolve() == out.resolve() for path in map(path_of, filter(None, inputs)) if path):
        raise InputError(f"--out {out} is also an input. Choose another name.")
    if out.exists() and (held := out.read_bytes()):
        ours = b'"spending": {' in held if out.suffix.lower() == ".json" else _SIGNATURE.encode() in held[:80]
        if not ours:
            raise InputError(
                f"--out {out} exists and is not a tamperlab result. Remove it, or choose another name."
            )


def write_result(result: Result, out: str | Path) -> None:
    suffix = Path(out).suffix.lower()
    if suffix == ".json":
        write_text(out, result.model_dump_json(indent=1) + "\n")
    else:
        write_text(out, to_html(result) if suffix.startswith(".htm") else to_markdown(result))
