"""What a provider's error means: a decline, a text too long, or a failure of some scope."""

import re
from typing import Any

from tamperlab.models.prices import likely_tokens
from tamperlab.models.request import Reply, Request, TooLong
from tamperlab.models.transports.base import Failure

_POLICY = re.compile(
    r"content[_ ]?(policy|filter|exists risk)|\w_policy\b|invalid_prompt|data_?inspection_?failed"
    r"|usage (polic|guidelines)|input was flagged|[( ]1301[,)]",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ](length|window|size)|prompt is too long|maximum (prompt|model) length|model token limit"
    r"|exceeds the maximum number of tokens|request_too_large|range of input length",
    re.IGNORECASE,
)
_SCHEMA = re.compile(r"schema|response_format|grammar|structured output", re.IGNORECASE)
_ACCOUNT = re.compile(
    r"insufficient[_ ](quota|balance)|exceeded_current_quota|credit balance|billing_hard_limit|arrearage"
    r"|api[_ ]key[_ ](invalid|not valid)|(invalid|incorrect)[_ ]api[_ ]key|reached your specified .*limits"
    r"|model[_ ]not[_ ](found|exist)|(unknown|invalid) model|not a valid model|model .{1,100} does not exist",
    re.IGNORECASE,
)


def read_error(
    status: int | None, body: Any, request: Request | None = None, retry_after: float | None = None
) -> Reply:
    """The decline that an error stands for. Any other error is raised as `TooLong` or `Failure`."""
    # Only the start of the message is searched: some servers go on to quote the prompt.
    message = message_of(body)
    detail = f"HTTP {status}: {message}" if status else message
    if status in (None, 200, 400, 403, 422) and _POLICY.search(message):
        return Reply(status="declined", text="", detail=message)
    if status in (401, 402, 403, 404) or (status in (None, 200, 400, 429) and _ACCOUNT.search(message)):
        raise Failure("model", detail)
    if status == 413 or (status in (None, 200, 400, 422) and _TOO_LONG.search(message)):
        size = f" (about {likely_tokens(request):,} tokens)" if request else ""
        raise TooLong(f"The request{size} does not fit the model: {message}")
    if status and 300 <= status < 500 and status not in (408, 409, 425, 429, 499):
        raise Failure("call", detail)
    raise Failure("busy" if status in (429, 529) else "passing", detail, retry_after)


def rejects_schema(status: int | None, body: Any) -> bool:
    """Whether the call might work without the provider's schema mode. The prompt holds the schema too."""
    return status in (400, 422) and bool(_SCHEMA.search(str(body)))


def message_of(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("detail")):
        body = inner
    codes = ""
    if isinstance(body, dict) and (body.get("message") or body.get("code")):
        names = dict.fromkeys(body[field] for field in ("code", "type") if isinstance(body.get(field), str))
        body, codes = body.get("message"), ", ".join(names)[:100]
    message = " ".join(str(body or "no cause was given").split())[:400]
    return f"{message} ({codes})" if codes else message
