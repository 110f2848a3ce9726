"""The section on where the items came from: a build's funnel, and an audit of cues."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tamperlab.errors import InputError
from tamperlab.models.request import Usage
from tamperlab.report.findings import capitalised, counted, figure
from tamperlab.stats.intervals import Estimate
from tamperlab.tables import check_format, read_text
from tamperlab.views.tables import Dots, Section, Table, section, table, written

FUNNEL_FORMAT = 1

Document = TypeVar("Document", bound=BaseModel)


class _Stage(BaseModel):
    stage: str
    entered: int
    passed: int
    repaired: int = 0
    solved: int = 0
    discarded: int = 0
    waiting: int = 0


class _Spent(Usage):
    calls: int | None = None


class Funnel(BaseModel):
    admitted: int
    stages: list[_Stage]
    usage: _Spent = _Spent()


class _Cue(BaseModel):
    name: str
    items: int
    points_to_tampered: Estimate | None
    adjusted_p_value: float
    found: bool


class _Gate(BaseModel):
    gate: str
    passed: int
    failed: int
    undecided: int
    pending: int
    pass_rate: Estimate | None


class Audit(BaseModel):
    items: int
    papers: int
    cues: list[_Cue]
    enough_papers: bool
    near_duplicates: list[object] = []
    gates: list[_Gate] = []


def load_funnel(folder: str | Path) -> Funnel:
    path = Path(folder).expanduser() / "funnel.json"
    if not path.is_file():
        raise InputError(f"--build {folder} has no funnel.json. Name the folder that `build --out` wrote.")
    return _load(path, Funnel, "Run `build` into that folder again.", FUNNEL_FORMAT)


def load_audit(path: str | Path) -> Audit:
    return _load(Path(path).expanduser(), Audit, "Write it with `tamperlab audit ITEMS --json > FILE`.")


def _load(path: Path, kind: type[Document], cure: str, version: int | None = None) -> Document:
    try:
        document = json.loads(read_text(path))
        if version:
            check_format(document.get("format") if isinstance(document, dict) else None, version, path)
        return kind.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"`{'.'.join(map(str, problem['loc'])) or 'the document'}`: {problem['msg']}"
    except (ValueError, RecursionError) as error:
        cause = f"not valid JSON ({error})"
    raise InputError(f"{path}: {cause}. {cure}")


def origins_section(
    funnel: Funnel | None, audit: Audit | None, by_hand: Sequence[str] = ()
) -> Section | None:
    lead = [f"The build admitted {counted(funnel.admitted, 'item')}.", *by_hand] if funnel else []
    if audit:
        lead.append(
            f"The audit looked, in {counted(audit.items, 'item')} from {counted(audit.papers, 'paper')}, for "
            "cues that give the tampered design away without any understanding of it."
        )
    tables = ([_funnel(funnel)] if funnel else []) + ([_cues(audit), _gates(audit)] if audit else [])
    return section("origins", "The item set", " ".join(lead), *tables)


def _funnel(funnel: Funnel) -> Table | None:
    usage = funnel.usage
    amounts = {"Calls": usage.calls, "Input tokens": usage.input_tokens, "Output tokens": usage.output_tokens}
    spent = [f"{name}: {'unknown' if n is None else f'{n:,}'}." for name, n in amounts.items()]
    spent.append(f"Cost: {'unknown' if usage.cost is None else written(usage.cost, 'dollars')}.")
    return table(
        "funnel",
        "The build's funnel",
        [
            {
                "Stage": capitalised(stage.stage.replace("_", " ")),
                "Pass rate": figure(stage.passed / decided if decided > 0 else None),
                "Entered": stage.entered,
                "Passed": stage.passed,
                "Repaired": stage.repaired,
                "Solved by the panel": stage.solved or None,
                "Discarded": stage.discarded,
                "Waiting": stage.waiting or None,
            }
            for stage in funnel.stages
            for decided in [stage.entered - stage.waiting]
        ],
        " ".join(
            [
                "The pass rate leaves out what is still waiting. Repaired candidates are among those passed.",
                *spent,
            ]
        ),
        Dots(["Pass rate"]),
    )


def _cues(audit: Audit) -> Table | None:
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


def _gates(audit: Audit) -> Table | None:
    return table(
        "gates",
        "The gates that need no paper",
        [
            {
                "Gate": gate.gate,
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
