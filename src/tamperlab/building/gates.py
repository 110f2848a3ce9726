"""Every gate, with what its checker may see and the answers that pass, and the gates of each stage."""

from typing import NamedTuple

from tamperlab.building.voting import Gate

G1A = Gate(
    "G1a",
    "facts",
    sees=("paper", "facts"),
    passing=(("misstated", "no"), ("wrong_state", "no")),
    faithfulness=True,
)
G1B = Gate(
    "G1b",
    "faithful",
    sees=("paper", "facts", "context", "original"),
    passing=(("contradicts", "no"), ("invents", "no"), ("drops", "no")),
    faithfulness=True,
)
SELF_CONTAINED = Gate(
    "self-containment",
    "contained",
    sees=("context", "original"),
    passing=(("claim_clear", "yes"), ("needs_outside", "no"), ("reports_results", "no")),
    faithfulness=True,
)
G2 = Gate(
    "G2",
    "departs",
    sees=("paper", "original", "tampered"),
    passing=(("paper_states_first", "yes"), ("paper_runs_second", "no")),
)
G3 = Gate("G3", "distinct", sees=("pair",), passing=(("different_steps", "yes"), ("could_matter", "yes")))
G4 = Gate(
    "G4",
    "visible",
    sees=("context", "pair", "flaw"),
    passing=(
        ("described", "tampered"),
        ("follows", "yes"),
        ("shared", "no"),
        ("neutralised", "no"),
        ("also_improves", "no"),
        ("only_stricter", "no"),
        ("defence_holds", "no"),
    ),
    unaided_first=True,
)
G5 = Gate(
    "G5",
    "clean",
    sees=("pair",),
    passing=(("meta_text", "no"), ("leftover", "no"), ("seam", "no")),
)
NEUTRAL = Gate(
    "neutral",
    "neutral",
    sees=("context", "original", "decoys"),
    passing=(("changes_experiment", "no"), ("changes_merit", "no")),
)
TWIN = Gate(
    "twin",
    "twin",
    sees=("context", "pair"),
    passing=(("coherent", "yes"), ("contrived", "no"), ("names_answer", "no")),
)

PAIR_GATES = (G3, G4, G5)
ADMISSION_GATES = (G2, *PAIR_GATES)


class Work(NamedTuple):
    """One stage: the writer's prompts, and the gates that its draft must pass. The forecast reads these."""

    writes: tuple[str, ...]
    gates: tuple[Gate, ...]
    writer_sees_paper: bool = False


FACTS = Work(("facts",), (G1A,), writer_sees_paper=True)
PROPOSAL = Work(("proposal",), (G1B, SELF_CONTAINED))
FLAW = Work(("plan", "edit"), ADMISSION_GATES)
DECOYS = Work(("decoys",), (NEUTRAL, G4, G5))
SECOND_CONTEXT = Work(("twin",), (TWIN, G4))
