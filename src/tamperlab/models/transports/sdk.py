"""Our requests and replies in pydantic-ai's terms."""

import json
from contextvars import ContextVar
from itertools import groupby
from pkgutil import resolve_name
from typing import Any, Literal, cast

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.batch import BatchRequest
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings

from tamperlab.models.prices import priced
from tamperlab.models.request import Message, Reply, Request, Usage
from tamperlab.models.transports.base import Failure
from tamperlab.models.transports.failures import message_of, read_error, rejects_schema
from tamperlab.models.transports.remote import CONNECT_TIMEOUT, RemoteTransport

_STATUSES: dict[str | None, Literal["complete", "truncated", "declined"]] = {
    "stop": "complete",
    "length": "truncated",
    "content_filter": "declined",
}
_MARK_CACHES = ("anthropic", "openai", "openai-responses", "openrouter")

_last_sent: ContextVar[bytes] = ContextVar("last_sent", default=b"{}")


class Sdk:
    def __init__(self, transport: RemoteTransport) -> None:
        self.transport = transport
        self.spec = spec = transport.spec
        self.http = httpx2.AsyncClient(
            timeout=httpx2.Timeout(transport.timeout, connect=CONNECT_TIMEOUT),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            event_hooks={"request": [_remember]},
        )
        url = transport.url
        if spec.provider in ("anthropic", "google"):
            url = url.removesuffix("/v1").removesuffix("/v1beta")
        provider_class: Any = infer_provider_class(spec.provider)
        provider = provider_class(api_key=transport.api_key() or "none", base_url=url, http_client=self.http)
        # Left alone, it strips an unclosed <think>, which would turn a draft into a verdict.
        profile = {"thinking_tags": ("<\0>", "</\0>")}
        model_class = resolve_name(f"pydantic_ai.models.{transport.provider.model_class}")
        self.model: Model = model_class(spec.name, provider=provider, profile=profile)
        self._takes_schema = self.model.profile.get("supports_json_schema_output", False)

    async def send(self, request: Request) -> Reply:
        call = self.translate(request)
        try:
            response = await model_request(
                self.model,
                call.messages,
                model_settings={**(call.model_settings or {}), "max_retries": 0},
                model_request_parameters=call.model_request_parameters,
            )
        except Exception as error:
            native = call.model_request_parameters.output_mode == "native"
            if native and rejects_schema(getattr(error, "status_code", None), str(error)):
                self._takes_schema = False
                return await self.send(request)
            return self.read_exception(error, request)
        return self.read(response, effort_in(_last_sent.get()) if request.effort else None)

    def translate(self, request: Request, custom_id: str = "") -> BatchRequest:
        """The same for a live call and a batched one."""
        anthropic = self.spec.provider == "anthropic"
        settings: dict[str, Any] = {"max_tokens": request.max_tokens, "temperature": request.temperature}
        if self.spec.provider.startswith("openai"):
            # `thinking` would be dropped for a model newer than the library.
            settings |= {"openai_reasoning_effort": request.effort, "openai_store": False}
        elif request.effort and self.spec.provider == "openrouter":
            settings["openrouter_reasoning"] = {"effort": request.effort}
        elif request.effort:
            settings["thinking"] = request.effort != "none" and request.effort
        cached = {message.role for message in request.messages if message.cache}
        if anthropic and "system" in cached:
            settings["anthropic_cache_instructions"] = True
        parameters = ModelRequestParameters()
        # Anthropic's cache does not survive a change of schema, and the prompt holds the schema anyway.
        if request.schema and self._takes_schema and not (anthropic and cached):
            form = OutputObjectDefinition(request.schema, name="reply")
            parameters = ModelRequestParameters(output_mode="native", output_object=form)
        return BatchRequest(
            custom_id=custom_id,
            messages=[self._turn(list(turn)) for _, turn in groupby(request.messages, lambda it: it.role)],
            model_settings=cast(ModelSettings, {name: it for name, it in settings.items() if it is not None}),
            model_request_parameters=parameters,
        )

    def _turn(self, turn: list[Message]) -> messages.ModelMessage:
        text = "\n\n".join(message.text for message in turn)
        if turn[0].role == "assistant":
            return messages.ModelResponse([messages.TextPart(text)])
        if turn[0].role == "system":
            return messages.ModelRequest([messages.SystemPromptPart(text)])
        if self.spec.provider not in _MARK_CACHES or not any(message.cache for message in turn):
            return messages.ModelRequest([messages.UserPromptPart(text)])
        content: list[messages.UserContent] = []
        for message in turn:
            content.append(f"\n\n{message.text}" if content else message.text)
            content += [messages.CachePoint()] * message.cache
        return messages.ModelRequest([messages.UserPromptPart(content)])

    def read(self, response: messages.ModelResponse, effort: str | None, share: float = 1.0) -> Reply:
        details, counts = response.provider_details or {}, response.usage
        status = _STATUSES.get(response.finish_reason)
        # pydantic-ai reports a missing finish reason as a normal stop.
        if status is None or (status == "complete" and not details.get("finish_reason")):
            raise Failure(
                "passing", f"the reply's finish reason is {details.get('finish_reason', 'missing')}"
            )
        usage = Usage()
        if counts.input_tokens or counts.output_tokens:
            usage = Usage(
                input_tokens=counts.input_tokens,
                output_tokens=counts.output_tokens,
                cached_tokens=counts.cache_read_tokens,
                reasoning_tokens=_first(
                    counts.details, "reasoning_tokens", "thoughts_tokens", "thinking_tokens"
                ),
                cost=details.get("cost"),
            )
        why = _first(details, "refusal_category", "refusal", "block_reason", "finish_reason")
        return Reply(
            status=status,
            text="".join(part.content for part in response.parts if isinstance(part, messages.TextPart)),
            reasoning=response.thinking or None,
            detail=why if status == "declined" else None,
            usage=priced(self.spec, usage, counts.cache_write_tokens, share),
            served_by=response.model_name,
            effort=effort,
        )

    def read_exception(self, error: Exception, request: Request | None = None) -> Reply:
        """The decline that an exception stands for; anything else is raised as `Failure` or `TooLong`."""
        text = self.transport.without_key(str(error))[:400]
        if isinstance(error, exceptions.ContentFilterError):
            return Reply(status="declined", text="", detail=error.message)
        if isinstance(error, exceptions.ModelConnectionError):
            if error.phase == "connect":
                raise Failure("unreachable", f"cannot reach {self.transport.url}: {text}")
            raise Failure("passing", f"the connection to {self.transport.url} broke: {text}")
        if isinstance(error, exceptions.UserError):
            raise Failure("model", text)
        if isinstance(error, exceptions.ModelAPIError):
            body = json.loads(self.transport.without_key(json.dumps(error.body, default=str)))
            status = getattr(error, "status_code", None)
            if status is None and not isinstance(error, exceptions.ModelRequestRejectedError):
                # The body is a malformed reply, whose words are the model's and say nothing of the cause.
                body = (
                    isinstance(body, dict) and body.get("error")
                ) or f"no usable reply ({type(error).__name__})"
            if isinstance(error, exceptions.ModelQuotaExceededError):
                raise Failure("model", message_of(body or text))
            return read_error(status, body or text, request, error.retry_after)
        # The SDKs do not validate what they receive, so a malformed reply can raise anything.
        raise Failure("passing", f"{type(error).__name__}: {text}")


async def _remember(request: httpx2.Request) -> None:
    if isinstance(request.stream, httpx2.ByteStream):
        _last_sent.set(request.content)


def effort_in(body: bytes | str) -> str | None:
    """The effort in a request as it went out. The library drops or changes one that it thinks unfit."""
    sent = json.loads(body)
    config = sent.get("generationConfig") or {}
    tables = (
        sent.get("thinking"),
        sent.get("output_config"),
        sent.get("reasoning"),
        config.get("thinkingConfig"),
    )
    found = {name: value for table in (sent, *tables) for name, value in (table or {}).items()}
    if level := _first(found, "reasoning_effort", "effort", "thinking_level", "thinkingLevel"):
        return str(level).lower()
    if (budget := _first(found, "budget_tokens", "thinking_budget", "thinkingBudget")) is not None:
        return f"{budget} tokens" if budget else "none"
    return {"enabled": "on", "adaptive": "on", "disabled": "none"}.get(found.get("type", ""))


def _first(table: dict[str, Any], *names: str) -> Any:
    return next((table[name] for name in names if name in table), None)
