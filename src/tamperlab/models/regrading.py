"""Asking a grader. Its unusable reply is stored like any other, so only a fresh sample can mend it."""

from collections.abc import Callable
from dataclasses import replace

from tamperlab.models.meter import Meter
from tamperlab.models.request import Asker, Request
from tamperlab.models.structured import Form, Unusable, ask_for

SAMPLES = 3


async def ask_grader(
    client: Asker, request: Request, form: type[Form], check: Callable[[Form], None] | None = None
) -> Form:
    """The first usable of up to `SAMPLES` replies. `check` raises `Unusable` for one that makes no sense."""
    sample = 0
    while True:
        meter = Meter(client)
        try:
            grade = await ask_for(meter, replace(request, sample=sample), form)
            if cut := next((reply.prompt_cut for reply in meter.replies if reply.prompt_cut), None):
                raise Unusable("too_long", cut)
            if check:
                check(grade)
            return grade
        except Unusable as error:
            sample += 1
            if error.status == "too_long" or sample == SAMPLES:
                raise
