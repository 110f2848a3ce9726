"""The items of a set that validators labelled invalid."""

import logging
from collections import Counter, defaultdict
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.items.curation import Merged
from tamperlab.validation.labels import of_one_source, read_bare_labels, stored_labels
from tamperlab.validation.sample import load_sample

log = logging.getLogger(__name__)

_NAMED = 20
_BY = {"person": " by a person", "model": " by a model", "unstated": ""}


def labelled_invalid(merged: Merged, place: str | Path) -> dict[str, str]:
    """Ids, with the reason. A sample's labels go by texts: they follow a renamed item, not an edited one."""
    if Path(place).expanduser().is_dir():
        sample = load_sample(place)
        labels = stored_labels(sample)
        texts = {name: member.content_hash for name, member in sample.plan.members.items()}
    else:
        labels = read_bare_labels(place)
        if clashes := {moved.id for moved in merged.renamed} & {label.item_id for label in labels}:
            raise InputError(
                f"{place} labels {min(clashes)!r}, which is an id in two of the sets. "
                "Drop from the labelled set first, and then merge."
            )
        texts = {item.id: item.content_hash for item in merged.items}
        texts = {moved.id: texts[moved.now] for moved in merged.duplicates} | texts
    labels, source = of_one_source(labels, None, place)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        votes[texts.get(label.item_id, label.item_id)][label.label] += 1
    gone = votes.keys() - {item.content_hash for item in merged.items}
    if gone == votes.keys():
        raise InputError(f"{place} labels none of these items: they have other ids, or other texts by now.")
    if gone:
        ids = sorted({label.item_id for label in labels if texts.get(label.item_id, label.item_id) in gone})
        named = ", ".join(map(repr, ids[:_NAMED])) + (
            f" and {len(ids) - _NAMED:,} more" if ids[_NAMED:] else ""
        )
        log.warning("Labelled items that are not in this set, or have other texts now: %s.", named)
    invalid = {key for key, cast in votes.items() if cast["invalid"] >= max(cast["valid"], 1)}
    return {
        item.id: f"labelled invalid{_BY[source]}" for item in merged.items if item.content_hash in invalid
    }
