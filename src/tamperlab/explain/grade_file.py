"""A run folder's `explanations.jsonl`."""

from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock

from tamperlab.explain.rationales import Grade, cases
from tamperlab.judging.runs import load_run
from tamperlab.stored import as_record
from tamperlab.tables import read_rows, write_jsonl

EXPLANATIONS = "explanations.jsonl"


def stored_grades(folder: Path) -> list[Grade]:
    path, cure = folder / EXPLANATIONS, "Remove the line; `explain` then restores it from the ledger."
    return [as_record(row.values, Grade, row.where, cure) for row in read_rows(path)] if path.exists() else []


def current_grades(folder: Path) -> list[Grade]:
    """Without those whose judgments or flaw have changed since they were graded."""
    if not (grades := stored_grades(folder)):
        return []
    run, graded = load_run(folder), {(grade.item_id, grade.judge) for grade in grades}
    judgments = (judgment for judgment in run.judgments() if (judgment.item_id, judgment.judge) in graded)
    current = {case.fingerprint for case in cases(run.items, judgments)}
    return [grade for grade in grades if grade.fingerprint in current]


def add_grades(folder: Path, grades: Iterable[Grade]) -> None:
    """Other graders' lines stay, even if one is writing at the same moment."""
    with FileLock(folder / ".explain.lock"):
        merged = {(grade.fingerprint, grade.grader): grade for grade in (*stored_grades(folder), *grades)}
        write_jsonl(folder / EXPLANATIONS, merged.values())
