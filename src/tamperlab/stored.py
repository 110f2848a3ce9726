"""The files that tamperlab writes and later reads again.

A record states the version of its format as the default of its field `format` or `format_version`.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tamperlab.errors import InputError
from tamperlab.tables.reading import read_text

Stored = TypeVar("Stored", bound=BaseModel)


def check_format(found: object, supported: int, where: str | Path) -> None:
    """Refuse a folder or database whose format version is missing, or newer than this release reads."""
    if type(found) is not int or found < 1:
        raise InputError(f"{where}: no format version, so tamperlab did not write it or it is damaged.")
    if found > supported:
        raise InputError(
            f"{where} has format version {found}, and this tamperlab reads up to {supported}. "
            "Upgrade tamperlab."
        )


def read_stored(path: Path, kind: type[Stored], cure: str, *, by_hand: bool = False) -> Stored:
    """A JSON file as its record. `cure` ends the message if it is damaged."""
    return as_record(read_json(path, cure), kind, path, cure, by_hand=by_hand)


def read_json(path: Path, cure: str) -> dict[str, Any]:
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: not valid JSON ({error}). {cure}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} is damaged: not a JSON object. {cure}")
    return document


def as_record(
    values: Mapping[str, Any], kind: type[Stored], where: str | Path, cure: str, *, by_hand: bool = False
) -> Stored:
    """The version is checked first, so that a newer file is not called damaged.

    A file that users also write `by_hand` need not state one.
    """
    for name in kind.model_fields.keys() & {"format", "format_version"}:
        version = kind.model_fields[name].default
        check_format(values.get(name, version if by_hand else None), version, where)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(f"{where} is damaged: {cause_of(error)}. {cure}") from None


def cause_of(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"`{name}` is missing"
    return f"`{name}` is {str(problem['input'])[:60]!r}. {problem['msg']}"
