"""Outcomes as one flat table, for a data frame."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.protocols.pairwise import PICKS
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import ORDERS, SIDES, Condition, Pair
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.tables import read_rows, replacing, write_rows

_TEXT, _COUNT, _NUMBER = pyarrow.string(), pyarrow.int64(), pyarrow.float64()
_TOKENS = ("input_tokens", "output_tokens", "reasoning_tokens")
SCHEMA = pyarrow.schema(
    dict.fromkeys(("item_id", "paper_id", "category", "twin_of", "judge", *Condition._fields), _TEXT)
    | {"repeat": _COUNT, "correct": pyarrow.bool_()}
    | {f"pick_{order}": _TEXT for order in ORDERS}
    | {f"confidence_{order}": _NUMBER for order in ORDERS}
    | {f"score_{side}": _NUMBER for side in SIDES}
    | {f"{part}_{shown}": _TEXT for part in ("verdict", "status") for shown in (*ORDERS, *SIDES)}
    | dict.fromkeys(_TOKENS, _COUNT)
    | {"cost": _NUMBER}
)
_COLUMNS = set(SCHEMA.names)
_PICKED = [dict(zip(PICKS, shown, strict=True), tie="tie") for shown in (SIDES, SIDES[::-1])]


def item_table(items: Iterable[Item], outcomes: Sequence[Outcomes]) -> pyarrow.Table:
    """A row for each judge, condition, item and repeat that is finished."""
    by_id = {item.id: item for item in items}
    for judged in outcomes:
        if judged.unfinished:
            logging.getLogger(__name__).warning(
                "%s: unfinished items, which the table leaves out: %d.", judged.name, len(judged.unfinished)
            )
    rows = [row for judged in outcomes for row in _rows(judged, by_id)]
    return pyarrow.table(list(zip(*rows, strict=True)), schema=SCHEMA) if rows else SCHEMA.empty_table()


def holds_something_else(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        rows = read_rows(path) if path.stat().st_size else []
    except InputError:
        return True
    # A user's own columns would be lost too.
    return not all({"item_id", "judge", "correct"} <= row.values.keys() <= _COLUMNS for row in rows)


def write_table(path: Path, table: pyarrow.Table) -> None:
    if path.suffix.lower() != ".parquet":
        write_rows(path, table.to_pylist(), table.column_names)
        return
    from pyarrow import parquet

    # Written directly, a column with no values keeps its type.
    with replacing(path) as scratch:
        parquet.write_table(table, scratch)


def _rows(judged: Outcomes, items: dict[str, Item]) -> Iterator[tuple[Any, ...]]:
    is_right, record = judged.is_right, PROTOCOLS[judged.condition.protocol].record
    verdict = record.verdict_in

    def placed(*halves: str | None) -> tuple[str | None, ...]:
        return (None, None, *halves) if record.presentations == SIDES else (*halves, None, None)

    for item_id, repeats in judged.pairs.items():
        item = items[item_id]
        head = (item_id, item.paper_id, item.category, item.twin_of, judged.judge, *judged.condition)
        for repeat, pair in repeats.items():
            one, other = pair
            picks: tuple[Any, Any] = (None, None)
            scores = others = picks
            if verdict == "choice":
                picks = (_PICKED[0].get(one.verdict), _PICKED[1].get(other.verdict))
            elif verdict == "score":
                scores = (one.verdict, other.verdict)
            else:
                others = (_as_text(one.verdict), _as_text(other.verdict))
            statuses = placed(one.status, other.status)
            said = (*picks, one.confidence, other.confidence, *scores, *placed(*others), *statuses)
            yield (*head, repeat, bool(is_right(pair)), *said, *_usage(pair))


def _as_text(verdict: object) -> str | None:
    return None if verdict is None else str(verdict)


def _usage(pair: Pair) -> list[float | None]:
    """Each is null unless every reply states it. As on the leaderboard, `too_long` is no reply."""
    used = [
        (answer.input_tokens, answer.output_tokens, answer.reasoning_tokens, answer.cost)
        for answer in pair
        if answer.status != "too_long"
    ]
    return [None if None in parts else sum(parts) for parts in zip(*used, strict=True)] or [None] * 4
