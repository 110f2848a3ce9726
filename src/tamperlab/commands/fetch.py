"""Get papers' sources from arXiv."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from tamperlab.errors import InputError, TamperlabError
from tamperlab.models.ledger import home
from tamperlab.papers.remote.arxiv import ARXIV_URL, IDS_PER_QUERY, Arxiv, Entry, unversioned
from tamperlab.papers.remote.categories import submissions, submitted
from tamperlab.papers.remote.collection import Outcome, collect, load_outcomes, save_outcomes
from tamperlab.papers.remote.http import Failed, Refused, connect
from tamperlab.papers.remote.listings import Listing
from tamperlab.papers.remote.matching import find_on_arxiv
from tamperlab.papers.remote.openreview import OPENREVIEW_URL
from tamperlab.papers.remote.selection import select_papers

MAX_FAILURES_IN_A_ROW = 3


class FetchResult(BaseModel):
    out: Path
    counts: dict[str, int]
    papers: list[Outcome]
    stopped: str | None = None
    """Why the run ended before its last paper."""


def fetch_papers(
    sources: str | Path | Sequence[str | Path] | None = None,
    *,
    category: str | Sequence[str] = (),
    since: str | date | None = None,
    until: str | date | None = None,
    out: str | Path = "papers",
    tiers: Sequence[str] = ("oral", "spotlight"),
    venue: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    retry: bool = False,
    dry_run: bool = False,
    arxiv_url: str = ARXIV_URL,
    openreview_url: str = OPENREVIEW_URL,
    on_paper: Callable[[int, int, Outcome], None] | None = None,
) -> FetchResult:
    """Download papers named by arXiv id or URL, by a venue's list in a file, or by an OpenReview venue id.

    `category` adds the papers submitted to arXiv from `since` to `until`, by default in this month.
    Running again goes on where the last run stopped; `retry` also looks again for papers not found.
    `on_paper` is told of each new outcome, with its number and the number to do.
    """
    folder = Path(out).expanduser()
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    named = [sources] if isinstance(sources, str | Path) else sources or ()
    recent = submissions(category, since, until)
    if sources is None and not recent:
        raise InputError("No papers are named. Give arXiv ids, a list or a venue, or --category cs.LG.")
    stamp = home() / "arxiv.stamp"
    entries: dict[str, Entry | None] = {}

    def in_categories() -> list[Listing]:
        if not recent:
            return []
        with connect(arxiv_url) as client:
            found = {unversioned(entry.id): entry for entry in submitted(recent, Arxiv(client, stamp))}
        entries.update(found)
        return [Listing(entry.title, entry.authors, arxiv_id) for arxiv_id, entry in found.items()]

    wanted = select_papers(
        named,
        tiers=tiers,
        venue=venue,
        limit=limit,
        seed=seed,
        openreview_url=openreview_url,
        further=in_categories,
    )
    stopped = None
    if not dry_run:
        with connect(arxiv_url) as client:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                with FileLock(folder / ".fetch.lock", timeout=0):
                    stopped = _fetch(wanted, entries, folder, Arxiv(client, stamp), retry, on_paper)
            except Timeout:
                raise TamperlabError(f"Another fetch is writing to {folder}. Wait for it to end.") from None
    outcomes = _standing(folder)
    papers = [
        outcomes.get(key) or Outcome(status="waiting", title=listing.title, arxiv_id=listing.arxiv_id)
        for key, listing in wanted.items()
    ]
    return FetchResult(out=folder, counts=Counter(p.status for p in papers), papers=papers, stopped=stopped)


def _standing(folder: Path) -> dict[str, Outcome]:
    """The recorded outcomes, less those whose file has since been removed."""
    return {
        key: done
        for key, done in load_outcomes(folder).items()
        if not done.file or (folder / done.file).exists()
    }


def _fetch(
    wanted: dict[str, Listing],
    entries: dict[str, Entry | None],
    folder: Path,
    arxiv: Arxiv,
    retry: bool,
    on_paper: Callable[[int, int, Outcome], None] | None,
) -> str | None:
    outcomes = _standing(folder)
    # Earlier failures go last, so that one paper that arXiv refuses cannot hold up the others on every run.
    again = [key for key, done in outcomes.items() if done.status == "failed" or (retry and not done.file)]
    to_do = [key for key in wanted if key not in outcomes] + [key for key in again if key in wanted]
    failures = 0
    for at, key in enumerate(to_do):
        listing, stopped = wanted[key], None
        try:
            if listing.arxiv_id and listing.arxiv_id not in entries:
                entries |= _look_up([wanted[key].arxiv_id for key in to_do[at : at + IDS_PER_QUERY]], arxiv)
            outcome, failures = _fetch_one(listing, entries, folder, arxiv), 0
        except (Failed, Refused) as error:
            outcome = Outcome(
                status="failed", title=listing.title, arxiv_id=listing.arxiv_id, detail=str(error)
            )
            failures += 1
            stopped = str(error) if isinstance(error, Refused) or failures == MAX_FAILURES_IN_A_ROW else None
        outcomes.pop(key, None)
        outcomes[key] = outcome
        save_outcomes(folder, outcomes)
        if on_paper:
            on_paper(at + 1, len(to_do), outcome)
        if stopped:
            return stopped
    return None


def _look_up(ids: list[str | None], arxiv: Arxiv) -> dict[str, Entry | None]:
    batch = list(filter(None, ids))
    try:
        return arxiv.look_up(batch)
    except Failed:
        if len(batch) == 1:
            raise
        return arxiv.look_up(batch[:1])  # One bad id fails its whole batch.


def _fetch_one(listing: Listing, entries: dict[str, Entry | None], folder: Path, arxiv: Arxiv) -> Outcome:
    if listing.arxiv_id:
        if entry := entries[listing.arxiv_id]:
            return collect(folder, listing, entry, arxiv)
        return Outcome(status="not_found", title=listing.title, arxiv_id=listing.arxiv_id)
    entry, doubtful = find_on_arxiv(listing, arxiv.search)
    if entry:
        return collect(folder, listing, entry, arxiv)
    candidates = {entry.id: entry.title for entry in doubtful}
    return Outcome(status="doubtful" if doubtful else "unmatched", title=listing.title, candidates=candidates)
