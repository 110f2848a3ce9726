"""One offline page with every study of some runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from tamperlab.analysis.breakdowns import Scope
from tamperlab.analysis.grade_file import current_grades
from tamperlab.analysis.outcomes import collect
from tamperlab.analysis.rationales import Grade
from tamperlab.analysis.results import Leaderboard
from tamperlab.commands.score import score_run
from tamperlab.errors import InputError
from tamperlab.judging.marks import easy_ids
from tamperlab.judging.records import Judgment
from tamperlab.judging.runs import Run, is_run
from tamperlab.judging.sources import load_runs
from tamperlab.report import conditions, prose, studies
from tamperlab.report.browser import RATIONALE_CHARACTERS, item_browser
from tamperlab.report.export import check_export_folder, export_report
from tamperlab.report.findings import Findings
from tamperlab.report.origins import load_audit, load_funnel, origins_section
from tamperlab.report.page import Report, check_page_path, render_page
from tamperlab.report.standings import leaderboard_section
from tamperlab.tables import write_text

TITLE = "Can a model tell a sound experiment from a tampered one?"


class ReportResult(BaseModel):
    page: Path
    sections: list[str]
    items: int
    """In the item browser."""
    items_with_rationales: int
    exported: list[Path]


def write_report(
    sources: str | Path | Sequence[str | Path],
    *,
    out: str | Path = "report.html",
    export: str | Path | None = None,
    title: str = TITLE,
    note: str | None = None,
    items: str | Path | None = None,
    build: str | Path | None = None,
    audit: str | Path | None = None,
    labels: str | Path | None = None,
    substitute: str | None = None,
    skip_easy: bool = False,
    browser: bool = True,
    seed: int = 0,
) -> ReportResult:
    """Write the report of run folders, or of files of judgments with their `items`. No model is called.

    `export` is a folder for the figures and tables. Without `browser`, the page holds no item's text.
    """
    page, folder = Path(out).expanduser(), None if export is None else Path(export).expanduser()
    check_page_path(page)
    if folder:
        check_export_folder(folder)
    origins = origins_section(load_funnel(build) if build else None, load_audit(audit) if audit else None)
    paths = [Path(s).expanduser() for s in ([sources] if isinstance(sources, str | Path) else sources)]
    run = load_runs(paths, items)
    board = score_run(run, substitute=substitute, skip_easy=skip_easy, labels=labels, seed=seed)
    if not any(row.items or row.twin_pairs for row in board.judges):
        raise InputError(f"{', '.join(map(str, paths))}: no item is fully judged yet. Run `eval` to the end.")
    findings = _findings(run, board, paths, skip_easy)
    sections = [
        leaderboard_section(findings),
        studies.order_section(findings),
        studies.breakdown_section(findings),
        conditions.protocols_section(findings),
        conditions.hints_section(findings),
        conditions.effort_section(findings),
        studies.calibration_section(findings),
        studies.rationales_section(findings),
        origins,
    ]
    report = Report(
        title=title,
        version=version("tamperlab"),
        facts=prose.facts(findings),
        summary=prose.summary(findings),
        notices=[*([note] if note else []), *prose.notices(findings)],
        sections=[section for section in sections if section],
        methods=prose.methods(findings, version("tamperlab")),
        caveats=prose.CAVEATS,
        canaries=sorted({str(canary) for item in run.items if (canary := getattr(item, "canary", None))}),
    )
    browsed = item_browser(findings, run.judgments(), RATIONALE_CHARACTERS) if browser else None
    write_text(page, render_page(report, browsed))
    return ReportResult(
        page=page,
        sections=[section.name for section in report.sections],
        items=len(browsed.details) if browsed else 0,
        items_with_rationales=browsed.with_rationales if browsed else 0,
        exported=export_report(report, folder) if folder else [],
    )


def _findings(run: Run, board: Leaderboard, paths: Sequence[Path], skip_easy: bool) -> Findings:
    sizes: Counter[str] = Counter()

    def measured() -> Iterator[Judgment]:
        for judgment in run.judgments():
            sizes[judgment.item_id] += len(judgment.response or "") + len(judgment.reasoning or "")
            yield judgment

    outcomes = {row.name: row for row in collect(measured())}
    easy = easy_ids(run.items) if skip_easy else set()
    scope = Scope((item for item in run.items if not item.twin_of and item.id not in easy), board.seed)
    return Findings(run.items, board, outcomes, scope, _grades(run, paths), sizes)


def _grades(run: Run, paths: Sequence[Path]) -> list[Grade]:
    grades = {}
    for path in filter(is_run, paths):
        for grade in current_grades(path):
            # Where runs disagree about a judge's name, `load_runs` adds the folder to it.
            if (renamed := f"{grade.judge} ({path})") in run.manifest.judges:
                grade.judge = renamed
            grades[grade.judge, grade.condition, grade.item_id, grade.repeat, grade.grader] = grade
    return list(grades.values())
