"""Labels from a sample folder or from anyone's table, ready for the estimators."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.scoring.labelled import Label, LabelledSample, LabelSource
from tamperlab.stored import cause_of
from tamperlab.tables import Row, read_rows
from tamperlab.validation.sample import Sample, load_sample
from tamperlab.validation.store import open_store
from tamperlab.validation.verdicts import cell_text, spelt_verdict

_WHOLE_NUMBER = re.compile(r"(\d{1,12}|\d{1,3}([,'’ \xa0\u202f]\d{3}){1,3})([.,]00?)?")
_SOURCES = {"human": "person", "people": "person", "llm": "model"}

log = logging.getLogger(__name__)


def load_labels(folder: str | Path, items: Iterable[Item]) -> LabelledSample:
    """A sample folder's labels, checked to be about the same `items` that were scored."""
    sample = load_sample(folder)
    members = sample.plan.members
    shared = [item for item in items if item.id in members]
    if not shared:
        raise InputError(
            f"{folder} was drawn from other items: none of the scored ones is in its population."
        )
    for item in shared:
        if item.content_hash != members[item.id].content_hash:
            raise InputError(
                f"Item {item.id} has other texts than when {folder} was drawn, so the labels do not describe "
                "these items. Score the sampled version, or draw a new sample."
            )
    labels, source = of_one_source(stored_labels(sample), None, folder)
    strata = {item_id: member.stratum for item_id, member in members.items()}
    return LabelledSample(sample.plan.population, sample.plan.sizes, labels, source, strata)


def stored_labels(sample: Sample) -> list[Label]:
    labels = []
    for validator in sample.plan.validators:
        with open_store(sample.folder) as store:
            reviews, openings = store.reviews(validator.name), store.openings(validator.name)
        cases = {case.item.id: case for case in sample.cases(validator)}
        # By paper and item, the last pick that was made before the validator saw that item.
        met: dict[str, dict[str, int]] = defaultdict(dict)
        for item_id, last_pick in [*openings.items(), *((key, r.sequence) for key, r in reviews.items())]:
            if item_id in cases:
                seen = met[cases[item_id].item.paper_id]
                seen[item_id] = min(last_pick, seen.get(item_id, last_pick))
        for item_id, (pick, answer, sequence, _) in reviews.items():
            if item_id not in cases:
                raise InputError(
                    f"{sample.folder}: its labels belong to another sample. Restore the right file."
                )
            _, item, tampered = cases[item_id]
            if answer:
                labels.append(
                    Label(
                        item_id=item_id,
                        stratum=sample.plan.members[item_id].stratum,
                        validator=validator.name,
                        source=validator.source,
                        pick="neither"
                        if pick == "neither"
                        else "tampered"
                        if pick == tampered
                        else "original",
                        blind=all(
                            last >= sequence for other, last in met[item.paper_id].items() if other != item_id
                        ),
                        category=item.category,
                        **answer.model_dump(),
                    )
                )
    return labels


def of_one_source(
    labels: Sequence[Label], wanted: str | None, where: str | Path
) -> tuple[list[Label], LabelSource]:
    """People's labels and models' are never pooled. Unless told otherwise, people's are used."""
    present = {label.source for label in labels}
    order: tuple[LabelSource, ...] = ("person", "model", "unstated")
    source = next((name for name in order if name in present and wanted in (None, name)), None)
    if source is None:
        raise InputError(
            f"{where} holds no labels{f' from a {wanted}' if wanted else ' yet'}. They come from "
            "`validate serve`, or from filled spreadsheets that `validate sheets` has read."
        )
    kept = [label for label in labels if label.source == source]
    if len(kept) < len(labels):
        log.warning(
            f"Using the {len(kept)} labels whose source is {source}, not the other {len(labels) - len(kept)}."
        )
    return kept, source


def read_strata(path: str | Path) -> dict[str, int]:
    sizes: dict[str, int] = {}
    names = set()
    for row in _rows(path, ["stratum", "size"]):
        name, size = _filled(row, "stratum"), _filled(row, "size")
        if not (number := _WHOLE_NUMBER.fullmatch(size)):
            raise InputError(
                f"{row.where}: the size {size[:40]!r} is not a count. Write digits alone, as in 1858."
            )
        if name.casefold() in names:
            raise InputError(f"{row.where}: the stratum {name!r} is listed twice. Give it one row.")
        names.add(name.casefold())
        count = int(re.sub(r"\D", "", number[1]))
        if name.casefold().rstrip(":") not in ("total", "grand total", "sum") or count != sum(sizes.values()):
            sizes[name] = count
    return sizes


def read_labels(path: str | Path, sizes: dict[str, int]) -> list[Label]:
    spelling = {name.casefold(): name for name in sizes}
    labels: list[Label] = []
    strata: dict[str, str] = {}
    sampled: Counter[str] = Counter()
    given = set()
    rows = _rows(path, ["item_id", "stratum", "label"], Label.model_fields)
    for row in (row for row in rows if cell_text(row, "label")):
        stratum = spelling.get(_filled(row, "stratum").casefold())
        if stratum is None:
            raise InputError(
                f"{row.where}: the stratum {_filled(row, 'stratum')!r} has no size. Add it to --strata."
            )
        label = _label(row, stratum)
        sampled[stratum] += label.item_id not in strata
        if strata.setdefault(label.item_id, stratum) != stratum:
            raise InputError(
                f"{row.where}: item {label.item_id} is also in {strata[label.item_id]!r}. Choose one."
            )
        if sampled[stratum] > sizes[stratum]:
            raise InputError(
                f"{row.where}: {stratum!r} has more labelled items than its size, {sizes[stratum]}. "
                "A size counts the stratum's items in the whole population."
            )
        if label.validator and (label.validator, label.item_id) in given:
            raise InputError(
                f"{row.where}: {label.validator} labels item {label.item_id} twice. Keep one row."
            )
        given.add((label.validator, label.item_id))
        labels.append(label)
    if len(labels) < len(rows):
        log.warning(f"{path}: {len(rows) - len(labels)} of {len(rows)} rows have no label and are left out.")
    return labels


def read_bare_labels(path: str | Path) -> list[Label]:
    """For uses that need no strata."""
    rows = _rows(path, ["item_id", "label"], Label.model_fields)
    return [_label(row, "") for row in rows if cell_text(row, "label")]


def _label(row: Row, stratum: str) -> Label:
    fields: dict[str, Any] = {name: text for name in Label.model_fields if (text := cell_text(row, name))}
    for name in {"source", "pick"} & set(fields):
        fields[name] = _SOURCES.get(fields[name].casefold(), fields[name].casefold())
    try:
        return Label.model_validate(
            fields | {"item_id": _filled(row, "item_id"), "stratum": stratum, "label": spelt_verdict(row)}
        )
    except ValidationError as error:
        raise InputError(f"{row.where}: {cause_of(error)}.") from None


def _rows(path: str | Path, needed: Sequence[str], optional: Iterable[str] = ()) -> list[Row]:
    rows = read_rows(path, [*needed, *optional])
    if not rows:
        raise InputError(f"{path} has no rows. It needs the columns {', '.join(needed)}.")
    for name in needed:
        if not any(name in row.values for row in rows):
            raise InputError(f"{path} has no column {name!r}. It needs the columns {', '.join(needed)}.")
    return rows


def _filled(row: Row, column: str) -> str:
    if not (text := " ".join(cell_text(row, column).split())):
        raise InputError(f"{row.where}: {column} is empty. Fill it in, or remove the row.")
    return text
