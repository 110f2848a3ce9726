"""`validate sample`: choose the items that validators will check."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from math import isfinite
from pathlib import Path

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.items.in_memory import ItemSource, is_named, source_name
from tamperlab.items.item import Item
from tamperlab.items.loading import load_items
from tamperlab.judging.runs import is_run, load_run
from tamperlab.scoring.outcomes import Outcomes, collect
from tamperlab.stats.intervals import Estimate
from tamperlab.validation.drawing import allocate, assign, draw, expected_interval, stratify, strong_judges
from tamperlab.validation.sample import Member, SamplePlan, Validator, write_sample
from tamperlab.validation.sheets import write_sheets

_ASSUMED_VALID = 0.85
_NAME = re.compile(r"\w[\w .@-]{0,59}")

log = logging.getLogger(__name__)


class SampledStratum(BaseModel):
    stratum: str
    size: int
    sampled: int


class DrawnSample(BaseModel):
    """`expected` is the interval to expect if its `value` is the valid share of every stratum."""

    folder: Path
    population: str
    judges: list[str]
    strata: list[SampledStratum]
    validators: dict[str, int]
    overlap: int
    expected: Estimate
    sheets: list[Path]


def sample_for_validation(
    items: ItemSource,
    *,
    out: str | Path,
    runs: Sequence[str | Path] = (),
    judges: Sequence[str] = (),
    size: int = 210,
    boost: float = 3.0,
    validators: Sequence[str] = (),
    model_validators: Sequence[str] = (),
    overlap: float = 0.2,
    population: str | None = None,
    seed: int = 0,
) -> DrawnSample:
    """Draw a stratified sample of `items`, which may be a run folder, into the new folder `out`.

    An item that the strong judges of `runs` missed is `boost` times as likely to be drawn. The `validators`
    share the sample, and two of them get the share `overlap`. Each of `model_validators` gets all of it.
    """
    folder = Path(out).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{out} exists and may hold labels. Give --out a new folder.")
    if size < 1 or not 0 <= overlap <= 1 or not (isfinite(boost) and boost > 0):
        raise InputError("--size and --boost must be above 0, and --overlap is a share from 0 to 1.")
    people = list(validators) if validators or model_validators else ["validator-1", "validator-2"]
    _check_names([*people, *model_validators])
    if is_named(items) and is_run(items):
        everything, runs = load_run(items).items, [items, *runs]
    else:
        everything = load_items(items)
    if judges and not runs:
        raise InputError("--judge names a judge of a run. Add --run.")
    strong = strong_judges(_outcomes(runs, everything), judges) if runs else []
    strata = stratify(everything, strong)
    sizes = dict(sorted(Counter(strata.values()).items()))
    counts = allocate(sizes, size, boost)
    drawn = draw(everything, strata, counts, seed)
    if unexplained := sum(not item.flaw for item in drawn):
        log.warning(
            f"{unexplained} sampled items have no `flaw`; validators will be told only which is tampered."
        )

    shared = round(overlap * len(drawn)) if len(people) > 1 else 0
    crew = [
        Validator(name=n, source="person", items=ids)
        for n, ids in assign(drawn, people, shared, seed).items()
    ]
    crew += [
        Validator(name=n, source="model", items=assign(drawn, [n], 0, seed)[n]) for n in model_validators
    ]
    if not all(validator.items for validator in crew):
        raise InputError(
            f"{len(drawn)} items are too few for {len(people)} validators. Raise --size or --overlap."
        )
    plan = SamplePlan(
        population=population or Path(source_name(items)).name or str(items),
        seed=seed,
        judges=[judge.name for judge in strong],
        validators=crew,
        members={
            item.id: Member(stratum=strata[item.id], content_hash=item.content_hash) for item in everything
        },
    )
    return DrawnSample(
        folder=folder,
        population=plan.population,
        judges=plan.judges,
        strata=[SampledStratum(stratum=name, size=sizes[name], sampled=counts[name]) for name in sizes],
        validators={validator.name: len(validator.items) for validator in crew},
        overlap=shared,
        expected=expected_interval(sizes, counts, _ASSUMED_VALID),
        sheets=write_sheets(write_sample(folder, plan, drawn)),
    )


def _check_names(names: Sequence[str]) -> None:
    for name, uses in Counter(name.casefold() for name in names).items():
        if uses > 1:
            raise InputError(f"The validator {name!r} is named twice. Give each a name of their own.")
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name!r} cannot name a validator's files. Use up to 60 letters, digits, spaces, dots and "
                "hyphens, and give --validator once for each person."
            )


def _outcomes(paths: Sequence[str | Path], items: Sequence[Item]) -> list[Outcomes]:
    hashes = {item.id: item.content_hash for item in items}
    runs = [load_run(path) for path in paths]
    for path, run in zip(paths, runs, strict=True):
        for item in run.items:
            if hashes.get(item.id, item.content_hash) != item.content_hash:
                raise InputError(
                    f"{path} judged another version of item {item.id}. Name runs of these items."
                )
    return collect(judgment for run in runs for judgment in run.judgments() if judgment.item_id in hashes)
