"""Warnings for scores that say more about the set-up than about the judge."""

import logging
from collections.abc import Iterable
from textwrap import shorten

from tamperlab.scoring.outcomes import Outcomes

log = logging.getLogger(__name__)

TOLERATED = 0.1
"""The share of a row's replies that may be unusable without a warning."""


def warn_of_unusable(rows: Iterable[Outcomes]) -> None:
    for row in rows:
        replies = row.statuses.total() - row.statuses["error"]
        unusable = replies - row.statuses["answered"]
        if row.faults["prompt_cut"]:
            example = row.examples["prompt_cut"]
            log.warning(
                "%s: the server read only part of the prompt for %d of %d replies, so the score is not the "
                "judge's. `eval` asks for them again. For example, item %s: %s",
                *(row.name, row.faults["prompt_cut"], replies, example.item_id, example.text),
            )
        if row.faults["only_reasoning"]:
            log.warning(
                "%s: %d of %d replies have empty content and all their text in `reasoning`, which is never "
                "read as a verdict, so they count as wrong. Check that the server's reasoning parser and "
                "chat template fit the model, then judge again with a new --revision and --out.",
                *(row.name, row.faults["only_reasoning"], replies),
            )
        if unusable > TOLERATED * replies:
            counts = {s: n for s, n in sorted(row.statuses.items()) if s not in ("answered", "error")}
            commonest = max(counts, key=counts.__getitem__)
            example = row.examples[commonest]
            log.warning(
                "%s: %d of %d replies are unusable (%s) and count as wrong. For example, item %s: %s",
                *(row.name, unusable, replies, ", ".join(f"{n} {status}" for status, n in counts.items())),
                *(example.item_id, shorten(example.text, 400) or f"{commonest}, with no text"),
            )
            if commonest == "unreadable":
                log.warning(
                    "If the server was at fault, ask again (in `eval`, with a new --revision and --out)."
                )
