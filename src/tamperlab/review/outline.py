"""What a reader is told about a result, in blocks that the terminal, Markdown and HTML each lay out."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tamperlab.review.comparison import Argument, Comparison
from tamperlab.review.designs import Passage
from tamperlab.review.findings import UNDECIDED, Finding, Review, Reviews, by_reason, some
from tamperlab.review.ranking import Ranking
from tamperlab.views.words import counted

NOT_APPROVAL = "This is not approval. A model can miss flaws, and the decision to run is yours."
NO_QUOTE = "The reviewer gave no quote that is in the design, so check this finding with care."


class Block(NamedTuple):
    kind: Literal["title", "heading", "verdict", "text", "note", "closing", "quote", "code", "table"]
    text: str = ""
    label: str = ""
    tone: Literal["", "blocking", "major", "minor"] = ""
    rows: tuple[tuple[str, ...], ...] = ()
    """A table's header, then its rows."""


def outline(result: Reviews | Comparison | Ranking) -> list[Block]:
    if isinstance(result, Reviews):
        blocks = [block for review in result.reviews for block in _review(review)]
        answered = any(review.status == "answered" for review in result.reviews)
        return [*blocks, Block("closing", NOT_APPROVAL)] if answered else blocks
    return list(_comparison(result) if isinstance(result, Comparison) else _ranking(result))


def headline(review: Review) -> str:
    if review.verdict == "not_reviewed":
        cure = ". The model did not answer in the form asked for, so try another" * (
            review.status == "unreadable"
        )
        return f"Not reviewed: {review.detail or review.status}{cure}"
    if review.verdict == "cannot_assess":
        return f"Cannot assess: {review.detail}"
    blocking = [finding for finding in review.findings if finding.severity == "blocking"]
    if not blocking:
        return "No blocking flaw found"
    accepted = sum(finding.accepted is not None for finding in blocking)
    old = sum(finding.origin == "old" for finding in blocking)
    parts = [
        counted(len(blocking), "blocking flaw"),
        accepted and f"{accepted} accepted",
        old and f"{old} of them " * (old < len(blocking)) + "from before this change",
    ]
    return f"Blocked: {', '.join(part for part in parts if part)}"


def manifest(result: Reviews) -> Iterator[Block]:
    """Every file that goes and every one that does not, for a dry run."""
    for review in result.reviews:
        yield Block("title", f"{review.file}, for {review.model}")
        yield from (Block("text", file, "Sent") for file in review.read)
        for one in review.not_read:
            yield Block(
                "text", f"{one.file} ({one.reason})", "May be sent" if one.reason == UNDECIDED else "Not sent"
            )
        yield from (Block("text", warning, "Warning") for warning in review.warnings)


def _review(review: Review) -> Iterator[Block]:
    yield from opening_blocks(review)
    for finding in review.findings:
        yield from finding_blocks(finding, review)
    yield from closing_blocks(review)


def opening_blocks(review: Review) -> Iterator[Block]:
    yield Block("title", f"{review.file}, reviewed by {review.model}")
    passes = review.is_settled and review.verdict != "blocked"
    yield Block("verdict", headline(review), tone="" if passes else "blocking")
    yield from (Block("text", warning, "Warning") for warning in review.warnings)
    yield from (Block("text", claim, "Claim") for claim in (review.claim, *review.further_claims) if claim)


def closing_blocks(review: Review) -> Iterator[Block]:
    if review.dropped:
        yield Block("closing", f"{counted(review.dropped, 'finding')} did not survive the challenge.")
    if review.status == "answered" and (len(review.read) > 1 or review.not_read):
        yield Block("closing", f"Read: {some(review.read)}.")
        yield from (Block("note", line) for line in not_read(review))


def not_read(review: Review) -> list[str]:
    reasons = by_reason((one.file, one.reason) for one in review.not_read)
    return [f"Not read ({reason}): {files}." for reason, files in reasons.items()]


def finding_blocks(finding: Finding, review: Review) -> Iterator[Block]:
    yield Block("heading", finding.title, finding.severity.capitalize(), finding.severity)
    where = finding.passage.place if finding.passage else finding.file
    origin = (
        finding.origin and {"new": "new in this change", "old": "from before this change"}[finding.origin]
    )
    facts = [where, origin, finding.category.replace("_", " "), f"id {finding.id}"]
    yield Block("note", ", ".join(filter(None, facts)))
    if finding.passage:
        yield _quoted(finding.passage)
    elif not finding.missing:
        yield Block("note", NO_QUOTE)
    if finding.plan_passage:
        yield Block("note", f"The plan says, at {finding.plan_passage.place}:")
        yield _quoted(finding.plan_passage)
    if finding.claim:
        yield Block("text", finding.claim, "Bears on")
    if finding.missing:
        yield Block("text", finding.missing, "Missing")
    yield Block("text", finding.false_result, "False result")
    yield Block("text", finding.fix, "Smallest fix")
    if finding.accepted is not None:
        yield Block("text", finding.accepted or "no reason given", "Accepted")
    if review.challenged and finding.ruling is None:
        yield Block("note", "This finding has not been challenged.")


def _quoted(passage: Passage) -> Block:
    return (
        Block("code", passage.quote) if passage.is_code else Block("quote", " ".join(passage.quote.split()))
    )


def _comparison(result: Comparison) -> Iterator[Block]:
    files = {"first": result.first, "second": result.second}
    yield Block("title", f"{result.first} against {result.second}")
    yield Block("verdict", f"Sounder: {files[result.verdict]}" if result.verdict in files else "Undecided")
    yield Block("text", result.reason)
    yield from (Block("text", warning, "Warning") for warning in result.warnings)
    for difference in result.differences:
        yield Block(
            "heading", f"Difference {difference.number}" + (" (decisive)" if difference.decisive else "")
        )
        for file, passage in ((result.first, difference.first), (result.second, difference.second)):
            yield Block("note", passage.place if passage else f"{file} has nothing here")
            if passage:
                yield _quoted(passage)
    for argument in result.arguments:
        yield from _argument(argument, files)
    if result.verdict in files:
        yield Block("closing", f"The sounder of two designs can still be flawed. {NOT_APPROVAL}")


def _argument(argument: Argument, files: dict[str, str]) -> Iterator[Block]:
    if argument.status == "pending":
        return
    a, b = files.values() if argument.shown_as_a == "first" else reversed(files.values())
    if argument.pick is None:
        yield Block("heading", f"{argument.model} gave no verdict ({argument.status})")
    else:
        yield Block("heading", f"{argument.model} picks {files.get(argument.pick, 'neither')}")
    confidence = "" if argument.confidence is None else f" Confidence {argument.confidence:g} of 100."
    yield Block("note", f"Here A is {a} and B is {b}.{confidence}")
    yield from (Block("text", part.strip()) for part in argument.text.split("\n\n") if part.strip())


def _ranking(result: Ranking) -> Iterator[Block]:
    yield Block("title", f"{len(result.designs)} designs, ranked by {', '.join(result.models)}")
    if result.compared < result.pairs:
        text = f"Incomplete: {result.compared} of {result.pairs} pairs were judged in both orders"
        yield Block("verdict", text, tone="major")
    yield from (Block("text", warning, "Warning") for warning in result.warnings)
    if not result.compared:
        return
    rows = [("Rank", "Design", "Strength (95%)", "Could rank", "W-D-L")]
    for design in result.designs:
        record = f"{design.wins}-{design.draws}-{design.losses}"
        if (strength := design.strength) is None:
            rows.append(("-", design.file, "not compared", "-", record))
            continue
        value, low, high = (round(x, 1) + 0.0 for x in (strength.value, strength.low, strength.high))
        ranks = f"{design.best_rank} to {design.worst_rank}"
        rows.append(
            (str(design.rank), design.file, f"{value:+.1f} ({low:+.1f} to {high:+.1f})", ranks, record)
        )
    yield Block("table", rows=tuple(rows))
    yield Block(
        "closing",
        "Strength is the log-odds of beating an average design. A win needs both orders to agree; otherwise "
        f"the pair is a draw. The top design can still be flawed. {NOT_APPROVAL}",
    )
