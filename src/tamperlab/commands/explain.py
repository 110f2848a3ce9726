"""Have a model grade a run's rationales."""

import logging
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.explain.grade_file import EXPLANATIONS, add_grades, stored_grades
from tamperlab.explain.grader import PaperText, grade_case
from tamperlab.explain.rationales import Explained, Grade, RationalePair, cases, summarise
from tamperlab.items.quotes import Quotable
from tamperlab.judging.runs import Run, load_run
from tamperlab.models.client import Client
from tamperlab.models.fanout import fan_out
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.spending import Spending
from tamperlab.models.workflow import run_workflow
from tamperlab.papers.finding import find_papers
from tamperlab.papers.reading import load_paper
from tamperlab.scoring.breakdowns import Scope

log = logging.getLogger(__name__)

_MARKUP = re.compile(r"\\(?:cite[a-z]*|[a-zA-Z]*ref|label)\{[^}]*\}|\\[a-zA-Z]+")


class ExplainResult(BaseModel):
    labelled_by: Literal["model"] = "model"
    pairs: int
    """The pairs of rationales that were chosen for grading."""
    judges: list[Explained]
    file: Path | None
    """Where the grades are, if this command stored any."""
    spending: Spending


def explain_run(
    run: str | Path,
    *,
    model: str,
    judges: str | Sequence[str] = (),
    papers: str | Path | Sequence[str | Path] = (),
    all_items: bool = False,
    seed: int = 0,
    options: CallOptions | None = None,
) -> ExplainResult:
    """Grade the pairwise rationales of items that a judge missed, or with `all_items` of every item.

    `judges` narrows the run to some of its judges. Words attributed to a source paper are looked for in
    `papers`. The grades are added to the run folder, where `write_report` finds them.
    """
    options, folder = options or CallOptions(), Path(run).expanduser()
    if model.startswith("baseline:"):
        raise InputError(f"{model} cannot read a rationale. Name a model as the grader.")
    loaded = load_run(folder)
    # A damaged file must stop the command before it spends, not when it comes to save.
    stored_grades(folder)
    scope = Scope((item for item in loaded.items if not item.twin_of), seed)
    wanted = _wanted(loaded, scope, [judges] if isinstance(judges, str) else judges, all_items)
    chosen = pilot(wanted, options.limit, seed, key=lambda case: case.fingerprint)
    sources = [papers] if isinstance(papers, str | Path) else papers
    paper = _paper_texts(sources, {case.item.paper_id for case in chosen})

    async def workflow(client: Client) -> list[Grade]:
        client.expect(len(chosen))
        results = await fan_out(chosen, lambda case: grade_case(client, case, model, paper))
        return [result for result in results if isinstance(result, Grade)]

    grades, spending = run_workflow(workflow, models=[model], options=options, folder=folder)
    if saving := bool(grades) and not options.dry_run:
        add_grades(folder, grades)
    return ExplainResult(
        pairs=len(chosen),
        judges=summarise(grades, scope),
        file=folder / EXPLANATIONS if saving else None,
        spending=spending.project(len(chosen), len(wanted)),
    )


def _wanted(run: Run, scope: Scope, judges: Sequence[str], all_items: bool) -> list[RationalePair]:
    if not any(item.flaw for item in scope.items.values()):
        raise InputError("No item of this run describes its `flaw`, so there is nothing to grade against.")
    found = cases(scope.items.values(), run.judgments())
    known = sorted({case.original_first.judge for case in found})
    if not known:
        raise InputError("This run has no pairwise rationales. Baselines and --forced-choice write none.")
    if unknown := [judge for judge in judges if judge not in known]:
        raise InputError(f"--judge {unknown[0]} has no rationales in this run. These do: {', '.join(known)}.")
    if unflawed := sum(not item.flaw for item in scope.items.values()):
        log.warning("Items left out because they describe no `flaw`: %d.", unflawed)
    return [
        case
        for case in found
        if (not judges or case.original_first.judge in judges)
        and (all_items or not all(judgment.right for judgment in case.judgments))
    ]


def _paper_texts(sources: Sequence[str | Path], needed: Collection[str]) -> PaperText:
    texts = {}
    for path in find_papers(sources) if sources else ():
        try:
            paper = load_paper(path)
        except InputError as error:
            log.warning("%s", error)
            continue
        if paper.id in needed:
            texts[paper.id] = paper.text
    if sources and (missing := sorted(set(needed) - texts.keys())):
        log.warning(
            "--papers lacks %d of the %d papers (such as %s), so what is cited from those stays unverified.",
            *(len(missing), len(needed), missing[0]),
        )

    @lru_cache(maxsize=16)
    def text(paper_id: str) -> Quotable | None:
        # A judge quotes the printed paper, where a command such as \emph does not stand between the words.
        source = texts.get(paper_id)
        return None if source is None else Quotable(f"{source}\n{_MARKUP.sub('', source)}")

    return text
