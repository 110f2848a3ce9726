"""Which trials an evaluation consists of, once the models' settings are known."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.judging.baselines import BASELINES
from tamperlab.judging.runs import Setup, forced_key, limit_key, prompt_key
from tamperlab.models.client import Client
from tamperlab.models.request import Message, Request
from tamperlab.protocols.asking import plan_trials
from tamperlab.protocols.pairwise import CHOICES
from tamperlab.protocols.protocol import PROTOCOLS, SCORING, Protocol, Trial
from tamperlab.protocols.records import HINTS, Condition
from tamperlab.views.words import listed

log = logging.getLogger(__name__)


def conditions_for(
    protocols: Sequence[Protocol], hints: Sequence[str], efforts: Sequence[str | None], subset: str | None
) -> list[Condition]:
    """Every combination that makes sense. A subset always has the plain condition, to compare against."""
    if unknown := set(hints) - set(HINTS):
        raise InputError(f"--hint {min(unknown)} is none of {', '.join(HINTS)}.")
    hinted = [protocol for protocol in protocols if protocol.takes_hints]
    if set(hints) != {"none"} and not hinted:
        able = listed((name for name, known in PROTOCOLS.items() if known.takes_hints), "or")
        raise InputError(f"--hint needs --protocol {able}, and {{{{ hint }}}} in a --prompt file.")
    conditions = [
        Condition(protocol.name, hint, effort, subset)
        for protocol, hint, effort in product(protocols, HINTS, efforts)
        if (hint in hints if protocol.takes_hints else hint == "none")
    ]
    plain = [Condition(effort=effort, subset=subset) for effort in efforts if subset]
    return list(dict.fromkeys(plain + conditions))


@dataclass(frozen=True, kw_only=True)
class RunPlan:
    items: Sequence[Item]
    judges: Sequence[str]
    protocols: Mapping[str, Protocol]
    conditions: Sequence[Condition]
    repeats: int
    forced_choice: bool

    def check(self) -> None:
        for condition in self.conditions:
            unfit = [item for item in self.items if self._lacks(item, condition)]
            if not unfit:
                continue
            field = self._lacks(unfit[0], condition)
            if len(unfit) == len(self.items):
                raise InputError(f"{condition.label} needs each item's `{field}`, and no item has one.")
            log.warning("%s leaves out %d items with no `%s`.", condition.label, len(unfit), field)

    def settle(self, client: Client) -> tuple[dict[str, list[Condition]], dict[str, Setup]]:
        """Each judge's conditions, at the effort that is really asked for, and what decides its replies."""
        conditions: dict[str, list[Condition]] = {}
        setups: dict[str, Setup] = {}
        for judge in self.judges:
            if judge in BASELINES:
                conditions[judge] = [Condition(subset=self.conditions[0].subset)]
                continue
            conditions[judge], setups[judge] = [], {"weights": client.weights(judge)}
            for condition in self.conditions:
                settled, setup = self._settle(client, judge, condition)
                setups[judge] |= setup
                if settled not in conditions[judge]:
                    conditions[judge].append(settled)
        return conditions, setups

    def trials(self, conditions: Mapping[str, Sequence[Condition]], judges: Sequence[str]) -> Iterator[Trial]:
        for item, judge in product(self.items, judges):
            fit = [
                condition
                for condition in conditions[judge]
                # Without its context, a twin is its sibling with the answer reversed.
                if not self._lacks(item, condition)
                and not (item.twin_of and not self.protocols[condition.protocol].shows_context)
            ]
            yield from plan_trials([item], [judge], fit, purpose=SCORING, repeats=self.repeats)

    def _lacks(self, item: Item, condition: Condition) -> str | None:
        if condition.hint == "category" and not item.category:
            return "category"
        return "flaw" if self.protocols[condition.protocol].needs_grader and not item.flaw else None

    def _settle(self, client: Client, judge: str, condition: Condition) -> tuple[Condition, Setup]:
        protocol = self.protocols[condition.protocol]
        probe = Request(judge, (Message("user", "?"),), SCORING, effort=condition.effort)
        sent = client.prepare(replace(probe, choices=CHOICES) if self.forced_choice else probe)
        settled = condition._replace(effort=condition.effort or sent.effort)
        setup = {
            prompt_key(protocol.name): protocol.prompt_hash,
            forced_key(protocol.name): self.forced_choice,
        }
        if not self.forced_choice:
            setup |= {"temperature": sent.temperature, limit_key(settled.effort): sent.max_tokens}
        if protocol.grader:
            setup[f"{protocol.name} grader"] = [[protocol.grader, client.weights(protocol.grader)]]
        return settled, setup
