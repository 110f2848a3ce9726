"""The effort in force names a condition. A folder stores the level that was asked for, to resume by."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tamperlab.protocols.records import DEFAULT_EFFORT, Judgment, Slot

Reported = dict[str, dict[str, list[str]]]
"""By judge and level asked for, the efforts that replies said were in force."""


def note_effort(reported: Reported, judge: str, asked: str | None, in_force: str) -> None:
    levels = reported.setdefault(judge, {})
    levels[asked or DEFAULT_EFFORT] = sorted({*levels.get(asked or DEFAULT_EFFORT, ()), in_force})
    reported[judge] = dict(sorted(levels.items()))


def by_effort_in_force(judgments: Iterable[Judgment], reported: Reported) -> Iterator[Judgment]:
    """Levels that a model treats alike may share one reply, so only one of them fills each slot."""
    names = {judge: _new_names(levels) for judge, levels in reported.items()}
    filled_by: dict[Slot, str] = {}
    unsound: list[tuple[Judgment, str]] = []
    for judgment in judgments:
        if not (renamed := names.get(judgment.judge)):
            yield judgment
            continue
        asked = judgment.effort or DEFAULT_EFFORT
        name = renamed.get(asked, asked)
        judgment.effort = None if name == DEFAULT_EFFORT else name
        if judgment.status == "error" or judgment.prompt_cut:
            unsound.append((judgment, asked))
        elif filled_by.setdefault(judgment.slot, asked) == asked:
            yield judgment
    for judgment, asked in sorted(unsound, key=lambda held: held[0].status == "error"):
        if filled_by.setdefault(judgment.slot, asked) == asked:
            yield judgment


def _new_names(levels: Mapping[str, Sequence[str]]) -> dict[str, str]:
    found = {asked: _in_force(asked, seen) for asked, seen in levels.items()}
    # A budget of tokens that only one level gets is that level, as the provider spells it.
    return {
        asked: name
        for asked, name in found.items()
        if name != asked and not (name.endswith(" tokens") and list(found.values()).count(name) == 1)
    }


def _in_force(asked: str, seen: Sequence[str]) -> str:
    """A reply that only repeats the level asked for, or names none, yields to one that names another."""
    return min(seen, key=lambda level: (level == DEFAULT_EFFORT, level == asked, level), default=asked)
