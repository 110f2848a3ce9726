"""OpenAI's chat format, which batch files and most servers speak."""

from itertools import groupby
from typing import Any

from tamperlab.models.request import Reply, Request
from tamperlab.models.transports.replies import read_reply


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


def read_completion(body: Any, request: Request) -> Reply:
    return read_reply("openai-chat", body, request).model_copy(update={"effort": request.effort})
