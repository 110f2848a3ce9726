"""From outcomes to the leaderboard."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from tamperlab.errors import InputError, check_number
from tamperlab.items.curation import easy_ids
from tamperlab.items.item import Item
from tamperlab.items.provenance import panel_of
from tamperlab.judging.runs import Setup, forced_key, is_own_prompt
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import HINTS, Condition, Judgment
from tamperlab.scoring.declines import with_substitute
from tamperlab.scoring.effects import effects
from tamperlab.scoring.labelled import LabelledSample, accuracy_on_valid
from tamperlab.scoring.measures import measure
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.scoring.ranking import rank_rows
from tamperlab.scoring.regressions import against_reference
from tamperlab.scoring.results import Flag, Leaderboard, Row
from tamperlab.scoring.unusable import warn_of_unusable
from tamperlab.stats.intervals import RESAMPLES, shares

RESAMPLE_LIMITS = (100, 100_000)


def leaderboard(
    items: Sequence[Item],
    outcomes: Sequence[Outcomes],
    *,
    setups: Mapping[str, Setup] | None = None,
    judgments: Callable[[], Iterable[Judgment]] | None = None,
    substitute: str | None = None,
    skip_easy: bool = False,
    same_items: bool = False,
    labels: LabelledSample | None = None,
    against: str | None = None,
    fail_on_drop: float | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Leaderboard:
    """Rows that differ at most in judge and effort form one table, and are ranked within it.

    `judgments` reads them again, which only a protocol with details needs.
    """
    check_resamples(resamples)
    check_number("--fail-on-drop", fail_on_drop, 0, 100, "points")
    if fail_on_drop is not None and against is None:
        raise InputError("--fail-on-drop needs --against JUDGE, the judge to compare the others with.")
    warn_of_unusable(outcomes)
    by_id = {item.id: item for item in items}
    papers = {item.id: item.paper_id for item in items}
    easy = easy_ids(items) if skip_easy else set()
    ordinary = {item.id for item in items if not item.twin_of}
    twins = {i.id: i.twin_of for i in items if i.twin_of and not {i.id, i.twin_of} <= easy}
    headline = ordinary - easy
    everyone = [*outcomes, *(with_substitute(outcomes, substitute) if substitute else ())]
    tables: dict[Condition, list[Outcomes]] = {}
    for judged in sorted(everyone, key=lambda judged: _table_order(judged.condition)):
        tables.setdefault(judged.condition._replace(effort=None), []).append(judged)
    if same_items:
        tables = {condition: _on_same_items(table) for condition, table in tables.items()}
    everyone = [judged for table in tables.values() for judged in table]
    accuracy = {
        judged.name: {item_id: right for item_id, right in judged.accuracy().items() if item_id in headline}
        for judged in everyone
    }
    measured = {judged.name: measure(judged, accuracy[judged.name], twins, by_id) for judged in everyone}
    wanted = [(row, field, sample) for row, samples in measured.values() for field, sample in samples.items()]
    estimates = shares([sample for _, _, sample in wanted], seed=seed, resamples=resamples)
    for (row, field, _), estimate in zip(wanted, estimates, strict=True):
        setattr(row, field, estimate)

    board = Leaderboard(judges=[], easy_left_out=len(easy & ordinary), seed=seed, resamples=resamples)
    board.unjudged = len(
        headline.difference(*(judged.pairs.keys() | judged.unfinished for judged in outcomes))
    )
    panels = {item.id: panel_of(item) for item in items}
    for table in tables.values():
        rivals = {judged.name: accuracy[judged.name] for judged in table}
        ranks, gaps = rank_rows(rivals, papers, seed=seed, resamples=resamples)
        board.differences += gaps
        rows = [measured[judged.name][0] for judged in table]
        for row, judged in zip(rows, table, strict=True):
            row.rank = ranks.get(row.name)
            row.flags = _flags(row, judged, panels, setups or {})
            row.on_valid = accuracy_on_valid(labels, rivals[row.name]) if labels and row.items else None
        board.judges += sorted(
            rows, key=lambda row: (row.rank.value if row.rank else len(rows) + 1, row.name)
        )
    unmixed = [judged for judged in everyone if not judged.mixed_from]
    board.effects = effects(unmixed, accuracy, papers, seed=seed, resamples=resamples)
    if against is not None:
        board.against = against_reference(
            unmixed, against, accuracy, papers, fail_on_drop=fail_on_drop, seed=seed, resamples=resamples
        )
    if judgments and any(row.headline and PROTOCOLS[row.protocol].has_details for row in board.judges):
        by_row = _without_text(judgments())
        for row in board.judges:
            if found := by_row.get((row.judge, row.condition)):
                counted = [by_id[item_id] for item_id in accuracy[row.name]]
                for field, value in PROTOCOLS[row.protocol].details(found, counted, seed, resamples).items():
                    setattr(row, field, value)
    return board


def _without_text(judgments: Iterable[Judgment]) -> dict[tuple[str, Condition], list[Judgment]]:
    by_row: dict[tuple[str, Condition], list[Judgment]] = {}
    for judgment in judgments:
        if PROTOCOLS[judgment.protocol].has_details:
            judgment.response = judgment.reasoning = None
            by_row.setdefault((judgment.judge, judgment.condition), []).append(judgment)
    return by_row


def check_resamples(resamples: int) -> None:
    least, most = RESAMPLE_LIMITS
    if not least <= resamples <= most:
        raise InputError(f"--resamples must be from {least} to {most:,}, not {resamples}.")


def _table_order(condition: Condition) -> tuple[str, int, int]:
    return condition.subset or "", list(PROTOCOLS).index(condition.protocol), HINTS.index(condition.hint)


def _on_same_items(table: Sequence[Outcomes]) -> list[Outcomes]:
    started = [judged.pairs for judged in table if judged.pairs]
    return [
        replace(judged, pairs={i: p for i, p in judged.pairs.items() if all(i in other for other in started)})
        for judged in table
    ]


def _flags(
    row: Row, judged: Outcomes, panels: Mapping[str, set[str]], setups: Mapping[str, Setup]
) -> list[Flag]:
    judges = judged.mixed_from or (judged.judge,)
    # Where runs disagree about a name, the folder follows it in brackets.
    models = {judge.partition(" (")[0] for judge in judges}
    holds: dict[Flag, bool] = {
        "incomplete": bool(judged.unfinished),
        "mixed": bool(judged.mixed_from),
        "panel": any(models & panels[item_id] for item_id in judged.pairs),
        "forced_choice": any(setups.get(judge, {}).get(forced_key(row.protocol)) for judge in judges),
        "own_prompt": any(is_own_prompt(setups.get(judge, {}), row.protocol) for judge in judges),
        "other_items": row.items != (row.rank.items if row.rank else 0),
        "prompt_cut": bool(judged.faults["prompt_cut"]),
    }
    return [flag for flag, held in holds.items() if held]
