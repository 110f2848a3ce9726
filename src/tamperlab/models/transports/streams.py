"""Server-sent events, folded as they arrive into the body that an unstreamed call would have given.

Text is kept as lists of pieces, which the reader joins.
"""

import json
from collections.abc import Callable
from typing import Any

from tamperlab.models.transports.providers import Protocol

Json = dict[str, Any]


class Stream:
    def __init__(self, protocol: Protocol) -> None:
        self.body: Json = {}
        self.ended = False
        """Whether the provider has said that the reply is over. Without that, the text may be cut."""
        self._fold = _FOLDS[protocol]
        self._line = bytearray()
        self._data: list[bytes] = []

    def feed(self, chunk: bytes) -> None:
        """Raises `ValueError` for an event that cannot be read, since a piece of the text may be in it."""
        *lines, rest = chunk.split(b"\n")
        for tail in lines:
            line = bytes(self._line + tail).rstrip(b"\r")
            self._line.clear()
            if line.startswith(b"data:"):
                self._data.append(line[5:])
            elif not line and self._data:
                self._take(b"\n".join(self._data).decode(errors="replace").strip())
                self._data.clear()
        self._line += rest

    def _take(self, data: str) -> None:
        if data == "[DONE]":
            # Other protocols have a last event of their own, which a gateway's [DONE] does not replace.
            self.ended |= self._fold is _chat
        elif data:
            try:
                event = json.loads(data)
                self.ended |= self._fold(self.body, event)
                if event.get("error") or event.get("type") == "error":
                    self.body["error"], self.ended = event.get("error") or event, True
            except (AttributeError, LookupError, TypeError, RecursionError) as error:
                raise ValueError(error) from None


def _keep(table: Json, event: Json, *names: str) -> None:
    table.update({name: event[name] for name in names if event.get(name)})


def _chat(body: Json, event: Json) -> bool:
    whole = body.setdefault("choices", [{"message": {"content": []}}])[0]
    _keep(body, event, "model", "provider", "usage")
    _keep(body, event.get("x_groq") or {}, "usage")
    for choice in event.get("choices") or []:
        _keep(body, choice, "usage")
        _keep(whole, choice, "finish_reason", "error")
        for name in ("content", "refusal", "reasoning", "reasoning_content"):
            if piece := (choice.get("delta") or {}).get(name):
                whole["message"].setdefault(name, []).extend(piece if isinstance(piece, list) else [piece])
    return "finish_reason" in whole


def _responses(body: Json, event: Json) -> bool:
    last = event.get("type") in ("response.completed", "response.incomplete", "response.failed")
    if last:
        body.update(event["response"])
    return last


def _anthropic(body: Json, event: Json) -> bool:
    match event.get("type"):
        case "message_start":
            body.update(event["message"], content=[])
            # The count of output so far is no measure of what a broken stream is billed.
            body["usage"] = {**(body.get("usage") or {}), "output_tokens": None}
        case "content_block_start":
            block = event["content_block"]
            body["content"].append({name: [block.get(name)] for name in ("text", "thinking")})
        case "content_block_delta":
            for name in event["delta"].keys() & {"text", "thinking"}:
                body["content"][event["index"]][name].append(event["delta"][name])
        case "message_delta":
            _keep(body, event["delta"], "stop_reason", "stop_details")
            body["usage"] |= {name: it for name, it in (event.get("usage") or {}).items() if it is not None}
    return event.get("type") == "message_stop" or bool(body.get("stop_reason"))


def _google(body: Json, event: Json) -> bool:
    _keep(body, event, "modelVersion", "promptFeedback")
    ended = bool(body.get("promptFeedback", {}).get("blockReason"))
    for candidate in event.get("candidates") or []:
        whole = body.setdefault("candidates", [{"content": {"parts": []}}])[0]
        whole["content"]["parts"] += (candidate.get("content") or {}).get("parts") or []
        _keep(whole, candidate, "finishReason")
    ended |= any("finishReason" in whole for whole in body.get("candidates", []))
    if ended:
        _keep(body, event, "usageMetadata")
    return ended


_FOLDS: dict[Protocol, Callable[[Json, Json], bool]] = {
    "openai-chat": _chat,
    "openai-responses": _responses,
    "anthropic": _anthropic,
    "google": _google,
}
