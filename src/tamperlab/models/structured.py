"""Replies that must fit a schema: validated here, with one repair."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from tamperlab.models.backslashes import with_latex_escaped
from tamperlab.models.reasoning import without_thinking
from tamperlab.models.request import Asker, Message, Reply, Request, TooLong
from tamperlab.models.schemas import wire_schema

Form = TypeVar("Form", bound=BaseModel)


SAMPLES = 3


class Unusable(Exception):
    """The model gave no usable answer. Unlike `Pending`, running again gives the same result."""

    def __init__(self, status: Literal["declined", "truncated", "unreadable", "too_long"], detail: str):
        super().__init__(f"{status}: {detail}")
        self.status = status


async def ask_for(client: Asker, request: Request, form: type[Form]) -> Form:
    """The reply as `form`. The schema is also put in the prompt, for models with no native schema mode."""
    schema = wire_schema(form)
    instruction = f"Reply with one JSON object that fits this schema, and nothing else:\n{json.dumps(schema)}"
    request = replace(request, schema=schema, messages=(*request.messages, Message("user", instruction)))
    reply = await _complete(client, request)
    try:
        return _read(reply.text, form)
    except ValidationError as error:
        complaint = f"That reply does not fit the schema: {_problems(error)}. Send the whole object again."
    retry = (*request.messages, Message("assistant", reply.text or "(nothing)"), Message("user", complaint))
    reply = await _complete(client, replace(request, messages=retry))
    try:
        return _read(reply.text, form)
    except ValidationError as error:
        raise Unusable("unreadable", _problems(error)) from None


async def ask_grader(
    client: Asker, request: Request, form: type[Form], check: Callable[[Form], None] | None = None
) -> Form:
    """The first usable of up to `SAMPLES` replies: an unusable one is stored, so only a fresh one can help.

    `check` raises `Unusable` for a reply that makes no sense.
    """
    sample = 0
    while True:
        try:
            grade = await ask_for(client, replace(request, sample=sample), form)
            if check:
                check(grade)
            return grade
        except Unusable as error:
            sample += 1
            if error.status == "too_long" or sample == SAMPLES:
                raise


async def _complete(client: Asker, request: Request) -> Reply:
    try:
        reply = await client.ask(request)
    except TooLong as error:
        raise Unusable("too_long", str(error)) from None
    if reply.prompt_cut:
        raise Unusable("too_long", reply.prompt_cut)
    if reply.status == "declined":
        raise Unusable("declined", reply.detail or "the model declined to answer")
    if reply.status == "truncated":
        raise Unusable("truncated", "the reply was cut off; raise --max-tokens")
    return reply


def _read(text: str, form: type[Form]) -> Form:
    text = without_thinking(text)
    return form.model_validate_json(with_latex_escaped(text[max(text.find("{"), 0) : text.rfind("}") + 1]))


def _problems(error: ValidationError) -> str:
    # Error types, not pydantic's messages: this text enters a request, and must not change with a release.
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'the reply'}: {problem['type']}"
        for problem in error.errors()[:10]
    )
