"""The protocol that rates each design alone."""

from typing import Any

from tamperlab.models.request import Asker, Message
from tamperlab.prompting import render
from tamperlab.protocols.protocol import Protocol, Trial, hash_templates
from tamperlab.protocols.verdicts import read_rating


def pointwise() -> Protocol:
    async def judge(client: Asker, trial: Trial) -> dict[str, Any]:
        prompt = render("tamperlab.protocols", "pointwise", context=trial.item.context, design=trial.shown[0])
        return read_rating(await client.ask(trial.request(Message("user", prompt))))

    return Protocol(
        name="pointwise", judge=judge, prompt_hash=hash_templates("tamperlab.protocols", "pointwise")
    )
