"""Several run folders and files of judgments, read as one run."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.items.in_memory import ItemSource, is_named, source_name
from tamperlab.items.item import Item
from tamperlab.items.loading import load_items
from tamperlab.judging.efforts import note_effort
from tamperlab.judging.inspect_logs import is_inspect_log, load_inspect_logs
from tamperlab.judging.runs import (
    Manifest,
    Run,
    checked_judgment,
    is_run,
    load_as_asked,
    setup_changes,
    with_efforts_in_force,
)
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import Judgment
from tamperlab.tables import Row, read_rows

_WORDS = ("protocol", "hint", "status", "order", "side", "choice")
_NULLS = ("null", "none", "nan", "na", "n/a")
_NAMES = ("item_id", "judge")


def load_runs(sources: str | Path | Sequence[str | Path], items: ItemSource | None = None) -> Run:
    """`items` are what files of judgments refer to. They also bring newer marks to a folder's items."""
    paths = run_paths(sources)
    if not paths:
        raise InputError("Name a run folder, or a file of judgments with --items.")
    given = None if items is None else load_items(items)
    runs = {path: _load(path, given) for path in paths}
    merged: dict[str, Item] = {}
    for path, run in runs.items():
        _merge_items(merged, run.items, path)
    _merge_items(merged, [item for item in given or () if item.id in merged], source_name(items))
    manifest, names = _merge_judges(runs)
    manifest.item_hashes = {item.id: item.content_hash for item in merged.values()}

    def judgments() -> Iterator[Judgment]:
        for path, run in runs.items():
            for judgment in run.judgments():
                if name := names.get((path, judgment.judge)):
                    judgment.judge = name
                yield judgment

    return with_efforts_in_force(Run(list(merged.values()), manifest, judgments))


def run_paths(sources: object) -> list[Path]:
    """One path, or several."""
    if is_named(sources):
        return [Path(sources).expanduser()]
    # An `Evaluation` is iterable too, and is the likeliest mistake.
    if isinstance(sources, Iterable) and not isinstance(sources, BaseModel | bytes):
        return [path for source in sources for path in run_paths(source)]
    raise InputError(
        f"A run is named by its path, not by a value of type {type(sources).__name__}. "
        "Give `evaluate` a folder as `out`, and name that."
    )


def _load(path: Path, items: list[Item] | None) -> Run:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if not is_run(path) and is_inspect_log(path):
        return load_inspect_logs(path)
    if path.is_dir():
        return load_as_asked(path)
    if items is None:
        cure = f"name its folder, {path.parent}" if is_run(path.parent) else "add --items ITEMS"
        raise InputError(f"{path} is a file of judgments, which needs its items: {cure}.")
    known = {item.id for item in items}

    def judgments() -> Iterator[Judgment]:
        rows = read_rows(
            path, sorted({name for one in PROTOCOLS.values() for name in one.record.model_fields})
        )
        if not rows:
            raise InputError(f"{path} holds no judgments.")
        return (_from_row(row, known) for row in rows)

    return Run(items, Manifest(), judgments)


def _from_row(row: Row, known: set[str]) -> Judgment:
    """A row as a person or another tool wrote it: any letter case, and blanks for nulls."""
    record = {name: value for name, value in row.values.items() if value is not None and value != ""}
    for name in (*_WORDS, *_NAMES):
        if isinstance(value := record.get(name), str):
            record[name] = value.strip().lower() if name in _WORDS else value.strip()
    if isinstance(order := record.get("order"), str):
        record["order"] = order.replace(" ", "_").replace("-", "_")
    for name in ("choice", "confidence", "score"):
        if str(record.get(name)).strip().lower() in _NULLS:
            record.pop(name, None)
        elif name != "choice" and isinstance(record[name], str):
            # These run from 0 to 100, so a comma can only be a decimal one.
            record[name] = record[name].replace(",", ".")
    if not isinstance(record.get("usage"), dict):
        record.pop("usage", None)
    judgment = checked_judgment(record, row.where, known)
    if judgment.verdict_in not in row.values and "status" not in record:
        raise InputError(f"{row.where}: `{judgment.verdict_in}` is missing. Write null where there is none.")
    if judgment.verdict_in in record and judgment.status != "answered":
        raise InputError(
            f"{row.where}: a `{judgment.verdict_in}` beside the status {judgment.status}. Drop one."
        )
    return judgment


def _merge_items(merged: dict[str, Item], items: Iterable[Item], source: object) -> None:
    for item in items:
        if item.id in merged and merged[item.id].content_hash != item.content_hash:
            raise InputError(
                f"{source}: item {item.id} has other text than in another source. Score them apart."
            )
        merged[item.id] = item


def _merge_judges(runs: dict[Path, Run]) -> tuple[Manifest, dict[tuple[Path, str], str]]:
    """A name that stands for two different judges gets its folder added."""
    manifest, names, warned = Manifest(), {}, set()
    for path, run in runs.items():
        manifest.tamperlab_versions = sorted({*manifest.tamperlab_versions, *run.manifest.tamperlab_versions})
        for judge, setup in run.manifest.judges.items():
            others = {where: other.manifest.judges.get(judge, {}) for where, other in runs.items()}
            name = judge
            if changed := {
                at: found for at, other in others.items() if (found := setup_changes(setup, other))
            }:
                names[path, judge] = name = f"{judge} ({path})"
                if judge not in warned:
                    warned.add(judge)
                    at, (change, *_) = next(iter(changed.items()))
                    logging.getLogger(__name__).warning(
                        "%s has rows of its own in each folder. From %s to %s, this changed: %s.",
                        *(judge, path, at, change),
                    )
            manifest.judges[name] = manifest.judges.get(name, {}) | setup
            for asked, seen in run.manifest.efforts.get(judge, {}).items():
                for level in seen:
                    note_effort(manifest.efforts, name, asked, level)
        for judge, time in run.manifest.ran_at.items():
            name = names.get((path, judge), judge)
            manifest.ran_at[name] = max(time, manifest.ran_at.get(name, time))
    return manifest, names
