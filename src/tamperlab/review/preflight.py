"""What `review`, `compare` and `rank` check before they spend anything."""

import logging
from collections.abc import Iterable, Sequence

from tamperlab.errors import InputError
from tamperlab.review.designs import Design

logger = logging.getLogger(__name__)

REQUESTS = "tamperlab-requests"
"""The folder in which a `files:` model's requests wait, unless the user names another."""


def checked_models(models: str | Sequence[str]) -> list[str]:
    names = list(dict.fromkeys([models] if isinstance(models, str) else models))
    if not names:
        raise InputError("Name a model with -m, as PROVIDER:NAME. Your design is sent to that provider.")
    for name in names:
        if name.startswith("baseline:"):
            raise InputError(f"{name} does not read a design; baselines are for `eval`. Name a model.")
    return names


def warn_about(texts: Iterable[Design]) -> list[str]:
    warnings = list(dict.fromkeys(warning for text in texts for warning in text.warnings()))
    for warning in warnings:
        logger.warning("%s", warning)
    return warnings
