"""`validate estimate`: how much of a set is valid."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.scoring.labelled import (
    RULE,
    Agreement,
    Label,
    LabelledSample,
    LabelSource,
    agreement,
    valid_share,
    validity,
)
from tamperlab.stats.intervals import Estimate, korn_graybill
from tamperlab.tables import write_rows
from tamperlab.validation.labels import of_one_source, read_labels, read_strata, stored_labels
from tamperlab.validation.sample import load_sample


class StratumResult(BaseModel):
    stratum: str
    size: int
    labelled: int
    valid: float | None


class ValidatorResult(BaseModel):
    """`blind_accuracy` is over this validator's `blind_picks`, unweighted."""

    validator: str
    labels: dict[str, int]
    blind_picks: int
    blind_accuracy: Estimate | None


class Validity(BaseModel):
    """`reasons` counts the labels other than valid, by flaw category and then by reason.

    `noted` holds the labels that have a validator's note, and `notes` the caveats of the estimate.
    """

    population: str
    size: int
    source: LabelSource
    labelled: int
    labels: dict[str, int]
    valid: Estimate
    valid_or_unsure: Estimate
    rule: str = RULE
    strata: list[StratumResult]
    unsampled: list[str]
    agreement: Agreement | None
    validators: list[ValidatorResult]
    reasons: dict[str, dict[str, int]]
    notes: list[str]
    noted: list[Label] = []


def estimate_validity(
    labels: str | Path,
    *,
    strata: str | Path | None = None,
    population: str | None = None,
    source: Literal["person", "model"] | None = None,
    export: str | Path | None = None,
) -> Validity:
    """The post-stratified valid share, from a sample folder or from a table of labels and one of `strata`.

    `export` names a new file for every label, of either source.
    """
    if export and Path(export).expanduser().exists():
        raise InputError(f"{export} exists. Name a new file for the labels.")
    assigned: Counter[str] = Counter()
    if Path(labels).expanduser().is_dir():
        if strata:
            raise InputError(f"{labels} is a sample folder, which has its own strata. Leave out --strata.")
        stored = load_sample(labels)
        name, sizes, every = stored.plan.population, stored.plan.sizes, stored_labels(stored)
        assigned.update(validator.source for validator in stored.plan.validators for _ in validator.items)
    elif strata:
        name, sizes = f"the items counted in {Path(strata).name}", read_strata(strata)
        every = read_labels(labels, sizes)
    elif Path(labels).expanduser().exists():
        raise InputError("A table of labels needs --strata: a file with the columns stratum and size.")
    else:
        raise InputError(f"{labels}: no such file or folder.")
    kept, used = of_one_source(every, source, labels)
    if export:
        write_rows(export, every)
    return _summarise(LabelledSample(population or name, sizes, kept, used), assigned[used])


def _summarise(sample: LabelledSample, assigned: int) -> Validity:
    shares = validity(sample.labels)
    by_validator: dict[str, list[Label]] = defaultdict(list)
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for label in sample.labels:
        if label.validator:
            by_validator[label.validator].append(label)
        if label.label != "valid" and label.reason:
            reasons[label.category or "no category"][label.reason] += 1
    unsampled = [name for name, size in sample.sizes.items() if size and name not in shares]
    valid = valid_share(sample)
    return Validity(
        population=sample.population,
        size=sum(sample.sizes.values()),
        source=sample.source,
        labelled=sum(map(len, shares.values())),
        labels=_tally(sample.labels),
        valid=valid,
        valid_or_unsure=valid_share(sample, ("valid", "unsure")),
        strata=[
            StratumResult(
                stratum=name,
                size=size,
                labelled=len(shares.get(name, ())),
                valid=fmean(shares[name].values()) if name in shares else None,
            )
            for name, size in sample.sizes.items()
        ],
        unsampled=unsampled,
        agreement=agreement(sample.labels),
        validators=[_validator(name, labels) for name, labels in sorted(by_validator.items())],
        reasons={category: dict(counts.most_common()) for category, counts in sorted(reasons.items())},
        notes=_notes(sample, valid, unsampled, assigned),
        noted=[label for label in sample.labels if (label.note or "").strip()],
    )


def _tally(labels: Sequence[Label]) -> dict[str, int]:
    return {name: sum(label.label == name for label in labels) for name in ("valid", "invalid", "unsure")}


def _validator(name: str, labels: Sequence[Label]) -> ValidatorResult:
    picks = [label.pick == "original" for label in labels if label.pick and label.blind]
    accuracy = korn_graybill(fmean(picks), len(picks)) if picks else None
    return ValidatorResult(
        validator=name, labels=_tally(labels), blind_picks=len(picks), blind_accuracy=accuracy
    )


def _notes(sample: LabelledSample, valid: Estimate, unsampled: Sequence[str], assigned: int) -> list[str]:
    notes = []
    if sample.source == "model":
        notes.append("These labels are a model's. This is not human validation.")
    if sample.source == "unstated":
        notes.append("The labels do not say whether people or models gave them. Add a `source` column.")
    if unsampled:
        unseen = sum(sample.sizes[name] for name in unsampled)
        notes.append(
            f"No label in {', '.join(map(repr, unsampled))} ({unseen:,} of the items). "
            "The share describes the other strata; the interval allows for none or all of these being valid."
        )
    elif valid.method == "census":
        notes.append("Every item has a label, so there is no sampling error. Validators can still be wrong.")
    if len(sample.labels) < assigned:
        notes.append(
            f"Only {len(sample.labels)} of {assigned} labels are in. If doubtful items were skipped, "
            "the share is too high."
        )
    if primed := sum(not label.blind for label in sample.labels):
        notes.append(
            f"Picks left out of blind accuracy, as the validator had met their paper before: {primed}."
        )
    return notes
