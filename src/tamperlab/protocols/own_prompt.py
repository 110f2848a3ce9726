"""The pairwise protocol with a user's template."""

import re
from dataclasses import dataclass
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.prompting import fence, render
from tamperlab.protocols.pairwise import Pairwise, hint_text
from tamperlab.protocols.protocol import PACKAGE, Trial
from tamperlab.seeding import digest
from tamperlab.tables import read_text

OWN_PROMPT = "own-"
_NAMES = ("context", "design_a", "design_b", "hint")
# Single braces count only around a name of ours, so that JSON and LaTeX in a template stay as they are.
_PLACE = re.compile(rf"\{{\{{\s*(\w+)\s*\}}\}}|\{{({'|'.join(_NAMES)})\}}", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class OwnPrompt(Pairwise):
    template: str

    @property
    def takes_hints(self) -> bool:
        return "hint" in map(_name, _PLACE.finditer(self.template))

    @property
    def prompt_hash(self) -> str:
        return OWN_PROMPT + digest(self.template)[:16]

    def prompt(self, trial: Trial) -> str:
        first, second = trial.shown
        values = {
            "context": fence(trial.item.context, "context"),
            "design_a": fence(first, "design"),
            "design_b": fence(second, "design"),
            "hint": hint_text(trial.item, trial.condition.hint),
        }
        return _PLACE.sub(lambda place: values[_name(place)], self.template)


def read_own_prompt(path: str | Path, *, forced_choice: bool = False) -> OwnPrompt:
    template = read_text(path).strip()
    used = set()
    for place in _PLACE.finditer(template):
        used.add(_name(place))
        if _name(place) not in _NAMES:
            line = template.count("\n", 0, place.start()) + 1
            raise InputError(f"{path}, line {line}: {place[0]} is not filled. Use {', '.join(_NAMES)}.")
    for name in ("design_a", "design_b"):
        if name not in used:
            raise InputError(
                f"{path} has no {{{{ {name} }}}}, so the judge would not see that design. Add it."
            )
    if "ANSWER:" not in template:
        template += "\n\n" + render(PACKAGE, "verdict", forced_choice=forced_choice)
    return OwnPrompt(template=template, forced_choice=forced_choice)


def _name(place: re.Match[str]) -> str:
    return (place[1] or place[2]).lower()
