"""A folder of fetched papers: each paper's file, its metadata, and the outcomes in `fetch.json`."""

import tempfile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from tamperlab.documents.pdf import is_pdf
from tamperlab.errors import InputError
from tamperlab.papers.metadata import Metadata, metadata_path
from tamperlab.papers.reading import load_paper
from tamperlab.papers.remote.arxiv import Arxiv, Entry, Unavailable, unversioned
from tamperlab.papers.remote.listings import Listing
from tamperlab.stored import read_stored
from tamperlab.tables import replacing, write_json

_ENDINGS = (".gz", ".pdf", ".src")

Status = Literal[
    "fetched", "pdf_only", "no_source", "not_found", "unmatched", "doubtful", "failed", "waiting"
]


class Outcome(BaseModel):
    status: Status
    title: str = ""
    arxiv_id: str | None = None
    file: str | None = None
    """The paper's name in the folder."""
    detail: str = ""
    candidates: dict[str, str] = {}
    """For a doubtful match, the titles on arXiv by id."""


class _Fetched(BaseModel):
    format: int = 1
    papers: dict[str, Outcome]


def load_outcomes(folder: Path) -> dict[str, Outcome]:
    path = folder / "fetch.json"
    if not path.exists():
        return {}
    return read_stored(path, _Fetched, "Move it away; the papers already in the folder are kept.").papers


def save_outcomes(folder: Path, outcomes: dict[str, Outcome]) -> None:
    papers = {key: outcome.model_dump(exclude_defaults=True) for key, outcome in outcomes.items()}
    write_json(folder / "fetch.json", {"format": _Fetched(papers={}).format, "papers": papers})


def collect(folder: Path, listing: Listing, entry: Entry, arxiv: Arxiv) -> Outcome:
    """Save a paper's source, or its PDF where the source is missing or unreadable. No file is replaced."""
    arxiv_id = listing.arxiv_id or unversioned(entry.id)
    name = arxiv_id.replace("/", "-")
    path = next((path for end in _ENDINGS if (path := folder / (name + end)).exists()), None)
    fault = ""
    for kind in () if path else ("source", "PDF"):
        try:
            data = arxiv.download(kind, entry.id)
            problem = _problem(data)
        except Unavailable as error:
            problem = str(error)
        if not problem:
            path = folder / (
                name + (".pdf" if is_pdf(data) else ".gz" if data[:2] == b"\x1f\x8b" else ".src")
            )
            with replacing(path) as scratch:
                scratch.write_bytes(data)
            break
        fault = fault or problem
    if path is None:
        return Outcome(status="no_source", title=entry.title, arxiv_id=arxiv_id, detail=fault)
    _describe(path, listing, entry)
    status: Status = "pdf_only" if path.suffix == ".pdf" else "fetched"
    return Outcome(status=status, title=entry.title, arxiv_id=arxiv_id, file=path.name, detail=fault)


def _problem(data: bytes) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "source")
        path.write_bytes(data)
        try:
            text = load_paper(path).text
        except InputError as error:
            return str(error).removeprefix(f"{path}: ").partition(". ")[0]
    return "the source is only a withdrawal notice" if text.startswith("%auto-ignore") else ""


def _describe(paper: Path, listing: Listing, entry: Entry) -> None:
    if not metadata_path(paper).exists():
        write_json(
            metadata_path(paper),
            {
                "format": Metadata().format,
                "arxiv_id": entry.id,
                "title": entry.title,
                "authors": entry.authors,
                "venue": listing.venue,
                "year": listing.year or entry.year,
                "tier": listing.tier,
                "licence": None,
            },
        )
