"""`compare`: which of two designs is sounder, asked in both orders."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.models.client import Client
from tamperlab.models.options import CallOptions
from tamperlab.models.workflow import run_workflow
from tamperlab.review.awaiting import async_form, cancellable
from tamperlab.review.comparison import Comparison, compare, same_words
from tamperlab.review.formats import check_output, write_result
from tamperlab.review.preflight import REQUESTS, checked_models, warn_about
from tamperlab.review.reading import Source, Sources, listed, read_designs


def compare_designs(
    first: Source,
    second: Source,
    *,
    models: str | Sequence[str],
    context: Sources | None = None,
    out: str | Path | None = None,
    requests: str | Path = REQUESTS,
    options: CallOptions | None = None,
) -> Comparison:
    """Compare two designs with one model or a panel. `out` is a .md, .html or .json file."""
    options = options or CallOptions()
    (one, other), about = read_designs([first, second], context)
    check_output(out, [first, second, *listed(context)])
    names = [] if same_words(one, other) else checked_models(models)
    warnings = warn_about([one, other, *about])

    async def workflow(client: Client) -> Comparison:
        client.expect(2 * len(names))
        return await compare(client, names, one, other, about)

    result, spending = run_workflow(
        cancellable(workflow), models=names, options=options, folder=Path(requests)
    )
    result.warnings, result.spending = warnings, spending
    if out and not options.dry_run:
        write_result(result, out)
    return result


compare_designs_async = async_form(compare_designs)
