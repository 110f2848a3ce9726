"""`review`: look for flaws in each design, alone."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.documents.credentials import masked
from tamperlab.errors import InputError
from tamperlab.models.client import Client
from tamperlab.models.config import load_config, resolve
from tamperlab.models.fanout import all_of
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.workflow import run_workflow
from tamperlab.review import accepted as acceptance
from tamperlab.review.awaiting import async_form, cancellable
from tamperlab.review.choosing import room_in
from tamperlab.review.findings import UNDECIDED, Review, Reviews, ReviewSpending
from tamperlab.review.formats import check_output, write_result
from tamperlab.review.material import Material, gather
from tamperlab.review.preflight import REQUESTS, checked_models, warn_about
from tamperlab.review.reading import Sources, distinct, listed, named_apart, path_of, read_context
from tamperlab.review.reviewing import review_design


def review_designs(
    designs: Sources,
    *,
    models: str | Sequence[str],
    context: Sources | None = None,
    material: str | Path | Sequence[str | Path] = (),
    main: str | None = None,
    claim: str | None = None,
    diff: str | None = None,
    challenge: bool = False,
    accepted: str | Path | None = None,
    accept: Sequence[str] = (),
    reason: str = "",
    out: str | Path | None = None,
    requests: str | Path = REQUESTS,
    seed: int = 0,
    options: CallOptions | None = None,
) -> Reviews:
    """Review each design with each model. A design is a file, a folder or a `Text`.

    `material` is `--with`: the files and folders that go with each design. `diff` is a git ref.
    `accepted` is the file of accepted findings; the findings whose ids are in `accept` are added to it, with
    `reason`. `out` is a .md, .html or .json file to write the result to.
    """
    options, names, sources = options or CallOptions(), checked_models(models), named_apart(distinct(designs))
    if not sources:
        raise InputError("Name at least one design.")
    if accept and not (accepted and reason.strip()):
        raise InputError(
            "--accept needs --accepted FILE to write to, and a --reason for those who read it later."
        )
    if claim is not None and not claim.strip():
        raise InputError("--claim is empty. State the claim, or leave the flag out.")
    about = read_context(context, sources)
    beside = [path_of(one) for one in listed(material)]
    if None in beside:
        raise InputError("The material must be files or folders. Give a Text or standard input as context.")
    check_output(out, [*sources, *listed(context), *beside, accepted])
    gathered = gather(
        sources, about, list(filter(None, beside)), main=main, diff=diff, own=[out, accepted, requests]
    )
    file = Path(accepted or "").expanduser()
    stored = acceptance.Accepted(accepted=[])
    if accepted and (file.exists() or not accept):
        stored = acceptance.load_accepted(file)
    warn_about([*(one.plan for one in gathered), *about])
    chosen = {one.name for one in pilot(gathered, options.limit, seed, key=lambda one: one.name)}
    stated = masked(claim or "", "claim.md").strip()

    async def workflow(client: Client) -> list[Review]:
        config = load_config(options.config)

        async def review(unit: tuple[Material, str]) -> Review:
            one, model = unit
            if one.name not in chosen:
                return Review(file=one.name, model=model, status="skipped", detail="left out by --limit")
            room = room_in(resolve(model, names, options, config).context_tokens)
            return await review_design(client, model, one, claim=stated, challenged=challenge, room=room)

        return await all_of([(one, model) for one in gathered for model in names], review)

    reviews, spending = run_workflow(
        cancellable(workflow), models=names, options=options, folder=Path(requests)
    )
    if accept and spending.state == "done":
        acceptance.accept(stored, file, reviews, accept, reason)
    for review in reviews:
        if review.read:
            acceptance.mark_accepted(stored, file, review, review.texts)
    if challenge and spending.state == "dry_run":
        spending.notes.append("A review that finds anything makes a second call, of about the same size.")
    if spending.state == "dry_run" and any(one.reason == UNDECIDED for r in reviews for one in r.not_read):
        spending.notes.append(
            "This counts only the call that chooses files. The review itself is a larger one."
        )
    spending.project(len(chosen), len(gathered))
    unassessed = sum(not one.is_settled and one.status not in ("skipped", "pending") for one in reviews)
    result = Reviews(reviews=reviews, spending=ReviewSpending(**dict(spending), unassessed=unassessed))
    if out and not options.dry_run:
        write_result(result, out)
    return result


review_designs_async = async_form(review_designs)
