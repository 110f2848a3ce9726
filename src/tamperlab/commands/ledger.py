"""What the ledger holds and what it cost; forgetting replies, giving up a batch, and merging ledgers."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.models.books import open_books
from tamperlab.models.config import load_config
from tamperlab.models.ledger import Ledger, Order
from tamperlab.models.ledger_upkeep import TEXTS, copy_of, forget, merge
from tamperlab.models.request import Reply, Usage

_STATUSES = get_args(Reply.model_fields["status"].annotation)


class Spent(BaseModel):
    model: str
    replies: int
    """Those that the ledger holds. Tokens and cost also count failed attempts and forgotten replies."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    """Dollars for the calls whose cost is known. None if that is none of them."""
    unpriced: int
    unpriced_at_most: float
    """The most that the calls with a price but no reported usage can have cost."""


class SpentInMonth(Spent):
    month: str
    """Such as `2026-12`, in UTC."""


class PendingBatch(BaseModel):
    id: str
    model: str
    submitted: str | None
    requests: int
    at_most: float


class LedgerSummary(BaseModel):
    path: Path
    models: list[Spent]
    months: list[SpentInMonth]
    batches: list[PendingBatch]
    this_month: float
    """What the cap counts: known costs, and the most that other calls and pending batches can cost."""
    monthly_cap: float | None


class Forgotten(BaseModel):
    replies: int
    by_model: dict[str, int]
    dry_run: bool


class Merged(BaseModel):
    added: int = 0
    duplicates: int = 0
    """Bought on both machines. This ledger's reply stands, and both count as spent."""
    known: int = 0
    """Merged before, or forgotten since."""
    batches_left: int = 0
    """Pending batches stay with the ledger that submitted them."""


def summarize_ledger(*, config: str | Path | None = None) -> LedgerSummary:
    """Replies, tokens and dollars by model and month, and the batches that are pending."""
    cap = load_config(config).ledger.monthly_cap
    with open_books() as (ledger, _):
        ledger.sweep()
        rows = ledger.read(
            "SELECT CAST(model AS TEXT), coalesce(strftime('%Y-%m', created, 'unixepoch'), 'unknown'), "
            "total(kind = 'reply'), total(input_tokens), total(output_tokens), total(cost), count(cost), "
            "count(*), total(ceiling) "
            # The limit makes SQLite read each reply once, and sort figures in place of texts.
            "FROM (SELECT * FROM spend LIMIT -1) GROUP BY 1, 2 ORDER BY 1, 2"
        )
        batches = _pending(ledger)
    months = [SpentInMonth(model=row[0], month=row[1], **_added([row])) for row in rows]
    now = [row for row in months if row.month == f"{datetime.now(UTC):%Y-%m}"]
    return LedgerSummary(
        path=ledger.path,
        models=[Spent(model=model, **_added(own)) for model, own in groupby(rows, lambda row: row[0])],
        months=sorted(months, key=lambda row: row.month),
        batches=batches,
        this_month=sum((row.cost or 0) + row.unpriced_at_most for row in now)
        + sum(it.at_most for it in batches),
        monthly_cap=cap,
    )


def forget_replies(
    *,
    models: str | Sequence[str] = (),
    before: str | date | None = None,
    since: str | date | None = None,
    statuses: str | Sequence[str] = (),
    dry_run: bool = False,
) -> Forgotten:
    """Erase the replies that meet every condition given. What they cost stays counted."""
    names, endings = _several("--model", models), [it.lower() for it in _several("--status", statuses)]
    if unknown := set(endings) - set(_STATUSES):
        raise InputError(f"--status {min(unknown)} is not a status. Use one of {', '.join(_STATUSES)}.")
    tests: dict[str, Sequence[object]] = {}
    if names:
        tests[f"model IN ({', '.join('?' * len(names))})"] = names
    if endings:
        status = "CASE WHEN json_valid(text) THEN json_extract(text, '$.status') END"
        tests[f"{status} IN ({', '.join('?' * len(endings))})"] = endings
    for test, flag, day in (("created < ?", "--before", before), ("created >= ?", "--since", since)):
        if day is not None:
            tests[test] = [_moment(flag, day)]
    if before is not None and since is not None and _moment("--since", since) >= _moment("--before", before):
        raise InputError(f"--since {since} must be earlier than --before {before}.")
    if not tests:
        raise InputError("Say which replies to forget, with --model, --before, --since or --status.")
    condition, values = " AND ".join(tests), [value for part in tests.values() for value in part]
    with open_books() as (ledger, rescue):
        held = {str(model) for (model,) in ledger.read("SELECT DISTINCT model FROM spend")}
        if unknown := set(names) - held:
            raise InputError(
                f"The ledger has no model {min(unknown)}. It has: {', '.join(sorted(held)) or 'none'}."
            )
        if not dry_run:
            rescue.discard_scraps()
        counts = dict(
            ledger.read(f"SELECT model, count(*) FROM {TEXTS} WHERE {condition} GROUP BY 1", *values)
        )
        if not dry_run:
            forget(ledger, condition, values)
    return Forgotten(replies=sum(counts.values()), by_model=counts, dry_run=dry_run)


def give_up_batch(batch: str, *, dry_run: bool = False) -> PendingBatch:
    """Stop waiting for a batch, so that its requests are asked again. The provider may still bill it."""
    with open_books() as (ledger, _), ledger.writing():
        pending = {one.id: one for one in _pending(ledger)}
        if not isinstance(batch, str) or batch not in pending:
            raise InputError(f"No batch {batch} is pending. Pending: {', '.join(pending) or 'none'}.")
        if not dry_run:
            entries = "FROM batched WHERE batch IN (SELECT id FROM batches WHERE coalesce(handle, id) = ?)"
            for key, purpose, reserved in ledger.read(f"SELECT key, purpose, reserved + 0 {entries}", batch):
                ledger.charge(
                    Order(key, pending[batch].model, purpose, reserved or None), "interrupted", Usage()
                )
            ledger.db.execute(f"DELETE {entries}", (batch,))
    return pending[batch]


def merge_ledger(other: str | Path) -> Merged:
    """Add another ledger's replies and spend to this one. `other` is its file or folder."""
    if not isinstance(other, str | Path):
        raise InputError(f"Name the other ledger's file or folder, not {other!r}.")
    try:
        path = Path(other).expanduser()
        path = path / "ledger.sqlite" if path.is_dir() else path
    except (OSError, RuntimeError) as error:
        raise InputError(f"{other} cannot be opened: {error}") from None
    with open_books() as (ledger, _):
        if path.is_file() and path.samefile(ledger.path):
            raise InputError(f"{other} is this machine's own ledger. Name the other one.")
        with copy_of(path) as copy:
            return Merged(**merge(ledger, copy))


def _added(rows: Iterable[Sequence[Any]]) -> dict[str, Any]:
    replies, inputs, outputs, cost, priced, calls, ceiling = map(
        sum, zip(*(row[2:] for row in rows), strict=True)
    )
    return {
        "replies": round(replies),
        "input_tokens": round(inputs),
        "output_tokens": round(outputs),
        "cost": cost if priced else None,
        "unpriced": calls - priced,
        "unpriced_at_most": ceiling,
    }


def _pending(ledger: Ledger) -> list[PendingBatch]:
    rows = ledger.read(
        "SELECT coalesce(handle, id), model, strftime('%Y-%m-%d %H:%M', created, 'unixepoch'), count(*), "
        "total(reserved) FROM batches JOIN batched ON batch = id GROUP BY id ORDER BY created"
    )
    return [PendingBatch(**dict(zip(PendingBatch.model_fields, row, strict=True))) for row in rows]


def _several(flag: str, given: str | Sequence[str]) -> list[str]:
    listed = list(given) if isinstance(given, list | tuple | set) else [given]
    if not all(isinstance(name, str) for name in listed):
        raise InputError(f"{flag} takes a name or a list of names, not {given!r}.")
    return [str(name).strip() for name in listed]


def _moment(flag: str, day: str | date) -> float:
    """The start of a day or month, in UTC. The year must come first, since 03/04 can mean two days."""
    if isinstance(day, str):
        with suppress(ValueError):
            parts = re.fullmatch(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?", day.strip())
            day = date(*map(int, parts.groups("1"))) if parts else datetime.fromisoformat(day.strip())
    if not isinstance(day, date):
        raise InputError(f"{flag} {day} is not a date. Write the year first, as in 2026-12-31 or 2026-12.")
    moment = day if isinstance(day, datetime) else datetime.combine(day, time())
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
