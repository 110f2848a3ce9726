"""Reading run folders: `run.json`, `items.jsonl` and `judgments.jsonl`. Judgments are streamed."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict

from tamperlab.errors import InputError
from tamperlab.items.gated import with_edits_marked
from tamperlab.items.item import Item
from tamperlab.judging.efforts import Reported, by_effort_in_force
from tamperlab.protocols.own_prompt import OWN_PROMPT
from tamperlab.protocols.protocol import parse_judgment
from tamperlab.protocols.records import Judgment
from tamperlab.stored import as_record, cause_of, read_stored
from tamperlab.tables import read_rows

MANIFEST, ITEMS, JUDGMENTS = "run.json", "items.jsonl", "judgments.jsonl"

Setup = dict[str, Any]
"""What decides a judge's replies, by name: its weights, its settings, and each protocol's prompt hash."""


class Manifest(BaseModel):
    model_config = ConfigDict(extra="allow")

    format_version: int = 1
    tamperlab_versions: list[str] = []
    judges: dict[str, Setup] = {}
    item_hashes: dict[str, str] = {}
    context_tokens: dict[str, int | None] = {}
    efforts: Reported = {}
    ran_at: dict[str, AwareDatetime] = {}
    """When each judge last added a judgment. Folders of the first release do not say."""


@dataclass(frozen=True)
class Run:
    items: list[Item]
    manifest: Manifest
    judgments: Callable[[], Iterator[Judgment]]
    """Reads them afresh at each call. Replies can fill hundreds of megabytes, so keep only what you need."""


def is_run(path: str | Path) -> bool:
    return (Path(path).expanduser() / MANIFEST).is_file()


def load_run(path: str | Path) -> Run:
    return with_efforts_in_force(load_as_asked(path))


def with_efforts_in_force(run: Run) -> Run:
    return replace(run, judgments=lambda: by_effort_in_force(run.judgments(), run.manifest.efforts))


def load_as_asked(path: str | Path) -> Run:
    """The run with each judgment under the effort that was asked for."""
    folder = Path(path).expanduser()
    if not is_run(folder):
        raise InputError(f"{path} is not a run folder: it has no {MANIFEST}. `eval --out` writes one.")
    manifest = read_stored(folder / MANIFEST, Manifest, "Run `eval` into a new folder.")
    items = _read_items(folder / ITEMS, manifest)
    known = {item.id for item in items}
    return Run(items, manifest, lambda: (found for _, found in stored_judgments(folder / JUDGMENTS, known)))


def stored_judgments(path: Path, known: set[str]) -> Iterator[tuple[int, Judgment]]:
    """Each judgment with the byte at which its line starts."""
    if not path.exists():
        return
    with path.open("rb") as file:
        end = 0
        for number, line in enumerate(file, 1):
            start, end = end, end + len(line)
            if line.isspace():
                continue
            where = f"{path}, line {number}"
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(
                    f"{where}: not a JSON object. Remove the line; `eval` then restores it from the ledger."
                )
            yield start, checked_judgment(record, where, known)


def checked_judgment(record: Mapping[str, Any], where: str, known: set[str]) -> Judgment:
    try:
        judgment = parse_judgment(record)
    except ValueError as error:
        raise InputError(f"{where}: {cause_of(error)}.") from None
    if judgment.item_id not in known:
        raise InputError(
            f"{where}: no item has the id {judgment.item_id!r}. Score it with the items that were judged."
        )
    return judgment


def forced_key(protocol: str) -> str:
    """The name under which a `Setup` says whether the verdicts came from token probabilities."""
    return f"{protocol} forced choice"


def limit_key(effort: str | None) -> str:
    """More effort needs more room, so each effort may have a limit of its own."""
    return f"max_tokens at effort {effort}" if effort else "max_tokens"


def prompt_key(protocol: str) -> str:
    return f"{protocol} prompt"


def is_own_prompt(setup: Setup, protocol: str) -> bool:
    return str(setup.get(prompt_key(protocol))).startswith(OWN_PROMPT)


def setup_changes(old: Setup, new: Setup) -> list[str]:
    return [_change(name, old[name], new[name]) for name in new if name in old and old[name] != new[name]]


def _change(name: str, old: object, new: object) -> str:
    if name == "weights" and len({str(it).partition(" extra_body:")[0] for it in (old, new)}) == 1:
        return "extra_body"
    return f"{name} (from {old} to {new})"


def _read_items(path: Path, manifest: Manifest) -> list[Item]:
    items = []
    for row in read_rows(path) if path.exists() or manifest.item_hashes else []:
        items.append(item := as_record(row.values, Item, row.where, "Restore it."))
        if manifest.item_hashes.get(item.id) not in (None, item.content_hash):
            raise InputError(
                f"{row.where}: the text of item {item.id} is not the text that was judged. "
                "Restore it, or run `eval` into a new folder."
            )
    return with_edits_marked(items, path)
