"""Splitting a set by paper, and choosing what of each item goes out."""

import json
import re
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tamperlab.audit.duplicates import near_duplicates
from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.seeding import digest, shuffled

Side = Literal["public", "private"]

ITEM_FIELDS = ("id", "paper_id", "context", "original", "tampered", "flaw", "category", "twin_of")
FIELDS = (*ITEM_FIELDS, "provenance", "canary")
PROVENANCE_FIELDS = ("title", "authors", "venue", "year", "licence", "origin", "variant", "panel", "seal")
"""Gate records are not among them, since a checker's reasons may quote the paper."""
FILTER_FIELDS = ("panel", "rule", "solved_by", "easy")

_FOLDER = re.compile(r"\Alocal:(?:[/~.]|[A-Za-z]:).*[/\\](?=.)")


def split_papers(
    items: Sequence[Item], public_share: float, seed: int, earlier: Mapping[str, Side]
) -> dict[str, Side]:
    """Each paper's side. Papers that share a near-duplicate stay together, and `earlier` sides are kept."""
    groups = shuffled(_linked_papers(items), "release", seed, key=min)
    papers = sum(map(len, groups))
    wanted = round(public_share * papers)
    if 0 < public_share < 1:
        if len(groups) < 2:
            raise InputError(
                "A split by paper needs two papers whose items are not near-duplicates. "
                "Add papers, or release everything with --public-share 1."
            )
        wanted = min(max(wanted, 1), papers - 1)
    sides: dict[str, Side] = {}
    fresh = []
    for group in groups:
        # What has been public cannot be held back, so public wins where a near-duplicate joins the two.
        if known := {earlier[paper] for paper in group if paper in earlier}:
            sides |= dict.fromkeys(group, "public" if "public" in known else "private")
        else:
            fresh.append(group)
    public = sum(side == "public" for side in sides.values())
    for group in fresh:
        goes_out = public < wanted and (public_share == 1 or public + len(group) < papers)
        sides |= dict.fromkeys(group, "public" if goes_out else "private")
        public += len(group) * goes_out
    return dict(sorted(sides.items()))


def canary_of(items: Sequence[Item]) -> str:
    """The one that most items carry, or a new one, which nobody can make without the held-back items."""
    if carried := Counter(filter(None, map(_carried_canary, items))):
        return carried.most_common(1)[0][0]
    secret = digest("canary", sorted(item.content_hash for item in items))
    return f"BENCHMARK DATA: DO NOT TRAIN ON THIS. tamperlab canary GUID {uuid.UUID(secret[:32], version=4)}"


def _carried_canary(item: Item) -> str:
    canary = getattr(item, "canary", None)
    return canary.strip() if isinstance(canary, str) else ""


def released_provenance(item: Item) -> dict[str, Any]:
    provenance = item.provenance or {}
    released = _listed(provenance, PROVENANCE_FIELDS)
    if isinstance(mark := provenance.get("filter"), dict):
        released["filter"] = _listed(mark, FILTER_FIELDS)
    return released


def released_record(item: Item, canary: str) -> dict[str, str | None]:
    """Every field is text, so that each file of each release has the same schema."""
    provenance = json.dumps(released_provenance(item), ensure_ascii=False)
    if (own := _carried_canary(item)) not in canary:
        canary = own if canary in own else f"{canary} {own}"
    return {field: getattr(item, field) for field in ITEM_FIELDS} | {
        "provenance": provenance,
        "canary": canary,
    }


def without_folder(model: str) -> str:
    return _FOLDER.sub("local:", model)


def _listed(values: Mapping[str, Any], fields: Sequence[str]) -> dict[str, Any]:
    """The listed fields that are flat, with the folders of local models left off."""
    kept: dict[str, Any] = {}
    for field in fields:
        if isinstance(value := values.get(field), list):
            kept[field] = [without_folder(entry) for entry in value if isinstance(entry, str)]
        elif isinstance(value, str | int | float):
            kept[field] = value
    return kept


def _linked_papers(items: Sequence[Item]) -> list[set[str]]:
    from scipy.cluster.hierarchy import DisjointSet

    paper_of = {item.id: item.paper_id for item in items}
    groups = DisjointSet(paper_of.values())
    for pair in near_duplicates(items):
        groups.merge(paper_of[pair.first], paper_of[pair.second])
    return list(groups.subsets())
