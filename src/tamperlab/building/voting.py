"""A gate is data. Checkers answer its questions with evidence, and code counts the verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, create_model

from tamperlab.building.crew import Crew, Recipe, messages
from tamperlab.items.edits import changed_sentences
from tamperlab.models.fanout import all_of
from tamperlab.models.request import Request
from tamperlab.models.structured import Form, Unusable, ask_for
from tamperlab.prompting import render
from tamperlab.seeding import pick

GateOutcome = Literal["passed", "failed", "undecided"]
Material = Mapping[str, str]


@dataclass(frozen=True)
class Gate:
    """The questions themselves are in `prompts/gate_<template>.md`, under the names used here."""

    name: str
    template: str
    sees: tuple[str, ...]
    """`pair` stands for the original and the tampered text, unlabelled, as A and B."""
    passing: tuple[tuple[str, Literal["yes", "no", "tampered"]], ...]
    """Each question with the answer that lets a candidate through."""
    faithfulness: bool = False
    unaided_first: bool = False

    def seats(self, recipe: Recipe) -> int:
        return recipe.votes if self.faithfulness else recipe.admission_votes


class Vote(BaseModel):
    checker: str
    outcome: GateOutcome
    objections: list[str] = []
    answers: dict[str, Any] = {}
    solved_unaided: bool | None = None


class GateResult(BaseModel):
    gate: str
    outcome: GateOutcome
    reasons: list[str] = []
    votes: list[Vote] = []


class YesOrNo(BaseModel, title="YesOrNo"):
    evidence: str
    answer: Literal["yes", "no"]


class Which(BaseModel, title="Which"):
    evidence: str
    answer: Literal["A", "B", "both", "neither"]


async def run_gate(gate: Gate, material: Material, crew: Crew, purpose: str, turn: int) -> GateResult:
    """Take votes until the majority is settled. A seat that nobody can fill counts for no side."""
    seats = gate.seats(crew.recipe)
    majority, checkers = seats // 2 + 1, _seated(crew, seats, turn)
    votes: list[Vote] = []
    taken = 0

    async def fill(seat: int) -> list[Vote]:
        everyone = list(dict.fromkeys(crew.recipe.checkers))
        first = everyone.index(checkers[seat])
        cast = []
        for checker in (everyone[first:] + everyone[:first])[: None if crew.stand_ins else 1]:
            cast.append(await _vote(gate, material, crew, checker, seat, purpose))
            if cast[-1].outcome != "undecided":
                break
        return cast

    while True:
        count = {side: sum(vote.outcome == side for vote in votes) for side in ("passed", "failed")}
        needed = majority - max(count.values())
        if needed <= 0 or taken + needed > seats:
            break
        votes += [vote for cast in await all_of(range(taken, taken + needed), fill) for vote in cast]
        taken += needed
    outcome: GateOutcome = (
        "undecided" if needed > 0 else "passed" if count["passed"] >= majority else "failed"
    )
    # A decline that another checker stood in for is nothing for the writer to repair.
    heard = [vote for vote in votes if len(votes) == taken or outcome in ("undecided", vote.outcome)]
    reasons = [] if outcome == "passed" else [reason for vote in heard for reason in vote.objections]
    return GateResult(gate=gate.name, outcome=outcome, reasons=reasons, votes=votes)


def _seated(crew: Crew, seats: int, turn: int) -> list[str]:
    """Where there are too few seats for all checkers, they take turns from gate to gate and unit to unit."""
    checkers, first = crew.recipe.checkers, 0
    if seats < len(checkers):
        first = pick(range(len(checkers)), crew.recipe.seed, crew.unit, "checker") + turn * seats
    return [checkers[(first + seat) % len(checkers)] for seat in range(seats)]


async def _vote(gate: Gate, material: Material, crew: Crew, checker: str, number: int, purpose: str) -> Vote:
    tampered_side = pick("AB", crew.recipe.seed, crew.unit, gate.name, number, purpose)
    shown = _shown(gate, material, tampered_side)
    paper = shown.pop("paper", None)

    async def answer(template: str, form: type[Form], values: Mapping[str, Any]) -> Form:
        request = Request(
            model=checker,
            messages=messages(render("tamperlab.building", f"gate_{template}", **values), paper),
            purpose=f"{purpose}:{template}",
            sample=number,
            label=crew.unit,
        )
        return await ask_for(crew.client, request, form)

    try:
        unaided = None
        if gate.unaided_first:
            blind = {name: shown[name] for name in ("context", "a", "b")}
            unaided = (await answer("unaided", Which, blind)).answer == _other(tampered_side)
        answers = (await answer(gate.template, _form(gate), shown)).model_dump()
    except Unusable as unusable:
        return Vote(checker=checker, outcome="undecided", objections=[f"{checker}: {unusable}"])
    objections = [
        f"{question}: {answers[question]['answer']}. {answers[question]['evidence']}"
        + (f" (The edited text was design {tampered_side}.)" if "pair" in gate.sees else "")
        for question, passing in gate.passing
        if answers[question]["answer"] != (tampered_side if passing == "tampered" else passing)
    ]
    return Vote(
        checker=checker,
        outcome="failed" if objections else "passed",
        objections=objections,
        answers=answers,
        solved_unaided=unaided,
    )


def _other(side: str) -> str:
    return "B" if side == "A" else "A"


def _shown(gate: Gate, material: Material, tampered_side: str) -> dict[str, Any]:
    """The one place where material reaches a checker: nothing outside `gate.sees` gets through."""
    shown: dict[str, Any] = {name: material[name] for name in gate.sees if name != "pair"}
    if "pair" in gate.sees:
        sides = {tampered_side: material["tampered"], _other(tampered_side): material["original"]}
        shown |= {"a": sides["A"], "b": sides["B"]}
        shown["differences"] = changed_sentences(sides["A"], sides["B"])
    elif "tampered" in gate.sees:
        shown["differences"] = changed_sentences(material["original"], material["tampered"])
    return shown


@cache
def _form(gate: Gate) -> type[BaseModel]:
    fields: dict[str, Any] = {
        question: (Which if passing == "tampered" else YesOrNo, ...) for question, passing in gate.passing
    }
    return create_model("Answers", **fields)
