"""The protocols that `eval` offers, from judging and from review."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.protocols.locate import CONTRAST, locate_protocol
from tamperlab.protocols.own_prompt import own_prompt
from tamperlab.protocols.pairwise import changes, pairwise
from tamperlab.protocols.pointwise import pointwise
from tamperlab.protocols.protocol import Protocol
from tamperlab.protocols.records import KINDS, LocateJudgment


def choose_protocols(
    names: Sequence[str], prompt: str | Path | None, forced_choice: bool, grader: str | None
) -> tuple[dict[str, Protocol], list[Protocol]]:
    """Every protocol that may be needed, which includes pairwise, and those that were asked for."""
    for name in names:
        if name not in KINDS:
            raise InputError(f"--protocol {name} is none of {', '.join(KINDS)}.")
        if forced_choice and name not in ("pairwise", "changes"):
            raise InputError(
                f"--protocol {name} needs a written reply. Name a model, without --forced-choice."
            )
    if prompt is not None and "pairwise" not in names:
        raise InputError("--prompt replaces the prompt of --protocol pairwise only.")
    if any(KINDS[name] is LocateJudgment for name in names) != bool(grader):
        raise InputError(
            "--protocol locate and --grader MODEL go together: the grader finds the flaw in reviews."
        )

    def build(name: str) -> Protocol:
        if name == "pairwise" and prompt is not None:
            return own_prompt(prompt, forced_choice=forced_choice)
        if name in ("pairwise", "changes"):
            return (pairwise if name == "pairwise" else changes)(forced_choice=forced_choice)
        if name == "pointwise":
            return pointwise()
        return locate_protocol(name, grader) if grader and name != "contrast" else CONTRAST

    available = {name: build(name) for name in dict.fromkeys(["pairwise", *names])}
    return available, [available[name] for name in names]
