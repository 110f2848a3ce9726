"""Finding the judges that are checkpoints of one model, and their order."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime

_NUMBER = re.compile(r"(\d{1,18})(k(?![a-z]))?", re.IGNORECASE)
# A bare number is no sign of a checkpoint: gpt-4 and gpt-5, or a 7B and a 14B, are different models.
_COUNTER = re.compile(
    r"(?:(?<![a-z])(?:steps?|checkpoint|ckpt|epoch|ep|iter|iteration|update|round|week|day)[\W_]?|/)"
    r"\d+(?:\.\d+)?k?(?![a-z\d])|(?<!\d)20\d\d-?(?:[01]\d-?[0-3]\d|w\d\d)(?!\d)",
    re.IGNORECASE,
)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts step-900 before step-1000, and that before step-2k."""
    texts = _NUMBER.split(name.casefold())[::3]
    numbers = [int(digits) * (1000 if thousands else 1) for digits, thousands in _NUMBER.findall(name)]
    return [part for pair in zip(texts, [*numbers, -1], strict=True) for part in pair], name


def checkpoint_series(judges: Iterable[str], ran_at: Mapping[str, datetime] | None = None) -> list[list[str]]:
    """Each series of two or more judges, earliest first.

    A series is names that differ only in a step, an epoch or a date, or one name whose weights differ
    between run folders. The latter is ordered by `ran_at`, where every time is known.
    """
    groups: dict[tuple[str, bool], list[str]] = {}
    for judge in sorted(set(judges), key=natural_key):
        model = judge.partition(" (")[0].rstrip("/")
        stem, counters = _COUNTER.subn(lambda found: _NUMBER.sub("#", found.group()), model)
        groups.setdefault((stem, bool(counters)), []).append(judge)
    times = ran_at or {}
    return [
        sorted(names, key=times.__getitem__) if not numbered and times.keys() >= set(names) else names
        for (_, numbered), names in groups.items()
        if len(names) > 1
    ]
