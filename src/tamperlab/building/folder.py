"""A build's folder. One journal for each paper is the record; the other files follow from them."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout
from pydantic import BaseModel

from tamperlab.building.corrections import Corrections, corrected, read_listed
from tamperlab.building.crew import Recipe
from tamperlab.building.funnel import Funnel, count_funnel
from tamperlab.building.journal import DUPLICATE, Journal
from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.items.loading import item_record
from tamperlab.items.provenance import provenance_of
from tamperlab.papers.paper import Paper
from tamperlab.seeding import digest
from tamperlab.stored import read_stored
from tamperlab.tables import write_json, write_jsonl

log = logging.getLogger(__name__)

OUTPUTS = ("items.jsonl", "discards.jsonl", "funnel.json", "journals")
LONGEST_NAME = 120


Tuning = dict[str, str | float]
"""The models' own settings, under names such as `effort of MODEL`. One that is not set is left out."""

_CURE = "Restore it or move it away."


class _Settings(BaseModel):
    format: int = 1
    recipe: Recipe
    tuning: Tuning | None = None
    """Older folders have none."""


class BuildFolder:
    def __init__(self, path: str | Path, recipe: Recipe, tuning: Tuning | None = None) -> None:
        """Refuses a folder in which building by this recipe would overwrite items or another build's work."""
        self.path = Path(path).expanduser()
        self._recipe, self._tuning = recipe, tuning or {}
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. --out takes a folder.")
        self._check()
        journals = list(read_journals(self.path).values())
        self.removed = set(changed_by_hand(self.path, journals).removed)
        """The items that the user has taken out."""
        self._built = {journal.paper_id: journal for journal in journals if journal.items}

    def objection(self, paper: Paper) -> str | None:
        """Why calls for this paper would be wasted: its id or its text already has items here."""
        text_hash = digest(paper.text)
        if earlier := self._built.get(paper.id):
            if earlier.text_hash in (None, text_hash):
                return None
            title = provenance_of(earlier.items[0]).title or ""
            if title != paper.title:
                return f"another paper in {self.path} has the id {paper.id} ({title!r}). Rename this one."
            return (
                f"the text of {paper.id} has changed since its items in {self.path} were built. They stay; "
                "to build it afresh, choose another --out."
            )
        same = next((name for name, journal in self._built.items() if journal.text_hash == text_hash), None)
        return same and f"{paper.id} has the same text as {same}, which already has items in {self.path}."

    def _check(self) -> None:
        path, settings = self.path, self.path / "build.json"
        if not settings.exists():
            if taken := [name for name in OUTPUTS if (path / name).exists()]:
                raise InputError(f"{path / taken[0]} was not written by a build. Choose another --out.")
            return
        stored = read_stored(settings, _Settings, _CURE)
        changed = [name for name, value in stored.recipe if getattr(self._recipe, name) != value]
        if not changed and stored.tuning is not None:
            changed = sorted({name for name, _ in stored.tuning.items() ^ self._tuning.items()})
        journals = read_journals(path).values()
        built = any(journal.items for journal in journals)
        if changed and (built or any("waiting" in journal.waiting_for for journal in journals)):
            held = "items built" if built else "a build that waits for replies, begun"
            raise InputError(
                f"{path} holds {held} with other settings ({', '.join(changed)}). Choose another --out; "
                "the steps that both builds share come from the ledger, and cost nothing."
            )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps out builds with other settings while this one runs. One with the same settings may join."""
        self.path.mkdir(parents=True, exist_ok=True)
        ours = f".building-{digest(self._recipe.model_dump() | self._tuning)[:16]}-"
        mark = self.path / f"{ours}{secrets.token_hex(8)}"
        with ExitStack() as running:
            with FileLock(self.path / ".lock"):
                self._check()
                for other in self.path.glob(".building-*"):
                    try:
                        with FileLock(other, timeout=0):
                            pass
                        other.unlink(missing_ok=True)
                    except Timeout:
                        if not other.name.startswith(ours):
                            raise InputError(
                                f"A build with other settings is using {self.path}. Choose another --out."
                            ) from None
                running.callback(mark.unlink, missing_ok=True)
                running.enter_context(FileLock(mark))
            yield

    def save(self, journals: Sequence[Journal]) -> Funnel:
        """Papers of earlier runs stay, and an unfinished journal never replaces one with more in it."""
        with FileLock(self.path / ".lock"):
            return self._save(journals)

    def _save(self, journals: Sequence[Journal]) -> Funnel:
        write_json(self.path / "build.json", _Settings(recipe=self._recipe, tuning=self._tuning))
        on_disk = read_journals(self.path)
        files = {journal.paper_id: file for file, journal in on_disk.items()}
        stored = {journal.paper_id: journal for journal in on_disk.values()}
        listed = read_listed(self.path / "items.jsonl")
        written = _written(self.path, list(stored.values()), listed)
        accepted = []
        for journal in journals:
            earlier = stored.get(journal.paper_id, journal)
            now = {item.id: item.content_hash for item in journal.items}
            # An item may turn out a duplicate of one that was still waiting when it was stored.
            doubles = {step.unit for step in journal.steps if step.gate == DUPLICATE}
            if any(
                now.get(item.id) != item.content_hash and item.id not in doubles for item in earlier.items
            ):
                log.warning(
                    "%s keeps its earlier items, which this run did not give again: the paper, a model "
                    "setting or the ledger has changed. To build it afresh, choose another --out.",
                    journal.paper_id,
                )
                continue
            stored[journal.paper_id] = journal
            accepted.append(journal)
        ordered = [stored[paper_id] for paper_id in sorted(stored)]
        first: dict[str, str] = {}
        for one in ordered:
            if one.items and one.text_hash and first.setdefault(one.text_hash, one.paper_id) != one.paper_id:
                log.warning(
                    "%s and %s have the same text, but count as two papers.",
                    first[one.text_hash],
                    one.paper_id,
                )
        funnel = count_funnel(ordered)
        items, funnel.by_hand = corrected([item for j in ordered for item in j.items], written, listed)
        funnel.kept = len(items)
        # Items go first: after a crash, one that only a journal held would look removed by the user.
        write_jsonl(self.path / "items.jsonl", map(item_record, items))
        for journal in accepted:
            write_json(files.get(journal.paper_id) or self.path / _journal_name(journal.paper_id), journal)
        write_jsonl(
            self.path / "discards.jsonl",
            (
                {"paper_id": journal.paper_id, **step.model_dump(include={"unit", "stage", "gate", "reason"})}
                for journal in ordered
                for step in journal.steps
                if step.outcome == "discarded"
            ),
        )
        write_json(self.path / "funnel.json", funnel)
        return funnel


def read_journals(folder: Path) -> dict[Path, Journal]:
    return {file: read_stored(file, Journal, _CURE) for file in sorted(folder.glob("journals/*.json"))}


def changed_by_hand(folder: Path, journals: Sequence[Journal]) -> Corrections:
    """As `items.jsonl` stands now, which may be later than the funnel."""
    listed = read_listed(folder / "items.jsonl")
    written = _written(folder, journals, listed)
    return corrected(list(written.values()), written, listed)[1]


def _written(folder: Path, journals: Sequence[Journal], listed: dict[str, Item] | None) -> dict[str, Item]:
    """The journals' items that have been in `items.jsonl`."""
    items = {item.id: item for journal in journals for item in journal.items}
    if listed is not None and (folder / "funnel.json").is_file():
        counted = read_stored(folder / "funnel.json", Funnel, _CURE)
        # A funnel without `kept` is from a version that wrote the journals first, and may have stopped there.
        if counted.kept is None and counted.admitted < len(items):
            return {name: item for name, item in items.items() if name in listed}
    return items


def _journal_name(paper_id: str) -> str:
    name = quote(paper_id, safe="", errors="backslashreplace")
    if len(name) > LONGEST_NAME:
        name = f"{name[: LONGEST_NAME - 17]}-{digest(paper_id)[:16]}"
    return f"journals/{name}.json"
