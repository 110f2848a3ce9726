"""Which stored judgments a corrected item or a raised limit puts out of date."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from tamperlab.items.item import Item
from tamperlab.judging.runs import Setup, limit_key
from tamperlab.protocols.records import Judgment

log = logging.getLogger(__name__)


@dataclass
class Outdated:
    categories: set[str] = field(default_factory=set)
    flaws: set[str] = field(default_factory=set)
    """The ids of the items in which that field was corrected."""
    limits: set[tuple[str, str]] = field(default_factory=set)
    """Each judge and `limit_key` that was raised."""
    windows: set[str] = field(default_factory=set)
    """The judges whose `context_tokens` may have changed."""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def reason(self, judgment: Judgment) -> str | None:
        """Why the judgment no longer holds, if it does not."""
        if judgment.hint == "category" and judgment.item_id in self.categories:
            return "the item's category was corrected"
        if judgment.item_id in self.flaws and judgment.rests_on_flaw:
            return "the item's flaw was corrected"
        if judgment.status == "truncated" and (judgment.judge, limit_key(judgment.effort)) in self.limits:
            return "max_tokens was raised"
        if judgment.status == "too_long" and judgment.judge in self.windows:
            return "context_tokens was changed"
        return None

    def correct(self, items: dict[str, Item], newer: Iterable[Item]) -> None:
        """Put the newer items in. One that merely lacks a category or a flaw keeps what it had."""
        kept = 0
        for item in newer:
            old = items.get(item.id, item)
            for name, corrected in (("category", self.categories), ("flaw", self.flaws)):
                before, after = getattr(old, name), getattr(item, name)
                if before and not after:
                    item, kept = item.model_copy(update={name: before}), kept + 1
                elif before and before != after:
                    corrected.add(item.id)
            items[item.id] = item
        if kept:
            log.warning("Categories and flaws that these items lack, and the run folder keeps: %d.", kept)


def raised_limits(judge: str, old: Setup, new: Setup, stored: Iterable[Judgment]) -> set[str]:
    """The limits that are now higher. Where the server chose the old one, only replies that it cut tell."""
    keys = {key for key in old if key.startswith(limit_key(None)) and new.get(key)}
    raised = {key for key in keys if old[key] and new[key] > old[key]}
    if unknown := {key for key in keys if not old[key]}:
        raised |= unknown & _outgrown((one for one in stored if one.judge == judge), new)
    return raised


def _outgrown(judgments: Iterable[Judgment], limits: Mapping[str, int | None]) -> set[str]:
    return {
        limit_key(one.effort)
        for one in judgments
        if one.status == "truncated"
        and ((one.usage and one.usage.output_tokens) or 0) < (limits.get(limit_key(one.effort)) or 0)
    }
