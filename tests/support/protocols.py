"""Replies as each provider's protocol spells them."""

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
        "stop_reason": {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}[answer.ending],
        "stop_details": {"type": "refusal", "category": "cyber"} if answer.ending == "refusal" else None,
        "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
    }


def google(answer, model):
    parts = [{"text": answer.reasoning, "thought": True}] * bool(answer.reasoning)
    parts += [{"text": answer.text}] * bool(answer.text)
    candidate = {
        "content": {"role": "model", "parts": parts} if parts else {},
        "finishReason": {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[answer.ending],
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


def texts(value):
    """Every piece of prompt text in a request's body, in order."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [text for part in value for text in texts(part)]
    fields = ("system", "systemInstruction", "messages", "input", "contents", "content", "parts", "text")
    return [text for name in fields if value.get(name) for text in texts(value[name])]
