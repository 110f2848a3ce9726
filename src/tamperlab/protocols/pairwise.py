"""The protocols that show two designs and ask for the sounder one."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from tamperlab.items.categories import CATEGORIES
from tamperlab.items.edits import changed_sentences
from tamperlab.items.item import Item
from tamperlab.models.request import Asker, Message, Request
from tamperlab.prompting import render
from tamperlab.protocols.protocol import Protocol, Trial, hash_templates
from tamperlab.protocols.records import Hint, Order
from tamperlab.protocols.verdicts import read_pick

PACKAGE = "tamperlab.protocols"
CHOICES = ("ANSWER: A", "ANSWER: B")


def pairwise_prompt(item: Item, order: str, *, hint: Hint = "none", forced_choice: bool = False) -> str:
    first, second = Trial(item, order, "").shown
    return _render("pairwise", item.context, first, second, hint_text(item, hint), forced_choice)


def pairwise_request(item: Item, order: Order, model: str) -> Request:
    """The request that `eval` makes in the plain condition. `verdicts.read_pick` reads its reply."""
    return Trial(item, order, model).request(Message("user", pairwise_prompt(item, order)))


def hint_text(item: Item, hint: Hint) -> str:
    if hint == "none":
        return ""
    category = (item.category or "") if hint == "category" else ""
    return render(PACKAGE, "hint", category=category.replace("_", " "), meaning=CATEGORIES.get(category))


def pairwise(*, forced_choice: bool = False) -> Protocol:
    def write(trial: Trial) -> str:
        return pairwise_prompt(
            trial.item, trial.presentation, hint=trial.condition.hint, forced_choice=forced_choice
        )

    return picking("pairwise", write, hash_templates(PACKAGE, "pairwise", "verdict", "hint"), forced_choice)


def changes(*, forced_choice: bool = False) -> Protocol:
    """Only the sentences that differ, with no context: what can be solved this way is solved by cues."""

    def write(trial: Trial) -> str:
        # One diff for both orders, since a diff of the swapped texts may match other sentences.
        first, second = map("\n".join, changed_sentences(trial.item.original, trial.item.tampered))
        if trial.presentation == "tampered_first":
            first, second = second, first
        return _render(
            "changes", "", first, second, hint_text(trial.item, trial.condition.hint), forced_choice
        )

    return picking("changes", write, hash_templates(PACKAGE, "changes", "verdict", "hint"), forced_choice)


def picking(name: str, write: Callable[[Trial], str], prompt_hash: str, forced_choice: bool) -> Protocol:
    """A protocol of one call whose reply picks A or B."""

    async def judge(client: Asker, trial: Trial) -> dict[str, Any]:
        request = trial.request(Message("user", write(trial)))
        return read_pick(await client.ask(replace(request, choices=CHOICES) if forced_choice else request))

    return Protocol(name=name, judge=judge, prompt_hash=prompt_hash, takes_hints=True)


# Judge after judge gets the same prompt, and rendering it costs more than the rest of a call.
@lru_cache(maxsize=256)
def _render(template: str, context: str, first: str, second: str, hint: str, forced_choice: bool) -> str:
    return render(
        PACKAGE, template, context=context, first=first, second=second, hint=hint, forced_choice=forced_choice
    )
