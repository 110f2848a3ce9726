"""One model's review of one design: choose the files, hunt, challenge, and place each finding."""

import re
from collections.abc import Mapping
from pathlib import Path

from tamperlab.items.categories import CATEGORIES
from tamperlab.models.request import Asker, Pending, Request
from tamperlab.models.structured import Unusable
from tamperlab.prompting import fence
from tamperlab.protocols.reviewer import Challenged, Extras, FileSuspicion, Hunt, Severity, challenge, hunt
from tamperlab.review.choosing import files_to_read, room_for_files, size_of, whole
from tamperlab.review.designs import Design, Passage, vetted
from tamperlab.review.findings import UNDECIDED, Finding, Review, Unread
from tamperlab.review.material import Material
from tamperlab.review.reading import joined, shown_path
from tamperlab.seeding import digest

NO_ROOM = "left out to fit the model"
_HALVINGS = 3
_UNREAD_NAMED = 100


async def review_design(
    client: Asker, model: str, material: Material, *, claim: str, challenged: bool, room: int
) -> Review:
    """`room` is how many characters of material the model is thought to take."""
    review = Review(file=material.name, model=model, status="answered", challenged=challenged)
    if material.branch and not material.branch.text:
        review.status = "unchanged"
        review.detail = f"nothing that would be sent has changed since {material.branch.ref}"
        _account(review, material, {}, "unchanged")
        review.read = []
        return review
    base = Request(model, (), "review", label=material.name)
    try:
        await _review(client, base, review, material, claim, room_for_files(material, room))
    except Unusable as error:
        review.status, review.detail = error.status, str(error)
    except Pending as pending:
        waits = {"waiting": "waiting for a reply", "dry_run": "a dry run"}
        review.status = "pending" if pending.cause in waits else "error"
        review.detail = waits.get(pending.cause, str(pending))
    return review


async def _review(
    client: Asker, base: Request, review: Review, material: Material, claim: str, room: int
) -> None:
    found, files, extras = await _hunt(client, base, review, material, claim, room)
    texts = review.texts
    claims = [vetted(one, texts) for one in (found.claim, *found.further_claims)]
    review.claim, review.further_claims = claim or claims[0], claims[1:]
    ruled = [Challenged(n, one, one.severity, None) for n, one in enumerate(found.findings, 1)]
    try:
        if review.challenged:
            context = "\n\n".join(filter(None, [joined(material.context), claim]))
            design = "\n\n".join(filter(None, [material.plan.text, extras.files]))
            ruled = await challenge(client, base, context, design, found.findings)
    except Unusable as error:
        review.status, review.detail = error.status, f"{error} (at the challenge step)"
    review.findings = [_finding(one, one.severity, material, files, claims) for one in ruled if one.severity]
    review.warnings += [
        f'The model calls "{one.title}" old, so it does not count, but this change touched '
        f"{one.passage.place}. Check it yourself."
        for one in review.findings
        if one.origin == "old" and one.passage and material.branch and material.branch.wrote(one.passage)
    ]
    review.dropped = len(ruled) - len(review.findings)
    if review.status != "answered":
        return
    if not (found.assessable and (found.claim.strip() or found.findings)):
        review.verdict, review.claim = "cannot_assess", None
        review.detail = claims[0] or "the material states no claim"
    elif any(finding.severity == "blocking" for finding in review.findings):
        review.verdict = "blocked"
    else:
        review.verdict = "no_blocking_flaw_found"


async def _hunt(
    client: Asker, base: Request, review: Review, material: Material, claim: str, room: int
) -> tuple[Hunt, dict[str, Design], Extras]:
    """Where a model's window proves smaller than was thought, half as much is chosen."""
    halvings = 0
    while True:
        files = whole(material, material.names, room) or {}
        _account(review, material, files, UNDECIDED)
        try:
            files = await files_to_read(client, base, material, room)
            _account(review, material, files, NO_ROOM)
            extras = Extras(
                claim=claim,
                files="\n\n".join(
                    fence(f"File: {name}\n{file.text}", "file") for name, file in files.items()
                ),
                unread=_listed([name for name in material.names if name not in files]),
                changes=material.branch.text if material.branch else "",
            )
            return (
                await hunt(client, base, joined(material.context), material.plan.text, extras),
                files,
                extras,
            )
        except Unusable as error:
            if error.status != "too_long" or not material.names or halvings == _HALVINGS:
                raise
            room, halvings = (size_of(files) or room) // 2, halvings + 1


def _listed(names: list[str]) -> str:
    more = [f"and {len(names) - _UNREAD_NAMED} more"] if len(names) > _UNREAD_NAMED else []
    return "\n".join([*names[:_UNREAD_NAMED], *more])


def _account(review: Review, material: Material, files: Mapping[str, Design], why: str) -> None:
    """Record what is read, and what is not."""
    texts = [material.plan, *material.context, *files.values()]
    reasons = {name: why for name in material.names if name not in files} | material.withheld
    review.keep(texts)
    review.read = list(dict.fromkeys(file for text in texts for file in (text.file, *text.sources)))
    unread = material.around | {material.shown(name): reason for name, reason in reasons.items()}
    sent = {shown_path(Path(file).resolve()) for file in review.read}
    review.not_read = [Unread(file=file, reason=why) for file, why in unread.items() if file not in sent]
    review.warnings = [warning for text in texts for warning in text.warnings()]
    review.warnings += material.branch.warnings if material.branch else []


def _finding(
    ruled: Challenged, severity: Severity, material: Material, files: Mapping[str, Design], claims: list[str]
) -> Finding:
    """A finding stays even if its quote is false, since hiding it would pass the design."""
    suspicion, ruling = ruled.suspicion, ruled.ruling
    placed = suspicion if isinstance(suspicion, FileSuspicion) else FileSuspicion(**suspicion.model_dump())
    written = [material.plan, *material.context]
    name = placed.file.strip().removeprefix("./")
    before = material.branch.before if material.branch else {}
    named, was_named = _named(name, files), _named(name, before)
    texts = [*written, *files.values()]
    quotes = [quote for quote in (suspicion.quote, ruling.quote if ruling else "") if quote.strip()]
    located = {
        quote: _first(quote, named)
        or _removed(quote, was_named)
        or _first(quote, texts)
        or _removed(quote, list(before.values()))
        for quote in quotes
    }
    texts += before.values()
    meant = {one.file for one in (*named, *was_named)}
    passage = next(filter(None, located.values()), None)
    planned = _first(placed.plan_quote, written) if placed.plan_quote.strip() else None
    invented = [quote for quote, place in located.items() if not place]

    def checked(prose: str) -> str:
        return vetted(prose, texts, invented)

    category = suspicion.category if suspicion.category in CATEGORIES else "other"
    anchor = passage.quote.split() if passage else suspicion.missing or suspicion.title
    finding = Finding(
        id=digest(passage.file if passage and passage.is_code else material.name, category, anchor)[:8],
        title=checked(suspicion.title),
        category=category,
        severity=severity,
        passage=passage,
        file=passage.file if passage else meant.pop() if len(meant) == 1 else None,
        plan_passage=None if planned == passage else planned,
        claim=claims[suspicion.claim - 1]
        if len(claims) > 1 and 1 <= suspicion.claim <= len(claims)
        else None,
        missing=checked(suspicion.missing) or None,
        false_result=checked(suspicion.false_result),
        fix=vetted(suspicion.fix, texts, invented, proposes=True),
        defence=checked(ruling.defence) if ruling else None,
        ruling=checked(ruling.reason) if ruling else None,
    )
    if branch := material.branch:
        # Only the model can tell that a change broke lines that it did not touch, or merely renamed a fault.
        is_new = placed.origin == "new" or (placed.origin != "old" and (not passage or branch.wrote(passage)))
        finding.origin = "new" if is_new else "old"
    return finding


def _named(name: str, files: Mapping[str, Design]) -> list[Design]:
    """A model may give more or fewer of a file's folders than it was shown."""
    if name in files:
        return [files[name]]
    return [
        one for key, one in files.items() if f"/{one.file}".endswith(f"/{name}") or key.endswith(f"/{name}")
    ]


def _removed(quote: str, before: list[Design]) -> Passage | None:
    """The quote may keep the minus signs of the diff."""
    passage = _first(re.sub(r"(?m)^-", "", quote), before)
    return passage and passage.model_copy(update={"removed": True})


def _first(quote: str, texts: list[Design]) -> Passage | None:
    """A text that holds the quote exactly goes before one that only has its words."""
    ordered = sorted(texts, key=lambda text: quote.strip() not in text.text)
    return next(filter(None, (text.find(quote) for text in ordered)), None)
