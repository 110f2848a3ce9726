"""One offline page with every study of some runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from tamperlab.building.folder import changed_by_hand, read_journals
from tamperlab.building.journal import UNDECIDED, Journal
from tamperlab.errors import InputError
from tamperlab.explain.grade_file import current_grades
from tamperlab.explain.rationales import Grade, summarise
from tamperlab.explain.tables import rationales_section
from tamperlab.items.curation import easy_ids
from tamperlab.items.in_memory import ItemSource
from tamperlab.judging.mixtures import warning_of_mixtures
from tamperlab.judging.runs import Run, is_run
from tamperlab.judging.sources import load_runs
from tamperlab.protocols.records import Judgment
from tamperlab.report import checkpoints, conditions, prose, studies
from tamperlab.report.browser import RATIONALE_CHARACTERS, item_browser
from tamperlab.report.discards import QUOTES_PAPERS, Discard
from tamperlab.report.export import check_export_folder, export_report
from tamperlab.report.findings import Findings
from tamperlab.report.marks import with_marks
from tamperlab.report.origins import load_audit, load_funnel, origins_section
from tamperlab.report.page import Report, check_page_path, render_page
from tamperlab.scoring.breakdowns import Scope
from tamperlab.scoring.leaderboard import leaderboard
from tamperlab.scoring.outcomes import collect
from tamperlab.tables import write_text
from tamperlab.validation.labels import load_labels

TITLE = "Can a model tell a sound experiment from a tampered one?"


class ReportResult(BaseModel):
    page: Path
    sections: list[str]
    items: int
    """In the item browser."""
    items_with_rationales: int
    exported: list[Path]
    discards: int = 0
    """On the page, which then quotes the papers."""


def write_report(
    sources: str | Path | Sequence[str | Path] = (),
    *,
    out: str | Path = "report.html",
    export: str | Path | None = None,
    title: str = TITLE,
    note: str | None = None,
    items: ItemSource | None = None,
    build: str | Path | None = None,
    audit: str | Path | None = None,
    labels: str | Path | None = None,
    substitute: str | None = None,
    skip_easy: bool = False,
    browser: bool = True,
    discards: bool | None = None,
    seed: int = 0,
) -> ReportResult:
    """Write the report of run folders, or of files of judgments with their `items`. No model is called.

    `export` is a folder for the figures and tables. Without `browser`, the page holds no item's text.
    The `discards` of a `build` quote its papers, so by default only a page without a run shows them.
    """
    page, folder = Path(out).expanduser(), None if export is None else Path(export).expanduser()
    check_page_path(page)
    if folder:
        check_export_folder(folder)
    paths = [Path(s).expanduser() for s in ([sources] if isinstance(sources, str | Path) else sources)]
    if not (paths or build or audit):
        raise InputError("Name a run folder, or a build's folder with --build DIR.")
    if discards and not build:
        raise InputError("--discards shows those of a build. Name its folder with --build DIR.")
    if not paths and (items or labels or substitute or skip_easy):
        raise InputError("--items, --labels, --substitute and --skip-easy apply to a run. Name its folder.")
    shows_discards = browser and not paths if discards is None else discards
    if build and not paths and title == TITLE:
        title = f"Report of the build in {Path(build).expanduser().resolve().name}"
    report = _of_the_set(title, note, build, audit, shows_discards)
    browsed = None
    if paths:
        run = load_runs(paths, items)
        findings = _findings(run, paths, substitute, skip_easy, labels, seed)
        if not any(row.items or row.twin_pairs for row in findings.board.judges):
            raise InputError(
                f"{', '.join(map(str, paths))}: no item is fully judged yet. Run `eval` to the end."
            )
        report = _with_judges(report, findings)
        browsed = item_browser(findings, run.judgments(), RATIONALE_CHARACTERS) if browser else None
    write_text(page, render_page(report, browsed))
    return ReportResult(
        page=page,
        sections=[section.name for section in report.sections],
        items=len(browsed.details) if browsed else 0,
        items_with_rationales=browsed.with_rationales if browsed else 0,
        exported=export_report(report, folder) if folder else [],
        discards=len(report.discards),
    )


def _of_the_set(
    title: str, note: str | None, build: str | Path | None, audit: str | Path | None, shows_discards: bool
) -> Report:
    """The part of a report that needs no run."""
    funnel, journals, by_hand = None, [], []
    if build:
        funnel, folder = load_funnel(build), Path(build).expanduser()
        if journals := list(read_journals(folder).values()):
            by_hand = changed_by_hand(folder, journals).sentences()
    origins = origins_section(funnel, load_audit(audit) if audit else None, by_hand)
    discards = _discards(journals) if shows_discards else []
    return Report(
        title=title,
        version=version("tamperlab"),
        facts=[],
        summary="",
        notices=[*([QUOTES_PAPERS] if discards else []), *([note] if note else [])],
        sections=[origins] if origins else [],
        methods="",
        caveats=[],
        canaries=[],
        discards=discards,
    )


def _discards(journals: Sequence[Journal]) -> list[Discard]:
    return [
        Discard(
            step.unit,
            journal.paper_id,
            step.stage,
            step.gate or "",
            step.reason or "",
            [tried.model_dump() for tried in step.tries],
            (step.reason or "").startswith(UNDECIDED),
        )
        for journal in journals
        for step in journal.steps
        if step.outcome == "discarded"
    ]


def _with_judges(report: Report, findings: Findings) -> Report:
    sections = [
        conditions.leaderboard_section(findings),
        checkpoints.checkpoints_section(findings),
        studies.order_section(findings),
        studies.breakdown_section(findings),
        conditions.protocols_section(findings),
        conditions.hints_section(findings),
        conditions.effort_section(findings),
        studies.calibration_section(findings),
        rationales_section(summarise(findings.grades, findings.scope)),
    ]
    return replace(
        report,
        facts=prose.facts(findings),
        summary=prose.summary(findings),
        notices=[*report.notices, *prose.notices(findings)],
        sections=[*(with_marks(one, findings.board) for one in sections if one), *report.sections],
        methods=prose.methods(findings, report.version),
        caveats=prose.CAVEATS,
        canaries=sorted(
            {str(canary) for item in findings.items if (canary := getattr(item, "canary", None))}
        ),
    )


def _findings(
    run: Run,
    paths: Sequence[Path],
    substitute: str | None,
    skip_easy: bool,
    labels: str | Path | None,
    seed: int,
) -> Findings:
    sizes: Counter[str] = Counter()

    def measured() -> Iterator[Judgment]:
        for judgment in run.judgments():
            sizes[judgment.item_id] += len(judgment.response or "") + len(judgment.reasoning or "")
            yield judgment

    outcomes = {row.name: row for row in collect(warning_of_mixtures(measured()))}
    board = leaderboard(
        run.items,
        list(outcomes.values()),
        setups=run.manifest.judges,
        judgments=run.judgments,
        substitute=substitute,
        skip_easy=skip_easy,
        labels=None if labels is None else load_labels(labels, run.items),
        seed=seed,
    )
    easy = easy_ids(run.items) if skip_easy else set()
    scope = Scope((item for item in run.items if not item.twin_of and item.id not in easy), board.seed)
    return Findings(run.items, board, outcomes, scope, _grades(run, paths), sizes, run.manifest.ran_at)


def _grades(run: Run, paths: Sequence[Path]) -> list[Grade]:
    grades = {}
    for path in filter(is_run, paths):
        for grade in current_grades(path):
            # Where runs disagree about a judge's name, `load_runs` adds the folder to it.
            if (renamed := f"{grade.judge} ({path})") in run.manifest.judges:
                grade.judge = renamed
            grades[grade.judge, grade.condition, grade.item_id, grade.repeat, grade.grader] = grade
    return list(grades.values())
