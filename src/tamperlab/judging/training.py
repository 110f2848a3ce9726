"""Items as training data, and the reward that goes with them."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tamperlab.errors import InputError
from tamperlab.items.bundled import FOLDER, bundled_names
from tamperlab.items.item import Item
from tamperlab.items.loading import load_set
from tamperlab.protocols.pairwise import CHOICES, PICKS, Pairwise
from tamperlab.protocols.protocol import Trial
from tamperlab.protocols.records import ORDERS
from tamperlab.protocols.verdicts import read_answer
from tamperlab.tables import read_rows, write_rows

log = logging.getLogger(__name__)

FORMS = ("prompts", "preferences")
_PICK_OF = dict(zip("AB", PICKS, strict=True))


def export(items: Sequence[Item], form: str, out: Path | None, *, force: bool) -> None:
    """A row for each item and order, with the prompt that `eval` sends."""
    if (form := str(form).strip().lower()) not in FORMS:
        raise InputError(f"--as takes {' or '.join(FORMS)}, not {form!r}.")
    if out is None:
        raise InputError("--as needs --out FILE, such as train.jsonl.")
    rows = [
        {"prompt": Pairwise().prompt(Trial(item, order, ""))}
        | (
            {"answer": "AB"[right], "item_id": item.id, "paper_id": item.paper_id}
            if form == "prompts"
            else {"chosen": CHOICES[right], "rejected": CHOICES[1 - right]}
        )
        for item in items
        for right, order in enumerate(ORDERS)
    ]
    if force or not out.exists():
        write_rows(out, rows)
    elif not out.is_file() or [row.values for row in read_rows(out)] != rows:
        raise InputError(f"{out} exists and holds something else. Choose another name, or add --force.")
    _warn_of_benchmarks(items)


def _warn_of_benchmarks(items: Sequence[Item]) -> None:
    """A bundled item is known by its text, so a copy or a part of its set is noticed too."""
    spoils = "Training on them spoils that benchmark: the trained model's scores on it mean nothing."
    for name in bundled_names():
        known = {item.content_hash for item in load_set(FOLDER / name).items}
        if found := sum(item.content_hash in known for item in items):
            log.warning("%d of these items are in the bundled set `%s`. %s", found, name, spoils)
    if marked := sum(bool(getattr(item, "canary", None)) for item in items):
        log.warning("%d of these items carry the canary of a released set. %s", marked, spoils)


def reward(completions: Sequence[Any], answer: Sequence[str], **kwargs: Any) -> list[float]:
    """A reward function for TRL: 1 where a completion's verdict is its `answer`, `A` or `B`, and else 0.

    A completion is text, or a list of chat messages. It is read as `eval` reads a reply.
    """
    try:
        if isinstance(completions, str | Mapping):
            raise TypeError
        pairs = list(zip(completions, answer, strict=True))
    except (TypeError, ValueError):
        raise InputError("`completions` and `answer` must be two lists of the same length.") from None
    rewards = []
    for completion, letter in pairs:
        if not (right := _PICK_OF.get(str(letter).strip().upper())):
            raise InputError(f"An `answer` is A or B, not {repr(letter)[:60]}.")
        rewards.append(float(read_answer(_text(completion)) == right))
    return rewards


def _text(completion: Any) -> str:
    """Of a chat, only the assistant's last message counts: a tool's output is no verdict."""
    if isinstance(completion, str):
        return completion
    messages = [completion] if isinstance(completion, Mapping) else completion
    if isinstance(messages, Sequence) and all(isinstance(message, Mapping) for message in messages):
        said = [m.get("content") for m in messages if m.get("role", "assistant") == "assistant"]
        content = (said[-1] if said else None) or ""
        if isinstance(content, str):
            return content
        if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
            return "".join(str(part.get("text", "")) for part in content if part.get("type") == "text")
    raise InputError(f"A completion is text or a list of chat messages, not {repr(completion)[:60]}.")
