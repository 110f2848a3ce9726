"""The section on where the items came from: a build's funnel, and an audit of cues."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.audit.results import AuditResult, cues_table, gates_table
from tamperlab.building.funnel import Funnel, funnel_table
from tamperlab.errors import InputError
from tamperlab.stored import read_stored
from tamperlab.views.tables import Section, section
from tamperlab.views.words import counted


def load_funnel(folder: str | Path) -> Funnel:
    path = Path(folder).expanduser() / "funnel.json"
    if not path.is_file():
        raise InputError(f"--build {folder} has no funnel.json. Name the folder that `build --out` wrote.")
    return read_stored(path, Funnel, "Run `build` into that folder again.")


def load_audit(path: str | Path) -> AuditResult:
    return read_stored(
        Path(path).expanduser(), AuditResult, "Write it with `tamperlab audit ITEMS --json > FILE`."
    )


def origins_section(
    funnel: Funnel | None, audit: AuditResult | None, by_hand: Sequence[str] = ()
) -> Section | None:
    lead = [f"The build admitted {counted(funnel.admitted, 'item')}.", *by_hand] if funnel else []
    if audit:
        lead.append(
            f"The audit looked, in {counted(audit.items, 'item')} from {counted(audit.papers, 'paper')}, for "
            "cues that give the tampered design away without any understanding of it."
        )
    tables = ([funnel_table(funnel)] if funnel else []) + (
        [cues_table(audit), gates_table(audit)] if audit else []
    )
    return section("origins", "The item set", " ".join(lead), *tables)
