"""Adding to a run folder. The files are replaced whole, in an order that does not depend on timing."""

import json
import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from sys import intern
from typing import IO

from filelock import FileLock, Timeout

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.items.loading import item_record
from tamperlab.judging.efforts import note_effort
from tamperlab.judging.outdated import Outdated, raised_limits
from tamperlab.judging.runs import (
    ITEMS,
    JUDGMENTS,
    MANIFEST,
    Manifest,
    Setup,
    is_run,
    load_run,
    setup_changes,
    stored_judgments,
)
from tamperlab.models.transports.failures import DOES_NOT_FIT
from tamperlab.protocols.records import Condition, Judgment, Slot
from tamperlab.tables import replacing, write_json, write_jsonl

log = logging.getLogger(__name__)


class RunWriter:
    """Holds where each judgment lies on disk, never the judgment."""

    def __init__(self, folder: Path, items: Sequence[Item], arrivals: IO[bytes]) -> None:
        self._folder, self._arrivals = folder, arrivals
        self._manifest, self._items = Manifest(), {}
        if is_run(folder):
            run = load_run(folder)
            self._manifest, self._items = run.manifest, {item.id: item for item in run.items}
        self._conditions: dict[Condition, Condition] = {}
        self._places: dict[Slot, int] = {}
        """A byte of the stored file, or the complement of a byte of `arrivals`."""
        self._open: set[Slot] = set()
        """To be asked again: errors, and what an earlier run had refused, cut or `capped`."""
        self._judged: set[str] = set()
        self._too_long: set[str] = set()
        self._accepted = False
        self.if_interrupted: Iterable[Judgment] = ()
        """What to add at the end, unless the run takes it back."""
        for start, judgment in stored_judgments(folder / JUDGMENTS, set(self._items)):
            self._note(judgment, start)
        for item in items:
            if item.id in self._items and self._items[item.id].content_hash != item.content_hash:
                raise InputError(
                    f"{folder} already holds an item {item.id} with other text. "
                    "Give the changed item a new id, or choose another --out."
                )
        self._old_items, self._old_manifest = dict(self._items), self._manifest.model_copy(deep=True)
        self._changes = Outdated()
        self._changes.correct(self._items, items)

    def has(self, slot: Slot) -> bool:
        return slot in self._places and slot not in self._open

    def stored(self) -> Iterator[Judgment]:
        """What the folder held before this run."""
        return (found for _, found in stored_judgments(self._folder / JUDGMENTS, set(self._items)))

    def declare(self, setups: dict[str, Setup], windows: Mapping[str, int | None] | None = None) -> None:
        """Refuse a judge that is no longer the one in the folder, and withdraw what is out of date.

        `windows` are the judges' `context_tokens`.
        """
        earlier = {
            judge: self._manifest.judges.get(judge, {}) if judge in self._judged else {} for judge in setups
        }
        for judge, setup in setups.items():
            raised = raised_limits(judge, earlier[judge], setup, self.stored())
            self._changes.limits |= {(judge, key) for key in raised}
            if changed := setup_changes(earlier[judge], {k: v for k, v in setup.items() if k not in raised}):
                raise InputError(
                    f"{self._folder} holds judgments by {judge}, whose {'; '.join(changed)} changed. "
                    "Choose another --out; `tamperlab score OLD NEW` then shows the two side by side."
                )
        self._manifest.judges |= {judge: earlier[judge] | setup for judge, setup in setups.items()}
        for judge, window in (windows or {}).items():
            # A folder that does not record the window may have been judged under any.
            if judge in self._too_long and self._manifest.context_tokens.get(judge, 0) != window:
                self._changes.windows.add(judge)
            self._manifest.context_tokens[judge] = window
        self._withdraw()
        self._accepted = True

    def _withdraw(self) -> None:
        """An outdated judgment becomes an error, so that it is not scored even if this run never asks it."""
        reasons: Counter[str] = Counter()
        for judgment in self.stored() if self._changes else ():
            if judgment.status != "error" and (reason := self._changes.reason(judgment)):
                reasons[reason] += 1
                self._open.add(judgment.slot)
                withdrawn = {"status": "error", "detail": reason, judgment.verdict_in: None}
                self.add(judgment.model_copy(update=withdrawn))
        for reason, number in sorted(reasons.items()):
            log.warning("Judgments to be asked again, since %s: %d.", reason, number)

    def add(self, judgment: Judgment) -> None:
        if judgment.effort_in_force:
            note_effort(self._manifest.efforts, judgment.judge, judgment.effort, judgment.effort_in_force)
        if judgment.status != "error":
            self._manifest.ran_at[judgment.judge] = datetime.now(UTC).replace(microsecond=0)
        record = judgment.model_dump(exclude_none=True)
        record.setdefault(judgment.verdict_in, None)
        self._note(judgment, ~self._arrivals.tell())
        self._arrivals.write(json.dumps(record).encode() + b"\n")

    def save(self) -> None:
        if not self._accepted:
            return
        for judgment in self.if_interrupted:
            self.add(judgment)
        manifest = self._manifest
        manifest.tamperlab_versions = sorted({*manifest.tamperlab_versions, version("tamperlab")})
        manifest.efforts = dict(sorted(manifest.efforts.items()))
        manifest.ran_at = dict(sorted(manifest.ran_at.items()))
        # In this order, a kill between any two steps leaves a folder that loads, and in which a judgment
        # that is out of date is still seen to be.
        if self._changes:
            old = self._old_manifest
            judges = {judge: setup | old.judges.get(judge, {}) for judge, setup in manifest.judges.items()}
            self._describe(
                manifest.model_copy(update={"judges": judges, "context_tokens": old.context_tokens}),
                self._items | self._old_items,
            )
            self._merge()
        self._describe(manifest, self._items)
        if not self._changes:
            self._merge()

    def _describe(self, manifest: Manifest, items: Mapping[str, Item]) -> None:
        write_json(self._folder / MANIFEST, manifest)
        write_jsonl(self._folder / ITEMS, map(item_record, items.values()))
        manifest.item_hashes = {item.id: item.content_hash for item in items.values()}
        write_json(self._folder / MANIFEST, manifest)

    def _merge(self) -> None:
        folder = self._folder
        (folder / JUDGMENTS).touch()
        if not self._arrivals.tell():
            return
        with (
            replacing(folder / JUDGMENTS) as scratch,
            scratch.open("wb") as merged,
            (folder / JUDGMENTS).open("rb") as stored,
        ):
            labels = {condition: condition.label for condition in self._conditions}
            for slot in sorted(
                self._places, key=lambda slot: (slot.judge, labels[slot.condition], *slot[2:])
            ):
                place = self._places[slot]
                source = stored if place >= 0 else self._arrivals
                source.seek(max(place, ~place))
                merged.write(source.readline().rstrip() + b"\n")

    def _note(self, judgment: Judgment, place: int) -> None:
        judge, condition, item_id, repeat, presentation = judgment.slot
        condition = self._conditions.setdefault(condition, condition)
        slot = Slot(intern(judge), condition, intern(item_id), repeat, presentation)
        if self.has(slot):
            if place >= 0:
                raise InputError(
                    f"{self._folder / JUDGMENTS} holds two judgments by {judge} of item {item_id} "
                    f"({presentation}, {condition.label}). Remove one."
                )
            return
        self._places[slot] = place
        refused = judgment.status == "too_long" and DOES_NOT_FIT in (judgment.detail or "")
        curable = refused or judgment.prompt_cut or judgment.capped
        again = judgment.status == "error" or (place >= 0 and curable)
        (self._open.add if again else self._open.discard)(slot)
        if judgment.status != "error":
            self._judged.add(judge)
        if judgment.status == "too_long":
            self._too_long.add(judge)


@contextmanager
def writing_run(path: str | Path, items: Sequence[Item], *, save: bool = True) -> Iterator[RunWriter]:
    """Call `declare`, then `add`. What was added is saved even if the block fails."""
    folder = Path(path).expanduser()
    if folder.is_file():
        raise InputError(f"{path} is a file. --out names a folder.")
    for name in () if is_run(folder) else (ITEMS, JUDGMENTS):
        if (folder / name).exists():
            raise InputError(f"{path} is no run folder, and its {name} would be lost. Choose another --out.")
    with ExitStack() as stack:
        if save:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(folder / ".lock", timeout=0))
            except Timeout:
                raise InputError(
                    f"Another eval is writing to {path}. Wait, or choose another --out."
                ) from None
        writer = RunWriter(
            folder, items, stack.enter_context(tempfile.TemporaryFile(dir=folder if save else None))
        )
        try:
            yield writer
        finally:
            if save:
                writer.save()
