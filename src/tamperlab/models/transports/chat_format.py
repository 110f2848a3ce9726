"""OpenAI's chat format, which batch files and most servers speak."""

from itertools import groupby
from typing import Any

from pydantic import BaseModel, ValidationError

from tamperlab.models.request import Reply, Request, Usage
from tamperlab.models.transports.base import Failure
from tamperlab.models.transports.failures import read_error


def turns(request: Request) -> list[dict[str, str]]:
    return [
        {"role": role, "content": "\n\n".join(message.text for message in messages)}
        for role, messages in groupby(request.messages, lambda message: message.role)
    ]


def chat_body(request: Request, name: str) -> dict[str, Any]:
    form = request.schema and {
        "type": "json_schema",
        "json_schema": {"name": "reply", "schema": request.schema},
    }
    body = {
        "model": name,
        "messages": turns(request),
        "max_completion_tokens": request.max_tokens,
        "temperature": request.temperature,
        "reasoning_effort": request.effort,
        "response_format": form,
    }
    return {field: value for field, value in body.items() if value is not None}


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: Any = None


class _Details(BaseModel):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None


class _Completion(BaseModel):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


def read_completion(body: Any, request: Request) -> Reply:
    try:
        completion = _Completion.model_validate(body)
    except ValidationError:
        raise Failure("passing", "the reply is not a chat completion") from None
    if completion.error or not completion.choices:
        return read_error(None, completion.error or "the reply has no choices", request)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message, ending = choice.message, (choice.finish_reason or "").strip().lower()
    declined = bool(message.refusal) or ending in ("content_filter", "sensitive")
    if not declined and (choice.error or ending not in ("stop", "length")):
        return read_error(
            None, choice.error or f"the reply's finish_reason is {ending or 'missing'}", request
        )
    if ending == "stop" and not message.model_fields_set:
        raise Failure("passing", "the reply has no message content")
    text, outputs = message.content or "", usage.completion_tokens
    if outputs is not None and usage.total_tokens and usage.prompt_tokens:
        # xAI leaves reasoning out of `completion_tokens`, and charges for it.
        outputs = max(outputs, usage.total_tokens - usage.prompt_tokens)
    return Reply(
        status="declined" if declined else "truncated" if ending == "length" else "complete",
        text=text if isinstance(text, str) else "".join(part.text for part in text if part.type == "text"),
        reasoning=message.reasoning or message.reasoning_content,
        detail=(message.refusal or ending) if declined else None,
        usage=Usage(
            input_tokens=usage.prompt_tokens,
            output_tokens=outputs,
            cached_tokens=(usage.prompt_tokens_details or _Details()).cached_tokens,
            reasoning_tokens=(usage.completion_tokens_details or _Details()).reasoning_tokens,
        ),
        served_by=completion.model,
        effort=request.effort,
    )
