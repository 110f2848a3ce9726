"""Replies as each provider's protocol spells them."""

import json
from dataclasses import dataclass, field


@dataclass
class Answer:
    """A reply in whichever protocol was spoken. `ending` is `stop`, `length` or `refusal`."""

    text: str = ""
    ending: str = "stop"
    reasoning: str | None = None
    input_tokens: int = 100
    output_tokens: int = 10


@dataclass
class Raw:
    """An HTTP response, sent as it is."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Drip:
    """A 200 whose body is these pieces, each after a pause. With `broken` the connection then drops."""

    pieces: object
    pause: float = 0.0
    content_type: str = "text/event-stream"
    broken: bool = False


def error(status, message, code=None, **headers):
    body = {"type": "error", "error": {"message": message, "type": code, "code": code}}
    return Raw(body, status, {name.replace("_", "-"): str(value) for name, value in headers.items()})


def chat(answer, model):
    refused = answer.ending == "refusal"
    message = {
        "role": "assistant",
        "content": None if refused else answer.text,
        "refusal": "I can't help with that." if refused else None,
        "reasoning_content": answer.reasoning,
    }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "provider": "test",
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop" if refused else answer.ending}],
        "usage": {
            "prompt_tokens": answer.input_tokens,
            "completion_tokens": answer.output_tokens,
            "total_tokens": answer.input_tokens + answer.output_tokens,
        },
    }


def responses(answer, model):
    part = {"type": "output_text", "text": answer.text, "annotations": []}
    if answer.ending == "refusal":
        part = {"type": "refusal", "refusal": "I can't help with that."}
    output = []
    if answer.reasoning:
        summary = [{"type": "summary_text", "text": answer.reasoning}]
        output.append({"type": "reasoning", "id": "rs_1", "summary": summary})
    if answer.text or answer.ending != "length":
        output.append(
            {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
        )
    cut = answer.ending == "length"
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": model,
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": output,
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": answer.input_tokens,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": answer.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": answer.input_tokens + answer.output_tokens,
        },
    }


def anthropic(answer, model):
    content = [{"type": "thinking", "thinking": answer.reasoning, "signature": "s"}] * bool(answer.reasoning)
    content += [{"type": "text", "text": answer.text}] * bool(answer.text)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}.get(
            answer.ending, answer.ending
        ),
        "stop_details": {"type": "refusal", "category": "cyber"} if answer.ending == "refusal" else None,
        "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
    }


def google(answer, model):
    parts = [{"text": answer.reasoning, "thought": True}] * bool(answer.reasoning)
    parts += [{"text": answer.text}] * bool(answer.text)
    candidate = {
        "content": {"role": "model", "parts": parts} if parts else {},
        "finishReason": {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}.get(
            answer.ending, answer.ending
        ),
    }
    return {
        "candidates": [candidate],
        "modelVersion": model,
        "usageMetadata": {
            "promptTokenCount": answer.input_tokens,
            "candidatesTokenCount": answer.output_tokens,
            "totalTokenCount": answer.input_tokens + answer.output_tokens,
        },
    }


SPELLINGS = {"chat": chat, "responses": responses, "anthropic": anthropic, "google": google}


def events(protocol, body):
    """A whole reply as that protocol streams it, two characters at a time."""

    def pieces(text):
        return [text[at : at + 2] for at in range(0, len(text or ""), 2)]

    if protocol == "chat":
        choice, head = body["choices"][0], {"model": body["model"], "provider": body["provider"]}
        deltas = [{name: piece} for name, text in choice["message"].items() for piece in pieces(text)]
        found = [head | {"choices": [{"delta": delta}]} for delta in deltas if "role" not in delta]
        found += [{"choices": [{"delta": {}, "finish_reason": choice["finish_reason"]}]}]
        found += [{"choices": [], "usage": body["usage"]}]
    elif protocol == "responses":
        found = [{"type": "response.created", "response": body | {"status": "in_progress", "output": []}}]
        found += [{"type": f"response.{body['status']}", "response": body}]
    elif protocol == "anthropic":
        start = body | {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
        found = [{"type": "message_start", "message": start}, {"type": "ping"}]
        for index, block in enumerate(body["content"]):
            kind = block["type"]
            found += [{"type": "content_block_start", "index": index, "content_block": block | {kind: ""}}]
            deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces(block[kind])]
            found += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        end = {name: body[name] for name in ("stop_reason", "stop_details")}
        usage = {"output_tokens": body["usage"]["output_tokens"]}
        found += [{"type": "message_delta", "delta": end, "usage": usage}, {"type": "message_stop"}]
    else:
        candidate = body["candidates"][0]
        parts = candidate["content"].get("parts", [])
        parts = [part | {"text": piece} for part in parts for piece in pieces(part["text"])]
        found = [{"candidates": [{"content": {"parts": [part]}}]} for part in parts]
        found += [body | {"candidates": [{"finishReason": candidate["finishReason"]}]}]
    lines = [f"data: {json.dumps(event)}\r\n\r\n" for event in found]
    return [": waiting\n\n", *lines, *["data: [DONE]\n\n"] * (protocol == "chat")]


def texts(value):
    """Every piece of prompt text in a request's body, in order."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [text for part in value for text in texts(part)]
    fields = ("system", "systemInstruction", "messages", "input", "contents", "content", "parts", "text")
    return [text for name in fields if value.get(name) for text in texts(value[name])]
