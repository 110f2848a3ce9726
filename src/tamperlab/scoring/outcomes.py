"""Judgments boiled down to what statistics need, so that no reply's text is held in memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from sys import intern
from typing import NamedTuple

from tamperlab.errors import InputError
from tamperlab.models.request import Usage
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import Answer, Condition, Judgment, Pair, Status

_NO_USAGE = Usage()


class Example(NamedTuple):
    item_id: str
    text: str


@dataclass
class Outcomes:
    """All that one judge answered in one condition."""

    judge: str
    condition: Condition
    pairs: dict[str, dict[int, Pair]] = field(default_factory=dict)
    """By item and repeat. A pair with an `error` or a missing half is not here."""
    unfinished: set[str] = field(default_factory=set)
    statuses: Counter[Status] = field(default_factory=Counter)
    mixed_from: tuple[str, ...] = ()
    faults: Counter[str] = field(default_factory=Counter)
    """How many replies had a `prompt_cut`, and how many were `only_reasoning`."""
    examples: dict[str, Example] = field(default_factory=dict)
    """One for `prompt_cut`, and one for each status but `answered`."""

    @property
    def name(self) -> str:
        return self.judge if self.condition == Condition() else f"{self.judge} [{self.condition.label}]"

    @property
    def is_right(self) -> Callable[[Pair], bool]:
        return PROTOCOLS[self.condition.protocol].is_right

    def by_item(self, measure: Callable[[Pair], float | None]) -> dict[str, float]:
        """The mean over each item's repeats, so that repeats give no item more weight."""
        return {
            item_id: sum(values) / len(values)
            for item_id, repeats in self.pairs.items()
            if (values := [value for value in map(measure, repeats.values()) if value is not None])
        }

    def accuracy(self) -> dict[str, float]:
        """For each item, the share of its repeats that were right."""
        return self.by_item(self.is_right)


def collect(judgments: Iterable[Judgment]) -> list[Outcomes]:
    """One pass over the judgments. The result does not depend on their order."""
    halves: dict[tuple[str, Condition], dict[tuple[str, int], list[Answer | None]]] = {}
    examples: dict[tuple[str, Condition], dict[str, Example]] = {}
    for judgment in judgments:
        row = halves.setdefault(key := (judgment.judge, judgment.condition), {})
        if judgment.status != "answered" or judgment.prompt_cut:
            _keep_example(examples.setdefault(key, {}), judgment)
        pair = row.setdefault((intern(judgment.item_id), judgment.repeat), [None, None])
        half = judgment.presentations.index(judgment.presentation)
        pair[half] = _settle(pair[half], _answer(judgment), judgment)
    rows = []
    for (judge, condition), row in halves.items():
        rows.append(outcomes := Outcomes(judge, condition, examples=examples.get((judge, condition), {})))
        for (item_id, repeat), (first, second) in sorted(row.items()):
            for answer in filter(None, (first, second)):
                outcomes.statuses[answer.status] += 1
                outcomes.faults["prompt_cut"] += answer.prompt_cut
                outcomes.faults["only_reasoning"] += answer.only_reasoning
            if first and second and "error" not in (first.status, second.status):
                outcomes.pairs.setdefault(item_id, {})[repeat] = (first, second)
            else:
                outcomes.unfinished.add(item_id)
    return sorted(rows, key=lambda outcomes: outcomes.name)


def rows_named(rows: Sequence[Outcomes], name: str, flag: str) -> list[Outcomes]:
    """All of a judge's rows, or the one row of that name."""
    if found := [row for row in rows if name in (row.judge, row.name)]:
        return found
    if versions := sorted({row.judge for row in rows if row.judge.startswith(f"{name} (")}):
        raise InputError(
            f'{flag} {name} has several versions here. Name one: "' + '" or "'.join(versions) + '".'
        )
    judges = ", ".join(sorted({row.judge for row in rows}))
    raise InputError(f"{flag} {name} has no judgments here. The judges are {judges}.")


def counterpart(row: Outcomes, offers: Sequence[Outcomes]) -> Outcomes | None:
    """The offer in the row's condition, or else the only one that differs in effort alone."""
    alike = [o for o in offers if o.condition._replace(effort=row.condition.effort) == row.condition]
    fitting = [offer for offer in alike if offer.condition == row.condition] or alike
    return fitting[0] if len(fitting) == 1 else None


def _answer(judgment: Judgment) -> Answer:
    confidence, usage = vars(judgment).get("confidence"), judgment.usage or _NO_USAGE
    # Older runs and other tools' files may hold a share, such as 0.9 for 90.
    if confidence and confidence <= 1:
        confidence = round(100 * confidence, 9)
    cut = bool(judgment.prompt_cut) and judgment.status != "error"
    silent = judgment.status == "unreadable" and not (judgment.response or "").strip()
    used = (usage.output_tokens, usage.reasoning_tokens, usage.cost)
    faults = (cut, silent and bool(judgment.reasoning))
    return Answer(judgment.status, judgment.gist(), confidence, *used, *faults, usage.input_tokens)


def _keep_example(examples: dict[str, Example], judgment: Judgment) -> None:
    # A verdict is looked for at the end of a reply.
    ending = (judgment.response or "").strip()[-200:]
    texts: dict[str, str] = {judgment.status: judgment.detail or (ending and f'the reply ends "{ending}"')}
    if judgment.prompt_cut:
        texts["prompt_cut"] = judgment.prompt_cut
    for kind, text in texts.items():
        example = Example(judgment.item_id, text[:1000])
        examples[kind] = min(examples.get(kind, example), example)


def _settle(old: Answer | None, new: Answer, judgment: Judgment) -> Answer:
    """The same judgment may come twice, from two runs; two different ones cannot share a slot."""
    if old is None or old.status == "error":
        return new
    if new.status == "error" or new == old:
        return old
    if old.prompt_cut != new.prompt_cut:
        return new if old.prompt_cut else old
    slot = judgment.slot
    raise InputError(
        f"{slot.judge} has two different judgments of item {slot.item_id} ({slot.presentation}, "
        f"{slot.condition.label}). Give them different `judge` names or `repeat` numbers."
    )
