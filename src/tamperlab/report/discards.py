"""A build's discards, to be read one by one. They quote the papers, so no export holds them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

QUOTES_PAPERS = (
    "This page quotes the source papers, in the drafts and evidence under Discards. Do not publish it. "
    "For a page without them, add --no-discards."
)


@dataclass(frozen=True)
class Discard:
    unit: str
    paper_id: str
    stage: str
    gate: str
    reason: str
    tries: Sequence[Mapping[str, object]]
    """Each holds a `draft`, and the `gates` that it met with their votes, as the journal has them."""
    undecided: bool = False


def flattened(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a nested record, under the path that leads to it."""
    if isinstance(value, Mapping):
        for key, part in value.items():
            yield from flattened(part, f"{name} {key}".replace("_", " ").strip())
    elif isinstance(value, list):
        for number, part in enumerate(value, 1):
            yield from flattened(part, f"{name} {number}")
    elif isinstance(value, bool):
        yield name, "yes" if value else "no"
    elif value not in (None, ""):
        yield name, str(value)
