"""What an audit found, and its tables."""

from typing import Literal

from pydantic import BaseModel

from tamperlab.audit.cues import Cue
from tamperlab.audit.cues_judged import ChangesRow
from tamperlab.audit.duplicates import NearDuplicate
from tamperlab.models.spending import Spending
from tamperlab.stats.intervals import Estimate
from tamperlab.views.gate_names import gate_title
from tamperlab.views.tables import Dots, Table, figure, table
from tamperlab.views.words import capitalised


class Objection(BaseModel):
    item_id: str
    outcome: Literal["passed", "failed", "undecided"]
    reasons: list[str]


class GateRow(BaseModel):
    gate: str
    passed: int
    failed: int
    undecided: int
    """No majority of usable answers, or for G4 no flaw description."""
    pending: int
    pass_rate: Estimate | None
    """Among the items that passed or failed."""
    objections: list[Objection]


class AuditResult(BaseModel):
    items: int
    papers: int
    twins_left_out: int
    cues_found: list[str]
    cues: list[Cue]
    enough_papers: bool
    """False if the set is too small for any count to be found a cue, however strong."""
    telling_words: dict[str, list[str]]
    """The words that lean most to the tampered and to the original proposals."""
    near_duplicates: list[NearDuplicate]
    changed_sentences: list[ChangesRow]
    gates: list[GateRow]
    spending: Spending


def cues_table(audit: AuditResult) -> Table | None:
    note = (
        "Among the items in which a cue tells the designs apart, the share in which it points to the "
        "tampered one. P-values are corrected for testing several. "
        f"Near-duplicates: {len(audit.near_duplicates):,}."
    )
    if not audit.enough_papers:
        note += " The set has too few papers for any count to be found a cue, however strong."
    return table(
        "cues",
        "Surface cues",
        [
            {
                "Cue": capitalised(kind.replace("_", " ")) + (f" ({judge})" if judge else ""),
                "Points to the tampered": figure(cue.points_to_tampered),
                "Items": cue.items,
                "Adjusted p": figure(cue.adjusted_p_value, "score"),
                "Result": "a cue" if cue.found else "no evidence",
            }
            for cue in audit.cues
            for kind, _, judge in [cue.name.partition(":")]
        ],
        note,
        Dots(["Points to the tampered"], [(0.5, "Chance")]),
    )


def gates_table(audit: AuditResult) -> Table | None:
    return table(
        "gates",
        "The gates that need no paper",
        [
            {
                "Gate": gate_title(gate.gate),
                "Pass rate": figure(gate.pass_rate),
                "Passed": gate.passed,
                "Failed": gate.failed,
                "Undecided": gate.undecided,
                "Waiting": gate.pending or None,
            }
            for gate in audit.gates
        ],
        "Model-labelled. The pass rate is among the items that passed or failed.",
        Dots(["Pass rate"]),
    )
