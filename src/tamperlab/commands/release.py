"""Split a set into a public and a private dataset."""

import logging
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.items.curation import warn_of_unmirrored_twins, without_easy
from tamperlab.items.in_memory import ItemSource, source_name
from tamperlab.items.item import Item
from tamperlab.items.loading import item_record, load_items
from tamperlab.items.sources import About, about_set
from tamperlab.release.folder import Release, read_manifest, write_release
from tamperlab.release.licences import hub_licence
from tamperlab.release.splitting import FIELDS, Side, canary_of, split_papers

log = logging.getLogger(__name__)


class Part(BaseModel):
    items: int
    papers: int
    folder: Path | None
    """None if the part is empty."""


class ReleaseResult(BaseModel):
    public: Part
    private: Part
    canary: str
    dropped_easy: int
    fields: list[str]
    withheld_fields: list[str]
    """Fields of the items that are in neither part."""


def release_items(
    items: ItemSource,
    *,
    out: str | Path,
    public_share: float = 0.5,
    seed: int = 0,
    name: str | None = None,
    licence: str | None = None,
    drop_easy: bool = False,
    previous: str | Path | None = None,
) -> ReleaseResult:
    """Write `out/public` and `out/private`, with `public_share` of the papers in the first.

    `previous` is an earlier release, whose papers keep their sides and whose canary, name and licence go on.
    """
    if not 0 <= public_share <= 1:
        raise InputError(f"--public-share is {public_share:g}. Give a share from 0 to 1, such as 0.2.")
    out = Path(out).expanduser()
    earlier = read_manifest(Path(previous).expanduser()) if previous is not None else None
    loaded = sorted(load_items(items), key=lambda item: item.id)
    if about := about_set(items):
        _credit_papers(loaded, about)
    kept = without_easy(loaded) if drop_easy else loaded
    if not kept:
        raise InputError(
            f"Every item of {source_name(items)} is marked easy, so --drop-easy leaves nothing to release."
        )
    warn_of_unmirrored_twins(kept)
    known = earlier.papers if earlier else {}
    manifest = Release(
        name=name or (earlier.name if earlier else "Tampered experiment proposals"),
        licence=licence or (earlier.licence if earlier else None),
        seed=seed,
        public_share=public_share,
        canary=earlier.canary if earlier else canary_of(loaded),
        papers=known | split_papers(kept, public_share, seed, known),
    )
    sides: dict[Side, list[Item]] = {"public": [], "private": []}
    for item in kept:
        sides[manifest.papers[item.paper_id]].append(item)
    write_release(out, manifest, sides)
    if manifest.licence is None:
        log.warning("The card names no licence, so others may not reuse the items. Set one with --licence.")
    elif "license_name" in hub_licence(manifest.licence):
        log.warning("%r is no Hub licence id that we know, so the card says `other`.", manifest.licence)
    public, private = (
        Part(items=len(part), papers=len({i.paper_id for i in part}), folder=out / side if part else None)
        for side, part in sides.items()
    )
    return ReleaseResult(
        public=public,
        private=private,
        canary=manifest.canary,
        dropped_easy=len(loaded) - len(kept),
        fields=list(FIELDS),
        withheld_fields=sorted({field for item in kept for field in item_record(item)} - set(FIELDS)),
    )


def _credit_papers(items: Sequence[Item], about: About) -> None:
    credits = {paper.get("paper_id"): paper for paper in about.papers}
    for item in items:
        item.provenance = credits.get(item.paper_id, {}) | (item.provenance or {})
