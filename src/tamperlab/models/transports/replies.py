"""Reading a provider's answer: what each protocol says, and one rule for what that means."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from tamperlab.models.prices import priced
from tamperlab.models.request import Reply, Request, Usage
from tamperlab.models.transports.base import Failure, ModelSpec
from tamperlab.models.transports.failures import encodable, is_page, read_error
from tamperlab.models.transports.providers import Protocol

Json = dict[str, Any]

_FINISHED = {"stop", "end_turn", "stop_sequence", "completed", "eos"}
_WINDOW_FULL = {"model_length", "model_context_window_exceeded"}
_CUT = {"length", "max_tokens", "max_output_tokens", *_WINDOW_FULL}
_DECLINED = {
    *("content_filter", "content_filtered", "refusal", "sensitive", "guardrail_intervened", "safety"),
    *("recitation", "blocklist", "prohibited_content", "spii", "model_armor", "escalation", "language"),
}
_FAILED = (
    *("error", "fail", "abort", "cancel", "timeout", "deadline", "malformed", "insufficient", "disabled"),
    *("incomplete", "in_progress", "queued", "pause_turn", "continuation", "interrupt"),
)
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


class _Said(NamedTuple):
    text: str = ""
    reasoning: str = ""
    ending: str | None = None
    refusal: str | None = None
    error: Any = None


class _Counts(NamedTuple):
    usage: Usage
    written: int = 0
    """Tokens put in the cache."""
    written_for_an_hour: int = 0


def read_reply(
    protocol: Protocol, body: Any, request: Request | None, spec: ModelSpec | None = None, share: float = 1.0
) -> Reply:
    """The body of a 200. Raises `TooLong`, or a `Failure` with its usage, which `spec` prices."""
    if is_page(body):
        raise Failure("passing", "the reply is a web page, not a model's answer")
    usage = usage_of(protocol, body, spec, share)
    try:
        said = _READERS[protocol][0](body)
        names = [body.get("model") or body.get("modelVersion"), body.get("provider")]
    except _MALFORMED:
        raise Failure("passing", "the reply is not in the provider's format", usage=usage) from None
    ending = str(said.ending or "").strip().lower()
    status: Literal["complete", "declined", "truncated"] = "truncated" if ending in _CUT else "complete"
    if said.refusal or ending in _DECLINED:
        status = "declined"
    elif error := said.error or body.get("error"):
        return read_error(None, error, request, usage=usage)
    elif any(word in ending for word in _FAILED) or not (said.text.strip() or ending in _FINISHED | _CUT):
        cause = f"the reply's finish reason is {encodable(ending[:100]) or 'missing'}"
        raise Failure("passing", cause, usage=usage)
    elif not (said.text or said.reasoning) and body.get("usage") and usage == Usage():
        raise Failure("passing", "the reply is empty, and the server counted no tokens", usage=usage)
    explained = status == "declined" or ending in _WINDOW_FULL
    model, host = (encodable(name) if isinstance(name, str) else None for name in names)
    return Reply(
        status=status,
        text=encodable(said.text),
        reasoning=encodable(said.reasoning) or None,
        detail=encodable(str(said.refusal or said.ending)) if explained else None,
        usage=usage,
        served_by=model,
        host=host if spec and spec.row and spec.row.reports_cost else None,
    )


def usage_of(protocol: Protocol, body: Any, spec: ModelSpec | None, share: float = 1.0) -> Usage:
    """Counts that cannot be read are unknown, and do not cost the reply."""
    try:
        counts = _READERS[protocol][1](body)
        told = counts.usage.input_tokens or counts.usage.output_tokens
        return _billed(counts, body, spec, share) if told else Usage()
    except _MALFORMED:
        return Usage()


def _billed(counts: _Counts, body: Json, spec: ModelSpec | None, share: float) -> Usage:
    if spec is None:
        return counts.usage
    told = body.get("usage") or {}
    if spec.row and spec.row.reports_cost and told.get("cost") is not None:
        # With the user's own key at the host, `cost` is OpenRouter's fee alone.
        upstream = told.get("is_byok") and _at(told, "cost_details", "upstream_inference_cost")
        return counts.usage.model_copy(update={"cost": float(told["cost"]) + float(upstream or 0)})
    return priced(spec, counts.usage, counts.written, share, counts.written_for_an_hour)


def _at(table: Any, *path: str) -> Any:
    for name in path:
        table = table.get(name) if table else None
    return table


def _text(content: Any, field: str = "text") -> str:
    """The words in a string, a stream's pieces, or the blocks that have this field."""
    if isinstance(content, dict):
        return _text(content.get(field))
    if isinstance(content, list):
        return "".join(_text(part, field) for part in content if field == "text" or isinstance(part, dict))
    return "" + (content or "")


def _chat(body: Json) -> _Said:
    if not body.get("choices"):
        return _Said(error=_at(body, "base_resp", "status_msg") or body.get("error") or "it has no choices")
    choice = body["choices"][0]
    message = choice.get("message") or {}
    content, ending = message.get("content"), choice.get("finish_reason")
    if ending in _FINISHED and not message.keys() & {"content", "refusal", "reasoning", "reasoning_content"}:
        return _Said(error="the reply has no message content")
    reasoning = _text(message.get("reasoning") or message.get("reasoning_content"))
    if isinstance(content, list):
        reasoning = reasoning or _text(content, "thinking")
        content = [part for part in content if isinstance(part, str) or part.get("type", "text") == "text"]
    return _Said(_text(content), reasoning, ending, _text(message.get("refusal")), choice.get("error"))


def _openai_counts(body: Json, inward: str = "prompt_tokens", outward: str = "completion_tokens") -> _Counts:
    told = body.get("usage") or {}
    inputs, outputs, details = told.get(inward), told.get(outward), told.get(f"{inward}_details") or {}
    if outputs is not None and inputs and told.get("total_tokens"):
        # xAI leaves reasoning out of `completion_tokens`, and charges for it.
        outputs = max(outputs, told["total_tokens"] - inputs)
    elsewhere = told.get("prompt_cache_hit_tokens", told.get("cached_tokens"))
    usage = Usage(
        input_tokens=inputs,
        output_tokens=outputs,
        cached_tokens=details.get("cached_tokens", elsewhere),
        reasoning_tokens=_at(told, f"{outward}_details", "reasoning_tokens"),
    )
    return _Counts(usage, details.get("cache_write_tokens") or 0)


def _responses(body: Json) -> _Said:
    output = body.get("output") or []
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    thoughts = [item.get("summary") or item.get("content") for item in output if item["type"] == "reasoning"]
    ending = _at(body, "incomplete_details", "reason") or body.get("status")
    if body.get("status") == "incomplete" and ending not in _CUT | _DECLINED:
        ending = f"incomplete ({ending})"
    reasoning = "\n\n".join(_text(part) for thought in thoughts for part in thought or [])
    return _Said(_text(parts), reasoning, ending, _text(parts, "refusal"))


def _anthropic(body: Json) -> _Said:
    content, ending, why = body.get("content"), body.get("stop_reason"), body.get("stop_details") or {}
    refusal = (why.get("category") or why.get("explanation")) if ending == "refusal" else None
    return _Said(_text(content), _text(content or [], "thinking"), ending, refusal)


def _anthropic_counts(body: Json) -> _Counts:
    told = body.get("usage") or {}
    cached, written = told.get("cache_read_input_tokens") or 0, told.get("cache_creation_input_tokens") or 0
    if told.get("input_tokens") is None:
        return _Counts(Usage(output_tokens=told.get("output_tokens")))
    usage = Usage(
        input_tokens=told["input_tokens"] + cached + written,
        output_tokens=told.get("output_tokens"),
        cached_tokens=cached,
        reasoning_tokens=_at(told, "output_tokens_details", "thinking_tokens"),
    )
    return _Counts(usage, written, _at(told, "cache_creation", "ephemeral_1h_input_tokens") or 0)


def _google(body: Json) -> _Said:
    if not body.get("candidates"):
        return _Said(refusal=_at(body, "promptFeedback", "blockReason"))
    candidate = body["candidates"][0]
    parts = _at(candidate, "content", "parts") or []
    thoughts = [part for part in parts if part.get("thought")]
    words = [part for part in parts if not part.get("thought")]
    return _Said(_text(words), _text(thoughts), candidate.get("finishReason"))


def _google_counts(body: Json) -> _Counts:
    told = body.get("usageMetadata") or {}
    if "promptTokenCount" not in told:
        return _Counts(Usage())
    # Gemini leaves out a count that is zero.
    usage = Usage(
        input_tokens=told["promptTokenCount"],
        output_tokens=told.get("candidatesTokenCount", 0) + told.get("thoughtsTokenCount", 0),
        cached_tokens=told.get("cachedContentTokenCount", 0),
        reasoning_tokens=told.get("thoughtsTokenCount"),
    )
    return _Counts(usage)


_READERS: dict[Protocol, tuple[Callable[[Json], _Said], Callable[[Json], _Counts]]] = {
    "openai-chat": (_chat, _openai_counts),
    "openai-responses": (_responses, lambda body: _openai_counts(body, "input_tokens", "output_tokens")),
    "anthropic": (_anthropic, _anthropic_counts),
    "google": (_google, _google_counts),
}
