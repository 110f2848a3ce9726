"""Only the sentences that differ, with no context: what can be solved this way is solved by cues."""

from tamperlab.items.edits import changed_sentences
from tamperlab.protocols.pairwise import Pairwise
from tamperlab.protocols.protocol import Trial


class Changes(Pairwise):
    name = "changes"
    description = "the judge sees only the changed sentences and no context, so success here can be mere cues"
    templates = ("changes", "verdict", "hint")
    shows_context = False

    def prompt(self, trial: Trial) -> str:
        # One diff for both orders, since a diff of the swapped texts may match other sentences.
        first, second = map("\n".join, changed_sentences(trial.item.original, trial.item.tampered))
        if trial.presentation == "tampered_first":
            first, second = second, first
        return self.fill("changes", trial, "", first, second)
