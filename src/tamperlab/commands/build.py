"""`build`: papers to items."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from tamperlab.building import forecast
from tamperlab.building.checks import repeated
from tamperlab.building.cohorts import COHORT_UNDER_BUDGET, build_in_cohorts
from tamperlab.building.crew import Recipe
from tamperlab.building.folder import BuildFolder, Tuning
from tamperlab.building.funnel import Funnel, count_funnel, silences
from tamperlab.building.journal import Journal, Workshop
from tamperlab.building.pipeline import build_paper
from tamperlab.building.progress import Tracker
from tamperlab.errors import InputError
from tamperlab.models.client import Client
from tamperlab.models.config import checked_effort, load_config, resolve
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.spending import Spending
from tamperlab.models.transports.cluster import computing
from tamperlab.models.workflow import run_workflow
from tamperlab.papers.finding import find_papers
from tamperlab.papers.paper import Paper
from tamperlab.papers.reading import load_paper, paper_id
from tamperlab.seeding import shuffled

log = logging.getLogger(__name__)

NO_MODEL = (
    "build needs a strong model that can read a whole paper; the embedded model cannot do this job. "
    "Name one with -m PROVIDER:NAME and set its API key, or use -m files:NAME to have the requests "
    "answered elsewhere. Add --dry-run to see the cost first. docs/models.md lists the providers."
)


class Build(Funnel):
    """The funnel of the whole folder, earlier runs included."""

    spending: Spending


def build_items(
    papers: str | Path | Sequence[str | Path],
    *,
    out: str | Path,
    model: str | None = None,
    checkers: Sequence[str] = (),
    per_paper: int = 2,
    flaws: int = 1,
    votes: int = 3,
    admission_votes: int = 1,
    twins: bool = False,
    decoys: int = 0,
    panel: Sequence[str] = (),
    harden: int = 0,
    target: int | None = None,
    seed: int = 0,
    options: CallOptions | None = None,
) -> Build:
    """Build gated items from papers into the folder `out`. `model` writes, and checks unless others do."""
    options = options or CallOptions()
    roles = load_config(options.config).build
    if not (writer := model or roles.writer):
        raise InputError(NO_MODEL)
    recipe = checked_recipe(
        writer=writer,
        checkers=checkers or roles.checkers or [writer],
        panel=list(dict.fromkeys(panel or roles.panel)),
        per_paper=per_paper,
        flaws=flaws,
        votes=votes,
        admission_votes=admission_votes,
        twins=twins,
        decoys=decoys,
        harden=harden,
        seed=seed,
    )
    if target is not None and target < 1:
        raise InputError(f"--target must be 1 or more, not {target}.")
    paths = find_papers([papers] if isinstance(papers, str | Path) else papers)
    if twice := repeated([paper_id(path) for path in paths]):
        clash = " and ".join(str(path) for path in paths if paper_id(path) == twice[0])
        raise InputError(f"{clash} would share the id {twice[0]}. Leave one out, or rename it.")
    chosen = shuffled(pilot(paths, options.limit, seed, paper_id), "cohorts", seed, key=paper_id)
    folder = BuildFolder(out, recipe, _tuning(recipe, options))
    # A batch is paid for in waves, and small cohorts would multiply the waves.
    frugal = options.max_cost is not None and not (options.batch or options.dry_run)
    ended: list[Journal] = []
    refused: dict[str, str] = {}
    if options.on_progress and not options.dry_run:
        options = replace(
            options,
            on_progress=Tracker(options.on_progress, ended, recipe, len(chosen), target, folder.removed),
        )

    async def workflow(client: Client) -> list[Journal]:
        async def read(path: Path) -> Paper:
            paper: Paper = await compute(load_paper, path.absolute())
            if objection := folder.objection(paper):
                refused[paper.id] = objection
                raise InputError(objection)
            return paper

        async def build(path: Path) -> Journal:
            journal = await _build_paper(path, read, client, recipe, options.dry_run)
            ended.append(journal)
            client.report()
            return journal

        with computing(options.scheduler) as compute:
            return await build_in_cohorts(
                chosen,
                build,
                recipe,
                target=target,
                largest=COHORT_UNDER_BUDGET if frugal else None,
                removed=folder.removed,
            )

    with nullcontext() if options.dry_run else folder.claimed():
        journals, spending = run_workflow(workflow, models=recipe.models, options=options, folder=folder.path)
        unread = [step for journal in journals for step in journal.steps if step.gate == "unreadable paper"]
        if len(unread) == len(journals):
            lead = "Nothing was built:" if unread[0].unit in refused else "No paper could be read."
            raise InputError(f"{lead} {unread[0].reason}")
        for step in unread:
            log.warning("Left out: %s", step.reason)
        journals = [journal for journal in journals if journal.paper_id not in refused]
        for sentence in silences(journals):
            log.warning("%s", sentence)
        funnel = count_funnel(journals) if options.dry_run else folder.save(journals)
    spending.notes += funnel.by_hand.sentences()
    if spending.state == "dry_run":
        spending.notes.append(forecast.NOTE)
    kept = funnel.admitted if funnel.kept is None else funnel.kept
    if target is None:
        spending.project(len(chosen), len(paths))
    elif spending.state == "done" and kept < target:
        spending.notes.append(f"The papers gave {kept} of the {target} items asked for. Add papers.")
    return Build(**dict(funnel), spending=spending)


def checked_recipe(**settings: object) -> Recipe:
    try:
        recipe = Recipe.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--{str(problem['loc'][0]).replace('_', '-')}: {problem['msg'].lower()}.") from None
    if baselines := [model for model in recipe.models if model.startswith("baseline:")]:
        raise InputError(f"{baselines[0]} is no model, so it cannot write, check or sit on a panel.")
    if recipe.votes % 2 == 0 or recipe.admission_votes % 2 == 0:
        raise InputError("--votes and --admission-votes must be odd, so that a majority can be found.")
    if recipe.harden and not recipe.panel:
        raise InputError("--harden plans again from a panel's reasons. Name the panel with --panel MODEL.")
    if not (recipe.flaws or recipe.twins):
        raise InputError("--flaws 0 builds nothing without --twins.")
    return recipe


def _tuning(recipe: Recipe, options: CallOptions) -> Tuning:
    """`max_tokens` is not among them, since raising it is the cure for a truncated reply."""
    config, tuning = load_config(options.config), Tuning()
    for model in recipe.models:
        spec = resolve(model, recipe.models, options, config)
        named = {
            "effort": checked_effort(spec.effort),
            "temperature": spec.temperature,
            "revision": spec.revision,
        }
        tuning |= {f"{name} of {model}": value for name, value in named.items() if value is not None}
    return tuning


async def _build_paper(
    path: Path, load: Callable[[Path], Awaitable[Paper]], client: Client, recipe: Recipe, dry_run: bool
) -> Journal:
    read: list[Paper] = []

    async def read_paper() -> Paper:
        read.append(await load(path))
        if warnings := read[0].warnings:
            more = f" (`tamperlab read` shows {len(warnings) - 1} more)" if len(warnings) > 1 else ""
            log.warning("%s: %s%s", read[0].id, warnings[0], more)
        return read[0]

    journal = await build_paper(read_paper, Workshop(client, recipe, paper_id(path)))
    if dry_run and any(step.stage == "choose" and step.cause for step in journal.steps):
        await forecast.forecast(client, read[0].text, recipe)
    return journal
