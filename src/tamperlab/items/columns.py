"""Which of a file's columns holds which field of an item."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from tamperlab.errors import InputError
from tamperlab.tables import column_key

ALIASES = {
    "id": ("item_id", "example_id", "pair_id", "uid"),
    "paper_id": ("paper", "arxiv_id", "source_paper", "openreview_id"),
    "context": ("research_context", "background"),
    "original": ("original_proposal", "original_design", "original_text", "sound", "chosen"),
    "tampered": ("tampered_proposal", "tampered_design", "tampered_text", "flawed", "rejected"),
    "flaw": ("flaw_description", "planted_flaw"),
    "category": ("flaw_category", "flaw_type"),
    "twin_of": (),
    "edits": (),
    "provenance": (),
    "a": ("proposal_a", "design_a", "option_a", "text_a", "response_a", "proposal_1", "design_1"),
    "b": ("proposal_b", "design_b", "option_b", "text_b", "response_b", "proposal_2", "design_2"),
    "label": ("answer", "correct", "correct_answer", "sounder", "winner", "original_position"),
    "tampered_label": ("tampered_position", "flawed_label", "flawed_position"),
}
KNOWN_COLUMNS = [name for field, aliases in ALIASES.items() for name in (field, *aliases)]

_SIDES = ("a", "b", "label", "tampered_label")
_NOUNS = ("proposal", "design", "option", "response", "model")
_COMPARISON = re.compile(r"[\[\s]*([ab])\s*([<>])\2?\s*([ab])[\]\s]*")


def checked_mapping(mapping: Mapping[str, str] | None) -> dict[str, str]:
    fields = {column_key(field): field for field in ALIASES}
    checked = {}
    for field, column in (mapping or {}).items():
        if column_key(field) not in fields:
            raise InputError(f"--map {field}={column}: FIELD=COLUMN takes a field of {', '.join(ALIASES)}.")
        checked[fields[column_key(field)]] = column
    if len(set(map(column_key, checked.values()))) < len(checked):
        raise InputError("--map gives one column to two fields. Each field needs a column of its own.")
    if checked.keys() & {"original", "tampered"} and checked.keys() & set(_SIDES):
        raise InputError("--map takes either original and tampered, or a, b and a label, but not both.")
    return checked


def match_columns(names: Collection[str], mapping: Mapping[str, str], file: str) -> dict[str, str]:
    """Each field's column: the mapped one, else the one of its own name, else its one alias."""
    listed = ", ".join(name[:40] for name in list(names)[:30])
    present = {column_key(name): name for name in names}
    columns = {}
    for field, column in mapping.items():
        if column_key(column) not in present:
            raise InputError(f"{file} has no column {column!r} for --map {field}. Its columns: {listed}.")
        columns[field] = present[column_key(column)]
    free = {key: name for key, name in present.items() if name not in columns.values()}

    def match(*fields: str) -> None:
        for field in (field for field in fields if field not in columns):
            found = [free[key] for key in map(column_key, (field, *ALIASES[field])) if key in free]
            if len(found) > 1 and column_key(found[0]) != column_key(field):
                raise InputError(
                    f"{file}: {' and '.join(found)} could each be {field}. Choose with --map {field}=COLUMN."
                )
            if found:
                columns[field] = found[0]

    match(*(field for field in ALIASES if field not in (*_SIDES, "original", "tampered")))
    if not mapping.keys() & set(_SIDES):
        match("original", "tampered")
    if not columns.keys() & {"original", "tampered"}:
        match("a", "b")
        if not mapping.keys() & {"label", "tampered_label"}:
            match("label", "tampered_label")
    sided = columns.keys() >= {"a", "b"}
    if sided and not columns.keys() & {"label", "tampered_label"}:
        raise InputError(
            f"{file} has {columns['a']} and {columns['b']}, but no label that says which is the original. "
            "Name it with --map label=COLUMN, or --map tampered_label=COLUMN if it names the flawed one."
        )
    if _is_one_of(columns.get("original", ""), "a", "b") and (
        label := next((name for name in free.values() if _is_one_of(name, "label", "tampered_label")), None)
    ):
        raise InputError(
            f"{file}: --map calls {columns['original']} the original in every row, but the column {label} "
            "says which one is. Leave original and tampered out of --map."
        )
    by_side = columns.keys() & {"a", "b"} or mapping.keys() & set(_SIDES)
    needed = ("context", "a", "b") if by_side else ("context", "original", "tampered")
    if missing := [field for field in needed if field not in columns]:
        raise InputError(
            f"{file} has no column for {', '.join(missing)}. Its columns: {listed}. "
            f"Name the right one with `tamperlab items --map {missing[0]}=COLUMN --out FILE`."
        )
    return columns


def _is_one_of(column: str, *fields: str) -> bool:
    return any(
        column_key(column) == column_key(name) for field in fields for name in (field, *ALIASES[field])
    )


def side_names(labels: Collection[Any], columns: Mapping[str, str], file: str) -> dict[str, str]:
    """What each spelling of a label means, `a` or `b`. Whether numbers start at 0 or 1 must show."""
    names = {
        column_key(spelling): side
        for side, place in (("a", "first"), ("b", "second"))
        for spelling in (side, place, columns[side], *(f"{noun} {side}" for noun in _NOUNS))
    }
    # `A>B` says which is better, so it cannot stand in a column that names the flawed one.
    if "tampered_label" not in columns:
        names |= {"a>b": "a", "b<a": "a", "b>a": "b", "a<b": "b"}
    numbers = {label_key(label) for label in labels} & {"0", "1", "2"}
    if numbers == {"1"} or numbers >= {"0", "2"}:
        raise InputError(
            f"{file}: the labels {', '.join(sorted(numbers))} do not show whether A is 0 or 1. "
            "Write the labels as A and B."
        )
    return names | ({"0": "a", "1": "b"} if "0" in numbers else {"1": "a", "2": "b"})


def label_key(label: Any) -> str:
    text = str(label).strip().removesuffix(".0")
    if compared := _COMPARISON.fullmatch(text.lower()):
        return "".join(compared.groups())
    # A sign or a decimal point is no decoration: -1 and 0.1 are not labels.
    return text if any(map(str.isdigit, text)) and not any(map(str.isalpha, text)) else column_key(text)
