"""From what the user names to the papers to fetch."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.papers.remote.listings import TIERS, Listing, arxiv_reference, read_list, venue_and_year
from tamperlab.papers.remote.matching import title_key
from tamperlab.papers.remote.openreview import accepted_papers, venue_reference
from tamperlab.seeding import shuffled


def select_papers(
    sources: Sequence[str | Path],
    *,
    tiers: Sequence[str],
    venue: str | None,
    limit: int | None,
    seed: int,
    openreview_url: str,
    further: Callable[[], list[Listing]] = list,
) -> dict[str, Listing]:
    """Each wanted paper once, by a key that stays the same from run to run.

    `further` gives papers that have no tier. It is called once the rest is known to be in order.
    """
    named = [tiers] if isinstance(tiers, str) else tiers
    chosen = {tier.strip().lower().removesuffix("s") for group in named for tier in group.split(",")}
    if unknown := chosen - {*TIERS, "all"}:
        raise InputError(f"--tier {min(unknown)}: choose from oral, spotlight, poster and all.")
    if limit is not None and limit < 1:
        raise InputError(f"--limit {limit}: give 1 or more.")
    wanted: dict[str, Listing] = {}
    for source in map(str, sources):
        for listing in _of_tiers(_listings(source, openreview_url), chosen, source):
            wanted.setdefault(listing.arxiv_id or f"title:{title_key(listing.title)}", listing)
    for listing in further():
        wanted.setdefault(str(listing.arxiv_id), listing)
    if venue:
        name, year = venue_and_year(venue)
        wanted = {key: paper._replace(venue=name, year=year or paper.year) for key, paper in wanted.items()}
    sample = set(shuffled(wanted, seed, "fetch")[:limit])
    return {key: listing for key, listing in wanted.items() if key in sample}


def _listings(source: str, openreview_url: str) -> list[Listing]:
    if arxiv_id := arxiv_reference(source):
        return [Listing(arxiv_id=arxiv_id)]
    # Unlike Path.exists, this is false for text that is too long to be a file's name.
    if os.path.exists(path := Path(source).expanduser()):  # noqa: PTH110
        return read_list(path)
    if venue_id := venue_reference(source):
        return accepted_papers(venue_id, openreview_url)
    raise InputError(
        f"{source}: not an arXiv id or URL (2401.01230), an existing file, or an OpenReview venue "
        "(ICML.cc/2025/Conference)."
    )


def _of_tiers(listings: list[Listing], tiers: set[str], source: str) -> list[Listing]:
    if all(listing.tier is None for listing in listings):
        if any(listing.title for listing in listings):
            logging.getLogger(__name__).warning("%s gives no decisions, so all its papers are taken", source)
        return listings
    if "all" in tiers:
        # A venue with no tier and no word of rejection is how OpenReview marks some accepted papers.
        kept = [
            listing for listing in listings if listing.tier in TIERS or (listing.venue and not listing.tier)
        ]
    else:
        kept = [listing for listing in listings if listing.tier in tiers]
    if unknown := Counter(listing.unknown_decision for listing in listings if listing.unknown_decision):
        named = ", ".join(f"{count:,} {decision[:40]!r}" for decision, count in unknown.most_common(5))
        logging.getLogger(__name__).warning(
            "%s: unknown decisions are left out (%s); change them to oral, spotlight or poster",
            source,
            named,
        )
    if not kept:
        counts = Counter(listing.tier or "other" for listing in listings)
        found = ", ".join(f"{count} {tier}" for tier, count in counts.items())
        raise InputError(
            f"{source} has no {' or '.join(sorted(tiers))} papers (it has {found}). Change --tier."
        )
    return kept
