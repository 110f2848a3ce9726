"""`rank`: order many designs by soundness."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.models.client import Client
from tamperlab.models.fanout import all_of
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.workflow import run_workflow
from tamperlab.review.awaiting import async_form, cancellable
from tamperlab.review.comparison import Comparison, compare
from tamperlab.review.formats import check_output, write_result
from tamperlab.review.preflight import REQUESTS, checked_models, warn_about
from tamperlab.review.ranking import Ranking, standings
from tamperlab.review.reading import Source, Sources, distinct, listed, named_apart, read_designs
from tamperlab.review.schedule import schedule
from tamperlab.seeding import digest

MAX_DESIGNS = 500


def rank_designs(
    designs: Sequence[Source],
    *,
    models: str | Sequence[str],
    context: Sources | None = None,
    out: str | Path | None = None,
    requests: str | Path = REQUESTS,
    seed: int = 0,
    options: CallOptions | None = None,
) -> Ranking:
    """Rank designs by both-order comparisons. `out` is a .md, .html or .json file for the result."""
    options, names, sources = options or CallOptions(), checked_models(models), distinct(designs)
    if not 2 <= len(sources) <= MAX_DESIGNS:
        raise InputError(f"A ranking takes from 2 to {MAX_DESIGNS} different files, not {len(sources)}.")
    texts, about = read_designs(sorted(named_apart(sources), key=str), context)
    check_output(out, [*sources, *listed(context)])
    warnings = warn_about([*texts, *about])
    identities = [digest(design.text) for design in texts]
    pairs = schedule(identities, seed)
    chosen = pilot(pairs, options.limit, seed, key=lambda pair: sorted(identities[side] for side in pair))

    async def workflow(client: Client) -> list[Comparison]:
        client.expect(2 * len(names) * len(chosen))
        return await all_of(
            chosen, lambda pair: compare(client, names, texts[pair[0]], texts[pair[1]], about)
        )

    comparisons, spending = run_workflow(
        cancellable(workflow), models=names, options=options, folder=Path(requests)
    )
    result = Ranking(
        designs=standings(
            [design.file for design in texts], dict(zip(chosen, comparisons, strict=True)), seed
        ),
        models=names,
        pairs=len(pairs),
        compared=sum(comparison.answered for comparison in comparisons),
        comparisons=comparisons,
        warnings=warnings,
        spending=spending.project(len(chosen), len(pairs)),
    )
    if out and not options.dry_run:
        write_result(result, out)
    return result


rank_designs_async = async_form(rank_designs)
