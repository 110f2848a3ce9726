"""Providers and servers that speak OpenAI's chat format. What differs among them is in their rows."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from tamperlab.models.request import Request
from tamperlab.models.transports.chat_format import chat_body
from tamperlab.models.transports.remote import Call, RemoteTransport
from tamperlab.models.transports.settings import merged

_MARKS = {"cache_control": {"type": "ephemeral"}, "prompt_cache_breakpoint": {"mode": "explicit"}}


class CompatibleTransport(RemoteTransport):
    async def call_for(self, request: Request, stream: bool) -> Call:
        row = self.provider
        body = chat_body(replace(request, effort=None, max_tokens=None), self.spec.name)
        if request.max_tokens:
            body[row.limit_field] = request.max_tokens
        if request.effort:
            body |= self._effort(request.effort)
        if row.cache_mark and any(message.cache for message in request.messages):
            body["messages"] = _marked_turns(request, row.cache_mark)
        if row.cache_mark == "prompt_cache_breakpoint":
            # Left alone, OpenAI charges a premium to cache each whole prompt, which is never asked again.
            body["prompt_cache_options"] = {"mode": "explicit"}
        if stream:
            body["stream"] = True
        if stream and row.stream_options:
            body["stream_options"] = {"include_usage": True}
        address = f"{self.url.removesuffix('/chat/completions')}/chat/completions"
        return Call(address, merged(body, self.spec.extra_body), {})

    def _effort(self, level: str) -> dict[str, Any]:
        match self.provider.effort_field:
            case "reasoning":
                return {"reasoning": {"effort": level}}
            case "enable_thinking":
                return {"enable_thinking": level != "none"}
            case "thinking":
                switch = {"thinking": {"type": "disabled" if level == "none" else "enabled"}}
                return switch if level in ("none", "on") else {**switch, "reasoning_effort": level}
        return {"reasoning_effort": level}


def _marked_turns(request: Request, mark: str) -> list[dict[str, Any]]:
    turns = []
    for role, messages in groupby(request.messages, lambda message: message.role):
        parts: list[dict[str, Any]] = []
        for message in messages:
            part = {"type": "text", "text": f"\n\n{message.text}" if parts else message.text}
            parts.append({**part, mark: _MARKS[mark]} if message.cache else part)
        marked = any(mark in part for part in parts)
        turns.append({"role": role, "content": parts if marked else "".join(part["text"] for part in parts)})
    return turns
