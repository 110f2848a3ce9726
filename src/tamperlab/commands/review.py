"""`review`: look for flaws in each design, alone."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.models.client import Client
from tamperlab.models.fanout import fan_out
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.request import Pending
from tamperlab.models.workflow import run_workflow
from tamperlab.review import accepted as acceptance
from tamperlab.review.designs import Design
from tamperlab.review.findings import Review, Reviews, review_design
from tamperlab.review.formats import check_output, write_result
from tamperlab.review.preflight import REQUESTS, checked_models, warn_about
from tamperlab.review.reading import distinct, read_designs


def review_designs(
    designs: str | Path | Sequence[str | Path],
    *,
    models: str | Sequence[str],
    context: str | Path | None = None,
    challenge: bool = False,
    accepted: str | Path | None = None,
    accept: Sequence[str] = (),
    reason: str = "",
    out: str | Path | None = None,
    requests: str | Path = REQUESTS,
    seed: int = 0,
    options: CallOptions | None = None,
) -> Reviews:
    """Review each design file with each model.

    `accepted` is the file of accepted findings; the findings whose ids are in `accept` are added to it, with
    `reason`. `out` is a .md, .html or .json file to write the result to.
    """
    options, names, sources = options or CallOptions(), checked_models(models), distinct(designs)
    if not sources:
        raise InputError("Name at least one design.")
    if accept and not (accepted and reason.strip()):
        raise InputError(
            "--accept needs --accepted FILE to write to, and a --reason for those who read it later."
        )
    texts, about = read_designs(sources, context)
    check_output(out, [*sources, context, accepted])
    file = Path(accepted or "").expanduser()
    stored = acceptance.Accepted(accepted=[])
    if accepted and (file.exists() or not accept):
        stored = acceptance.load_accepted(file)
    warn_about([*texts, about])
    chosen = pilot(texts, options.limit, seed, key=lambda design: design.file)
    skipped = {design.file for design in texts} - {design.file for design in chosen}

    async def workflow(client: Client) -> list[Review]:
        async def review(unit: tuple[Design, str]) -> Review:
            design, model = unit
            if design.file in skipped:
                return Review(file=design.file, model=model, status="skipped", detail="left out by --limit")
            return await review_design(client, model, design, about, challenged=challenge)

        results = await fan_out(units, review)
        return [_settled(result, *unit) for unit, result in zip(units, results, strict=True)]

    units = [(design, model) for design in texts for model in names]
    reviews, spending = run_workflow(workflow, models=names, options=options, folder=Path(requests))
    if accept and spending.state == "done":
        acceptance.accept(stored, file, reviews, accept, reason)
    for (design, _), review in zip(units, reviews, strict=True):
        material = [design, about] if about else [design]
        review.warnings = [warning for text in material for warning in text.warnings()]
        acceptance.mark_accepted(stored, file, review, material)
    if challenge and spending.state == "dry_run":
        spending.notes.append("A review that finds anything makes a second call, of about the same size.")
    result = Reviews(reviews=reviews, spending=spending.project(len(chosen), len(texts)))
    if out and not options.dry_run:
        write_result(result, out)
    return result


def _settled(result: Review | Pending, design: Design, model: str) -> Review:
    if isinstance(result, Review):
        return result
    if result.cause in ("waiting", "dry_run"):
        detail = "waiting for a reply" if result.cause == "waiting" else "a dry run"
        return Review(file=design.file, model=model, status="pending", detail=detail)
    return Review(file=design.file, model=model, status="error", detail=str(result))
