"""The committed file of findings that a team has decided to live with.

Any edit to a plan buys a new review, in new words. So an entry is tied to the passage that it quotes, not
to a line or to the reviewer's wording, and lapses only when that passage changes.
"""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict
from rapidfuzz import fuzz, utils

from tamperlab.errors import InputError
from tamperlab.protocols.reviewer import Severity, at_least
from tamperlab.review.designs import Design
from tamperlab.review.findings import Finding, Review
from tamperlab.stored import read_stored
from tamperlab.tables.writing import write_text

logger = logging.getLogger(__name__)

_SAME_OMISSION = 80


class Entry(BaseModel):
    model_config = ConfigDict(extra="allow")

    file: str
    category: str
    severity: Severity
    title: str = ""
    quote: str | None = None
    quoted_from: str | None = None
    """The quote's file, where that is not the design itself."""
    missing: str | None = None
    reason: str = ""


class Accepted(BaseModel):
    model_config = ConfigDict(extra="allow")

    format: int = 1
    accepted: list[Entry]


def load_accepted(path: Path) -> Accepted:
    cure = "Mend it, or let --accept start a new file of accepted findings."
    return read_stored(path, Accepted, cure, by_hand=True)


def accept(stored: Accepted, path: Path, reviews: Sequence[Review], ids: Sequence[str], reason: str) -> None:
    """Add the findings with these ids to the file."""
    unknown = set(ids) - {finding.id for review in reviews for finding in review.findings}
    if unknown:
        raise InputError(
            f"No finding has the id {', '.join(sorted(unknown))}. Run without --accept to see the ids."
        )
    for review in reviews:
        for finding in review.findings:
            entry = Entry(
                file=_relative(review.file, path),
                quote=" ".join(finding.passage.quote.split())
                if finding.passage and not finding.passage.removed
                else None,
                quoted_from=_quoted_from(finding, review, path),
                reason=reason,
                **finding.model_dump(include={"category", "severity", "title", "missing"}),
            )
            if finding.id in ids and entry not in stored.accepted:
                stored.accepted.append(entry)
    write_text(path, stored.model_dump_json(indent=2, exclude_none=True) + "\n")


def mark_accepted(stored: Accepted, path: Path, review: Review, material: Sequence[Design]) -> None:
    file = _relative(review.file, path)
    for entry in stored.accepted:
        if entry.file != file:
            continue
        if entry.quote and not any(text.span(entry.quote) for text in material):
            logger.warning(
                "%s: the passage accepted for %r has changed, so the entry has lapsed.", file, entry.title
            )
        for finding in review.findings:
            is_there = entry.quoted_from in (None, _quoted_from(finding, review, path))
            if is_there and _covers(entry, finding, material):
                finding.accepted = entry.reason


def _quoted_from(finding: Finding, review: Review, accepted: Path) -> str | None:
    passage = finding.passage
    return _relative(passage.file, accepted) if passage and passage.file != review.file else None


def _covers(entry: Entry, finding: Finding, material: Sequence[Design]) -> bool:
    if entry.category != finding.category or not at_least(entry.severity, finding.severity):
        return False
    if entry.quote and not any(text.span(entry.quote) for text in material):
        return False
    if entry.quote and finding.passage:
        pairs = [(text.span(entry.quote), text.span(finding.passage.quote)) for text in material]
        return any(old and new and old[0] < new[1] and new[0] < old[1] for old, new in pairs)
    said, says = entry.missing or entry.title, finding.missing or finding.title
    return fuzz.token_sort_ratio(said, says, processor=utils.default_process) >= _SAME_OMISSION


def _relative(file: str, accepted: Path) -> str:
    """A design's name as seen from the accepted file, so that the working directory does not matter."""
    return Path(os.path.relpath(Path(file).expanduser().resolve(), accepted.resolve().parent)).as_posix()
