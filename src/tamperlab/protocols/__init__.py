"""How a judge is asked, and what counts as right. A new protocol is a module, and a name in `register`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.protocols.changes import Changes
from tamperlab.protocols.contrast import Contrast
from tamperlab.protocols.locate import Locate, LocateChallenge, LocatePlain
from tamperlab.protocols.own_prompt import OwnPrompt, read_own_prompt
from tamperlab.protocols.pairwise import Pairwise
from tamperlab.protocols.pointwise import Pointwise
from tamperlab.protocols.protocol import PROTOCOLS, Protocol, register
from tamperlab.protocols.records import PLAIN

register(Pairwise(), Changes(), Contrast(), Pointwise(), Locate(), LocateChallenge(), LocatePlain())


def choose_protocols(
    names: Sequence[str], prompt: str | Path | None, forced_choice: bool, grader: str | None
) -> dict[str, Protocol]:
    """The named protocols with these settings, and the plain one, which baselines and subsets need."""
    for name in names:
        if name not in PROTOCOLS:
            raise InputError(f"--protocol {name} is none of {', '.join(PROTOCOLS)}.")
        if forced_choice and not PROTOCOLS[name].can_force_choice:
            raise InputError(
                f"--protocol {name} needs a written reply. Name a model, without --forced-choice."
            )
    if prompt is not None and OwnPrompt.name not in names:
        raise InputError(f"--prompt replaces the prompt of --protocol {OwnPrompt.name} only.")
    if any(PROTOCOLS[name].needs_grader for name in names) != bool(grader):
        raise InputError(
            "--protocol locate and --grader MODEL go together: the grader finds the flaw in reviews."
        )
    chosen = {
        known.name: replace(known, forced_choice=forced_choice, grader=grader if known.needs_grader else None)
        for known in map(PROTOCOLS.__getitem__, [PLAIN.protocol, *names])
    }
    if prompt is not None:
        chosen[OwnPrompt.name] = read_own_prompt(prompt, forced_choice=forced_choice)
    return chosen
