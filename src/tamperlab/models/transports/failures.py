"""What a provider's error means: a decline, a text too long, or a failure of some scope.

A decline and a text too long count against a judge, so only the provider's own words can cause them. A
page from a proxy or a web server is a fault of the set-up, whatever it says.
"""

import json
import re
from contextlib import suppress
from typing import Any

from tamperlab.models.prices import likely_tokens
from tamperlab.models.request import Reply, Request, TooLong, Usage
from tamperlab.models.transports.base import Failure

DOES_NOT_FIT = "does not fit the model"
"""Marks a server's refusal, which costs nothing and ends when its window is raised."""

_PAGE = re.compile(r"\s*<|.{0,200}<(html|body|head|title|h1)\b", re.IGNORECASE | re.DOTALL)
_MODERATION = re.compile(
    r"\b(bio|cyber|misalignment)_policy|content_policy_violation|input was flagged|violates usage guidelines"
    r"|(in|out)put new_sensitive",
    re.IGNORECASE,
)
# A firewall uses these words too, but with a 403.
_POLICY = re.compile(
    r"content[_ ]?(policy|filter|exists risk)|\b(safety|usage)_policy|invalid_prompt|data_?inspection_?failed"
    r"|usage (polic|guidelines)|content management policy|new_sensitive|\(1301[,)]",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ](length|window|size)|(prompt|input) (is )?too long|maximum (prompt|model) length"
    r"|model token limit|exceeds the maximum number of tokens|request_too_large|range of input length"
    r"|prompt exceeds max|input tokens exceeded|\(1261[,)]|`inputs` tokens \+"
    r"|reduce the length of the messages",
    re.IGNORECASE,
)
_BAD_FIELD = re.compile(
    r"(unknown|unrecogni[sz]ed|unsupported|unexpected|extra)[_ ](\w+ )?(field|param|argument|key|input|name)"
    r"|extra_forbidden",
    re.IGNORECASE,
)
_WINDOW = re.compile(r"(?:context (?:length|window|size) (?:is|of)|must be <=) (\d{1,9})", re.IGNORECASE)
_LIMIT_REFUSED = re.compile(r"max_\w*tokens\W+must be (less than|at most)", re.IGNORECASE)
_SCHEMA = re.compile(r"schema|response_format|grammar|structured output|json_validate", re.IGNORECASE)
_ACCOUNT = re.compile(
    r"insufficient[_ ](quota|balance)|exceeded_current_quota|credit[_ ]balance|billing_hard_limit|arrearage"
    r"|api[_ ]key[_ ](invalid|not valid)|(invalid|incorrect)[_ ]api[_ ]key|reached your specified .*limits"
    r"|model[_ ]not[_ ](found|exist)|(unknown|invalid) model|not a valid model|model .{1,100} does not exist"
    r"|(spend|usage)_limit_(exceeded|reached)|billing_error|enable billing|model_decommissioned"
    r"|model identifier is invalid",
    re.IGNORECASE,
)
_SPENT = re.compile(r"'quotaId': '[^']*PerDay|'enforced_spend_limit_reached'|Free allocated quota")
_BUSY = re.compile(r"rate_limit|overloaded|\(429[,)]")
_RETRY_DELAY = re.compile(r"'retryDelay': '(\d{1,9}(?:\.\d+)?)s'")
_GATEWAY_TIMEOUTS = (504, 524)


def read_error(
    status: int | None,
    body: Any,
    request: Request | None = None,
    retry_after: float | None = None,
    usage: Usage | None = None,
    quota_by_the_minute: bool = False,
) -> Reply:
    """The decline that an error stands for. Any other error is raised as `TooLong` or `Failure`.

    `status` is None for an error inside a reply. `usage` is what the attempt may be billed for.
    """
    # Only the start of the message is searched: some servers go on to quote the prompt.
    message = message_of(body)
    detail = f"HTTP {status}: {message}" if status else message
    if usage is None and status in _GATEWAY_TIMEOUTS:
        usage = Usage()
    from_provider = not is_page(body) and (not isinstance(body, str) or status in (None, 200))
    rejected = status in (None, 200, 400, 422)
    if status in (400, 422) and _BAD_FIELD.search(message):
        # The field that it names may be called anything, such as `content_filter` or `context_length`.
        raise Failure("call", detail, usage=usage)
    if from_provider and (_MODERATION.search(message) or (rejected and _POLICY.search(message))):
        return Reply(status="declined", text="", detail=message, usage=usage or Usage())
    if status in (403, 413) and not from_provider:
        raise Failure("call", f"{detail} (this looks like a proxy's answer, not the model's)")
    throttled = status == 429 and (quota_by_the_minute or "error-code#token-limit" in message)
    spent = (_ACCOUNT.search(message) and not throttled) or _SPENT.search(str(body))
    if status in (401, 402, 403, 404) or (status in (None, 200, 400, 429) and spent):
        raise Failure("model", detail, usage=usage)
    if (rejected or status == 413) and not is_page(body) and _TOO_LONG.search(message):
        if request and _blames_the_limit(message, request):
            raise Failure("call", f"{detail} The prompt fits: lower --max-tokens", usage=usage)
        size = f" (about {likely_tokens(request):,} tokens)" if request else ""
        raise TooLong(f"The request{size} {DOES_NOT_FIT}: {message}")
    if status and 300 <= status < 500 and status not in (408, 409, 425, 429, 498, 499):
        raise Failure("call", detail, usage=usage)
    if retry_after is None and (delay := _RETRY_DELAY.search(str(body))):
        retry_after = float(delay[1])
    busy = status in (429, 498, 529) or (status in (None, 200) and _BUSY.search(message))
    raise Failure("busy" if busy else "passing", detail, retry_after, usage)


def _blames_the_limit(message: str, request: Request) -> bool:
    """Whether it is the room asked for the reply that does not fit, and not the prompt."""
    if _LIMIT_REFUSED.search(message):
        return True
    window = _WINDOW.search(message)
    if not (window and request.max_tokens and re.search(rf"\b{request.max_tokens}\b", message)):
        return False
    return likely_tokens(request) < int(window[1]) and request.max_tokens != int(window[1])


def is_page(body: Any) -> bool:
    return isinstance(body, str) and bool(_PAGE.match(body))


def rejects_schema(status: int | None, body: Any) -> bool:
    """Whether the call might work without the provider's schema mode. The prompt holds the schema too."""
    return status in (400, 422) and bool(_SCHEMA.search(str(body)))


def message_of(body: Any) -> str:
    if isinstance(body, list) and len(body) == 1:
        body = body[0]
    codes: dict[str, None] = {}
    while isinstance(body, dict):
        names = (body.get(field) for field in ("code", "type"))
        codes = dict.fromkeys(str(name) for name in names if name and name != "error") | codes
        if not (inner := body.get("error") or body.get("detail") or _upstream(body)):
            body = body.get("message") if body.get("message") or body.get("code") else body
            break
        body = inner
    if is_page(body):
        body = re.sub(r"<[^<>]*>", " ", str(body)[:20_000])
    message = " ".join(str(body or "no cause was given").split())[:400]
    return encodable(f"{message} ({', '.join(codes)[:100]})" if codes else message)


def _upstream(error: dict[str, Any]) -> Any:
    """OpenRouter says only that its host failed, and puts the host's own error in `metadata.raw`."""
    metadata = error.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(raw or "")
    return None if is_page(raw) else raw


def encodable(text: str) -> str:
    """Half a surrogate pair has no UTF-8 form. Halves that a stream split are joined, and others replaced."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
