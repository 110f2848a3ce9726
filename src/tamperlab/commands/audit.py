"""Look for what would let a judge score on a set without judging it."""

from collections.abc import Sequence
from pathlib import Path

from tamperlab.audit.cues import fewest_papers, surface_cues
from tamperlab.audit.cues_judged import ChangesRow, judged_cues
from tamperlab.audit.duplicates import near_duplicates
from tamperlab.audit.results import AuditResult, GateRow
from tamperlab.building.admission import regate
from tamperlab.building.gate_audit import gate_rows
from tamperlab.errors import InputError
from tamperlab.items.in_memory import ItemSource, source_name
from tamperlab.items.item import Item
from tamperlab.items.loading import load_items
from tamperlab.judging.baselines import real_models
from tamperlab.judging.runner import judge_items
from tamperlab.models.client import Client
from tamperlab.models.fanout import fan_out
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.spending import Spending
from tamperlab.models.workflow import run_workflow
from tamperlab.protocols.changes import Changes
from tamperlab.protocols.records import Judgment
from tamperlab.scoring.outcomes import collect


def audit_items(
    items: ItemSource,
    *,
    models: str | Sequence[str] = (),
    gates: bool = True,
    out: str | Path = "audit",
    seed: int = 0,
    options: CallOptions | None = None,
) -> AuditResult:
    """Test a set for surface cues and near-duplicates, which needs no model.

    Each of `models` also judges the changed sentences alone and, with `gates`, votes at G3 to G5. `out` is
    the folder where a `files:` model's requests go.
    """
    options = options or CallOptions()
    judges = list(dict.fromkeys([models] if isinstance(models, str) else models))
    if gates and real_models(judges) != judges:
        raise InputError("A baseline cannot vote at a gate. Name a model, or add --no-gates.")
    loaded = load_items(items)
    # A twin is its sibling with the labels swapped, so the two would cancel out every cue.
    plain = sorted((item for item in loaded if item.twin_of is None), key=lambda item: item.id)
    if not plain:
        raise InputError(
            f"{source_name(items)} holds only twins, which the audit leaves out. Add their siblings."
        )
    cues, telling_words = surface_cues(plain, seed)
    rows: list[ChangesRow] = []
    gated: list[GateRow] = []
    spending = Spending()
    if judges:
        chosen = pilot(plain, options.limit, seed, key=lambda item: item.id)
        (judgments, gated), spending = run_workflow(
            lambda client: _ask(client, chosen, judges, gates, seed),
            models=real_models(judges),
            options=options,
            folder=Path(out).expanduser(),
        )
        spending.project(len(chosen), len(plain))
        rows, judged = judged_cues(chosen, collect(judgments), seed)
        cues += judged
    papers = len({item.paper_id for item in plain})
    return AuditResult(
        items=len(plain),
        papers=papers,
        twins_left_out=len(loaded) - len(plain),
        cues_found=[cue.name for cue in cues if cue.found],
        cues=cues,
        enough_papers=papers >= fewest_papers(),
        telling_words=telling_words,
        near_duplicates=near_duplicates(plain),
        changed_sentences=rows,
        gates=gated,
        spending=spending,
    )


async def _ask(
    client: Client, items: Sequence[Item], judges: Sequence[str], gates: bool, seed: int
) -> tuple[list[Judgment], list[GateRow]]:
    if not gates:
        client.expect(2 * len(items) * len(real_models(judges)))
    judgments = await judge_items(client, items, judges, Changes(), purpose="audit")
    if not gates:
        return judgments, []
    results = await fan_out(items, lambda item: regate(client, item, judges, seed))
    return judgments, gate_rows(items, results, seed)
