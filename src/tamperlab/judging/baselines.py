"""Judges with no model: what position, chance, length or the label alone would score."""

from collections.abc import Callable, Iterable

from tamperlab.errors import InputError
from tamperlab.protocols.protocol import Trial
from tamperlab.protocols.records import Choice
from tamperlab.seeding import pick

_EITHER: tuple[Choice, Choice] = ("first", "second")


def _by_length(trial: Trial, sign: int) -> Choice:
    first, second = (sign * len(design.split()) for design in trial.shown)
    return "tie" if first == second else _EITHER[second > first]


BASELINES: dict[str, Callable[[Trial], Choice]] = {
    "baseline:first": lambda trial: "first",
    "baseline:second": lambda trial: "second",
    "baseline:random": lambda trial: pick(
        _EITHER, trial.item.id, trial.presentation, trial.repeat, trial.purpose, trial.condition.subset
    ),
    "baseline:shorter": lambda trial: _by_length(trial, -1),
    "baseline:longer": lambda trial: _by_length(trial, 1),
    "baseline:oracle": lambda trial: _EITHER[trial.presentation == "tampered_first"],
}


def real_models(judges: Iterable[str]) -> list[str]:
    """The judges that need a client. An unknown baseline is refused."""
    models = [judge for judge in judges if judge not in BASELINES]
    for model in models:
        if model.startswith("baseline:"):
            raise InputError(f"There is no {model}. The baselines are {', '.join(BASELINES)}.")
    return models
