"""The reviewer's calls: hunt for flaws, then challenge them. `review` and `locate` share these."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BaseModel, BeforeValidator, Field

from tamperlab.items.categories import CATEGORIES
from tamperlab.items.quotes import Quotable
from tamperlab.models.request import Asker, Message, Request
from tamperlab.models.structured import ask_for
from tamperlab.prompting import render
from tamperlab.protocols.protocol import PACKAGE

MOST_FINDINGS = 5

Severity = Literal["blocking", "major", "minor"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

_Spelt = BeforeValidator(
    lambda word: word.strip().lower().replace(" ", "_") if isinstance(word, str) else word
)


def at_least(severity: Severity, threshold: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(threshold)


# These forms are sent as schemas, so a change to a title or a field makes users buy their reviews again.
# Reasons come before ratings, so that the model rates what it has just argued.
class Suspicion(BaseModel, title="Suspicion"):
    title: str
    claim: int = 1
    quote: str = ""
    missing: str = ""
    false_result: str
    fix: str
    category: Annotated[str, _Spelt, Field(json_schema_extra={"enum": [*CATEGORIES, "other"]})]
    severity: Annotated[Severity, _Spelt]


class Hunt(BaseModel, title="Hunt"):
    claim: str
    further_claims: list[str] = []
    assessable: bool = True
    findings: Sequence[Suspicion]


class FileSuspicion(Suspicion, title="Suspicion"):
    file: str = ""
    plan_quote: str = ""
    origin: Annotated[Literal["", "new", "old"], _Spelt] = ""


class FileHunt(Hunt, title="Hunt"):
    findings: Sequence[FileSuspicion]


class Choice(BaseModel, title="Choice"):
    paths: list[str]


class Extras(NamedTuple):
    """What a team's review may hold beyond a design and its context. `files` are already fenced."""

    claim: str = ""
    files: str = ""
    unread: str = ""
    changes: str = ""


class Ruling(BaseModel, title="Ruling"):
    finding: int
    defence: str
    reason: str
    quote: str = Field("", description="Only to correct a quote that is not in the text")
    verdict: Annotated[Literal["blocking", "major", "minor", "drop"], _Spelt]


class Challenge(BaseModel, title="Challenge"):
    rulings: list[Ruling]


class Remark(BaseModel, title="Remark"):
    problem: str
    severity: Annotated[Severity, _Spelt]


class PlainReview(BaseModel, title="PlainReview"):
    findings: list[Remark]


class Challenged(NamedTuple):
    """A finding after the challenge. `number` is its place in the hunt; a dropped one has no severity."""

    number: int
    suspicion: Suspicion
    severity: Severity | None
    ruling: Ruling | None


async def choose(
    client: Asker, base: Request, context: str, design: str, outline: str, room: int
) -> list[str]:
    """The files and folders that the model would read, from a project's map."""
    request = step(base, "choose", context=context, design=design, map=outline, room=room)
    return (await ask_for(client, request, Choice)).paths


async def hunt(client: Asker, base: Request, context: str, design: str, extras: Extras | None = None) -> Hunt:
    """The claim and the suspected flaws, gravest first. `base` gives the model, settings and label."""
    extras = extras or Extras()
    request = step(
        base,
        "hunt",
        context=context,
        design=design,
        categories=CATEGORIES,
        most=MOST_FINDINGS,
        **extras._asdict(),
    )
    found = await ask_for(client, request, FileHunt if extras.files or extras.changes else Hunt)
    found.findings = sorted(found.findings, key=lambda finding: SEVERITIES.index(finding.severity))
    return found


async def challenge(
    client: Asker, base: Request, context: str, design: str, suspicions: Sequence[Suspicion]
) -> list[Challenged]:
    """Every suspicion with its ruling, gravest first and the dropped last. No suspicions, no call."""
    if not suspicions:
        return []
    material = Quotable(f"{design}\n{context}")
    numbered = dict(enumerate(suspicions, 1))
    request = step(
        base,
        "challenge",
        context=context,
        design=design,
        findings=[describe(suspicion) for suspicion in suspicions],
        misquoted=[n for n, found in numbered.items() if found.quote and not material.find(found.quote)],
    )
    ruled = []
    for ruling in (await ask_for(client, request, Challenge)).rulings:
        if suspicion := numbered.pop(ruling.finding, None):
            severity = None if ruling.verdict == "drop" else ruling.verdict
            ruled.append(Challenged(ruling.finding, suspicion, severity, ruling))
    # Silence is no refutation: a finding that the challenge passes over stands as it was.
    ruled += [
        Challenged(number, suspicion, suspicion.severity, None) for number, suspicion in numbered.items()
    ]
    return sorted(ruled, key=lambda finding: (*SEVERITIES, None).index(finding.severity))


async def review_plainly(client: Asker, base: Request, context: str, design: str) -> list[Remark]:
    """What one plain prompt finds, gravest first: the yardstick for the two steps above."""
    request = step(base, "plain", context=context, design=design, most=MOST_FINDINGS)
    remarks = (await ask_for(client, request, PlainReview)).findings
    return sorted(remarks, key=lambda remark: SEVERITIES.index(remark.severity))


def describe(suspicion: Suspicion) -> str:
    """A finding as the challenger and the grader read it: without its severity, which would anchor them."""
    parts = {"Quote": suspicion.quote, "Missing": suspicion.missing, "False result": suspicion.false_result}
    return "\n".join([suspicion.title, *(f"{name}: {text}" for name, text in parts.items() if text)])


def step(base: Request, template: str, **values: object) -> Request:
    return replace(
        base,
        messages=(Message("user", render(PACKAGE, template, **values)),),
        purpose=f"{base.purpose}-{template}",
        label=f"{base.label} {template}",
    )
