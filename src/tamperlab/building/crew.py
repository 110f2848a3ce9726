"""Who builds, by what recipe, and how a step puts a question to them."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from tamperlab.models.request import Asker, Message, Request
from tamperlab.models.structured import Form, ask_for
from tamperlab.prompting import render


class Recipe(BaseModel):
    """Every setting that decides which items a paper gives."""

    model_config = ConfigDict(frozen=True)

    writer: str
    checkers: tuple[str, ...] = Field(min_length=1)
    panel: tuple[str, ...] = ()
    per_paper: int = Field(default=2, ge=1, le=20)
    flaws: int = Field(default=1, ge=0, le=8)
    votes: int = Field(default=3, ge=1, le=9)
    admission_votes: int = Field(default=1, ge=1, le=9)
    twins: bool = False
    decoys: int = Field(default=0, ge=0, le=8)
    harden: int = Field(default=0, ge=0, le=10)
    seed: int = 0

    @property
    def most_items(self) -> int:
        """What one paper gives if nothing is discarded or hardened."""
        return self.per_paper * (self.flaws + 2 * self.twins)

    @property
    def models(self) -> Sequence[str]:
        return list(dict.fromkeys([self.writer, *self.checkers, *self.panel]))


@dataclass(frozen=True)
class Crew:
    """The models at work on one unit: a paper, an experiment or a candidate item."""

    client: Asker
    recipe: Recipe
    unit: str
    stand_ins: bool = True
    """Whether a checker that gives no usable answer passes its seat to the next."""

    async def write(self, step: str, form: type[Form], *, paper: str | None = None, **values: object) -> Form:
        request = Request(
            model=self.recipe.writer,
            messages=messages(render("tamperlab.building", step, **values), paper),
            purpose=f"build:{step}",
            sample=self.recipe.seed,
            label=self.unit,
        )
        return await ask_for(self.client, request, form)


def messages(task: str, paper: str | None) -> tuple[Message, ...]:
    """The paper leads, in the same words for every step, so that a provider's cache can serve it."""
    if paper is None:
        return (Message("user", task),)
    return Message("user", render("tamperlab.building", "paper", paper=paper), cache=True), Message(
        "user", task
    )
