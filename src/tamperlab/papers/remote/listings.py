"""Which papers are wanted: arXiv ids and URLs, and the rows of a venue's list."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tamperlab.errors import InputError
from tamperlab.papers.metadata import ARXIV_ID, split_names
from tamperlab.tables import column_key, read_rows, read_text

TIERS = {
    "spotlight": r"spotlight|highlight|top.?25",
    "oral": r"(?<![a-z])(?:oral|talk)|top.?5",
    "poster": r"poster|accept|(?<![a-z])regular(?![a-z])",
}
_NOT_ACCEPTED = re.compile(
    r"reject|withdr|submitted|declin"
    r"|(?:(?<![a-z])(?:not|non|never|un)|n['’]t)[\s_-]*(?:yet |been |be )*accept"
)
_ID_COLUMNS = ("arxiv_id", "arxiv", "arxiv_url", "url", "link", "id")
_TITLE_COLUMNS = ("title", "paper_title", "name")
_AUTHOR_COLUMNS = ("authors", "author", "speakers_authors")
_TIER_COLUMNS = ("decision", "status", "tier", "presentation", "type")
_VENUE_COLUMNS = ("venue", "conference", "venueid", "decision", "site")
_COLUMNS = {
    *_ID_COLUMNS,
    *_TITLE_COLUMNS,
    *_AUTHOR_COLUMNS,
    *_TIER_COLUMNS,
    *_VENUE_COLUMNS,
    "year",
    "content",
}
_REFERENCE = re.compile(
    r"(?i:arxiv:\s*|(?:https?://)?(?:(?:[a-z]+\.)?(?:arxiv|alphaxiv)\.org/(?:abs|pdf|html|src|e-print)/"
    r"|huggingface\.co/papers/|(?:dx\.)?doi\.org/10\.48550/arxiv\.)|10\.48550/arxiv\.)?"
    rf"({ARXIV_ID.pattern}(?:v[0-9]+)?)(?:\.pdf)?/?(?:[?#].*| \[[\w.-]+\])?"
)
_VENUE_AND_YEAR = re.compile(r"([A-Za-z]{3,20})(?:\.[a-z]{2,3}/(?:virtual/)?| ?)(20\d\d)\b")


class Listing(NamedTuple):
    title: str = ""
    authors: tuple[str, ...] = ()
    arxiv_id: str | None = None
    tier: str | None = None
    """One of `TIERS`, `other`, or None where the list does not say."""
    venue: str | None = None
    year: int | None = None
    unknown_decision: str = ""
    """A decision that is neither a known tier nor a rejection."""


def arxiv_reference(text: str) -> str | None:
    """The arXiv id, with its version if it has one, that an id, a URL or a DOI stands for."""
    found = _REFERENCE.fullmatch(text.strip())
    if not found or re.fullmatch(r"(?:1[5-9]|[2-9]\d)\d\d\.\d{4}(?:v\d+)?", found[1]):
        return None  # Ids have had five digits after the dot since 2015; a spreadsheet drops a last zero.
    return re.sub(r"\.[A-Z]{2}/", "/", found[1])


def tier_of(decision: str) -> str:
    spelt = decision.casefold()
    matching = (tier for tier, pattern in TIERS.items() if re.search(pattern, spelt))
    return "other" if _NOT_ACCEPTED.search(spelt) else next(matching, "other")


def read_list(path: Path) -> list[Listing]:
    """A venue's list in any table format, a saved OpenReview reply, or a text file of arXiv ids."""
    if path.suffix.lower() in (".txt", ""):
        lines = [line.partition(" #")[0].strip() for line in read_text(path).split("\n")]
        entries = {number: line for number, line in enumerate(lines, 1) if line and not line.startswith("#")}
        if any(map(arxiv_reference, entries.values())) and not any("\t" in line for line in lines):
            return [Listing(arxiv_id=_required_id(line, f"{path}, line {n}")) for n, line in entries.items()]
    rows = read_rows(path, _COLUMNS)
    if not rows:
        raise InputError(f"{path} lists no papers. Give a header row, then one row for each paper.")
    return [listing_from(row.values, row.where) for row in rows]


def listing_from(record: Mapping[str, Any], where: str) -> Listing:
    """One row of a list, or one OpenReview note."""
    content = record.get("content")
    fields = {
        column_key(name): value.get("value") if isinstance(value, dict) else value
        for name, value in (content if isinstance(content, dict) else record).items()
    }

    def cells(columns: tuple[str, ...]) -> list[str]:
        return [
            text for name in columns if (text := " ".join(str(fields.get(column_key(name)) or "").split()))
        ]

    title = next(iter(cells(_TITLE_COLUMNS)), "")
    ids = [_required_id(cell, where) for cell in cells(_ID_COLUMNS[:3])]
    arxiv_id = next(filter(None, [*ids, *map(arxiv_reference, cells(_ID_COLUMNS[3:]))]), None)
    if not title and not arxiv_id:
        raise InputError(
            f"{where}: no title and no arXiv id. The list needs a `title` or an `arxiv_id` column."
        )
    decisions = cells((*_TIER_COLUMNS, "venue"))
    tiers = {tier_of(decision) for decision in decisions}
    tier = next((tier for tier in TIERS if tier in tiers), None)
    unknown = ""
    if _NOT_ACCEPTED.search(" ".join(decisions).casefold()):
        tier = "other"
    elif not tier and fields.keys() & set(_TIER_COLUMNS[:4]):
        tier, unknown = "other", next(iter(cells(_TIER_COLUMNS[:4])), "")
    venue, year = venue_and_year(" ".join([*cells(_VENUE_COLUMNS[:2]), *cells(("year",))]))
    if year is None and (found := _VENUE_AND_YEAR.search(" ".join(cells(_VENUE_COLUMNS[2:])))):
        venue, year = venue_and_year(found.group())
    authors = next(filter(None, (fields.get(column_key(name)) for name in _AUTHOR_COLUMNS)), "")
    return Listing(title, _names(authors), arxiv_id, tier, venue, year, unknown)


def venue_and_year(text: str) -> tuple[str | None, int | None]:
    if found := _VENUE_AND_YEAR.search(text):
        name = found[1].upper() if found[1].islower() else found[1]
        return "NeurIPS" if name in ("NIPS", "NEURIPS") else name, int(found[2])
    return (None, int(text[:4])) if re.fullmatch(r"[0-9]{4}(?:\.0)?", text) else (text or None, None)


def _names(authors: Any) -> tuple[str, ...]:
    if not isinstance(authors, list):
        return tuple(name.strip("[]'\"") for name in split_names(str(authors)))
    return tuple(
        str(name.get("fullname") or name.get("name")) if isinstance(name, dict) else str(name)
        for name in authors
    )


def _required_id(text: str, where: str) -> str:
    if found := arxiv_reference(text):
        return found
    raise InputError(
        f"{where}: {text[:80]!r} is not an arXiv id such as 2401.01230. "
        "Correct it; a spreadsheet drops an id's last zeros unless its column is text."
    )
