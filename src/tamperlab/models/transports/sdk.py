"""Our requests in pydantic-ai's terms. It knows what each model takes, and writes the body."""

import json
import re
from dataclasses import replace
from itertools import groupby
from pkgutil import resolve_name
from typing import Any, Literal, cast

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.batch import BatchRequest, BatchResult, EncodedBatchRequest
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings

from tamperlab.models.prices import BATCH_SHARE
from tamperlab.models.request import Message, Reply, Request
from tamperlab.models.transports.base import Failure
from tamperlab.models.transports.connection import CONNECT_TIMEOUT
from tamperlab.models.transports.failures import encodable, read_error
from tamperlab.models.transports.remote import RemoteTransport
from tamperlab.models.transports.replies import read_reply
from tamperlab.models.transports.settings import merged

_CLASSES = {
    "anthropic": "anthropic:AnthropicModel",
    "openai-responses": "openai:OpenAIResponsesModel",
    "google": "google:GoogleModel",
}
_CLOUD_SPELLING = re.compile(r"^.*anthropic\.|-v\d+(:\d+)?$|@.*")
_PLACE = re.compile(r"@@text-(\d+)@@")


class Sdk:
    def __init__(self, transport: RemoteTransport) -> None:
        self.transport = transport
        self.spec = spec = transport.spec
        protocol = transport.provider.protocol
        # Only batches go through it.
        self.http = httpx2.AsyncClient(timeout=httpx2.Timeout(transport.timeout, connect=CONNECT_TIMEOUT))
        self.url = transport.url
        self._forms: dict[str, EncodedBatchRequest] = {}
        if protocol != "openai-responses":
            self.url = self.url.removesuffix("/v1").removesuffix("/v1beta")
        provider_class: Any = infer_provider_class(protocol)
        key = transport.api_key() or "none"
        provider = provider_class(api_key=key, base_url=self.url, http_client=self.http)
        in_a_cloud = protocol == "anthropic" and spec.provider != "anthropic"
        name = _CLOUD_SPELLING.sub("", spec.name) if in_a_cloud else spec.name
        self.model: Model = resolve_name(f"pydantic_ai.models.{_CLASSES[protocol]}")(name, provider=provider)
        # The protocol's version, and what the SDK's own variables add for its maker.
        self.headers: dict[str, str] = {
            header.lower(): value
            for header, value in getattr(provider.client, "default_headers", {}).items()
            if isinstance(value, str)
            and header.lower() not in ("authorization", "x-api-key", "accept")
            and (header.lower() == "anthropic-version" or not (in_a_cloud or spec.own_endpoint))
        }

    async def fill_in(self, request: Request) -> EncodedBatchRequest:
        """What `encode` gives. The library is slow, so it writes one form for requests alike but in text."""
        texts = [message.text for message in request.messages]
        if not all(text.strip() and encodable(text) == text for text in texts):
            return await self.encode(request)
        places = tuple(replace(one, text=f"@@text-{at}@@") for at, one in enumerate(request.messages))
        blank = replace(request, messages=places, purpose="", sample=0, label="")
        if (shape := repr(blank)) not in self._forms:
            if len(self._forms) >= 256:
                self._forms.clear()
            self._forms[shape] = await self.encode(blank)
        form = self._forms[shape]
        return replace(form, body=_PLACE.sub(lambda place: json.dumps(texts[int(place[1])])[1:-1], form.body))

    async def encode(self, request: Request, custom_id: str = "", batch: bool = False) -> EncodedBatchRequest:
        """The body, which is the same for a live call and a batched one but for the cache's lifetime."""
        try:
            encoded = await self.model.batch_encode(self.translate(request, custom_id, batch))
        except (exceptions.UserError, ValueError) as error:
            scope: Literal["model", "call"] = "model" if isinstance(error, exceptions.UserError) else "call"
            raise Failure(scope, encodable(str(error)[:400])) from None
        if self.spec.extra_body:
            return replace(encoded, body=json.dumps(merged(json.loads(encoded.body), self.spec.extra_body)))
        return encoded

    def translate(self, request: Request, custom_id: str = "", batch: bool = False) -> BatchRequest:
        row = self.transport.provider
        # A batch's requests run in any order, and often more than five minutes apart.
        lifetime: Literal["5m", "1h"] = "1h" if batch else "5m"
        settings: dict[str, Any] = {"max_tokens": request.max_tokens, "temperature": request.temperature}
        if row.protocol == "openai-responses":
            # `thinking` would be dropped for a model newer than the library.
            settings |= {"openai_reasoning_effort": request.effort, "openai_store": False}
        elif request.effort:
            settings["thinking"] = request.effort != "none" and request.effort
        if row.cache_mark == "prompt_cache_breakpoint":
            settings["openai_prompt_cache_options"] = {"mode": "explicit"}
        cached = {message.role for message in request.messages if message.cache}
        if "system" in cached and row.cache_mark:
            settings |= {"anthropic_cache_instructions": lifetime, "openai_cache_instructions": True}
        parameters = ModelRequestParameters()
        native = self.model.profile.get("supports_json_schema_output", False)
        if request.schema and native and not (cached and row.schema_breaks_cache):
            form = OutputObjectDefinition(request.schema, name="reply")
            parameters = ModelRequestParameters(output_mode="native", output_object=form)
        mark = messages.CachePoint(ttl=lifetime) if row.cache_mark else None
        return BatchRequest(
            custom_id=custom_id,
            messages=[_turn(list(turn), mark) for _, turn in groupby(request.messages, lambda it: it.role)],
            model_settings=cast(ModelSettings, {name: it for name, it in settings.items() if it is not None}),
            model_request_parameters=parameters,
        )

    def read_result(self, result: BatchResult, effort: str | None) -> Reply:
        """One result of a batch. Raises `Failure` or `TooLong`, as a live call would."""
        protocol = self.transport.provider.protocol
        if result.status == "succeeded":
            body = json.loads(result.body or "{}")
            body = body.get("message") if protocol == "anthropic" else body
            reply = read_reply(protocol, body, None, self.spec, BATCH_SHARE)
            return reply.model_copy(update={"effort": effort})
        blank = self.translate(Request(self.spec.model, (Message("user", "-"),), "", max_tokens=1))
        try:
            # The library knows which HTTP status each provider's error in a batch stands for.
            self.model.batch_decode(result, blank)
        except exceptions.ModelAPIError as error:
            body = json.loads(self.transport.without_key(json.dumps(error.body or str(error), default=str)))
            return read_error(getattr(error, "status_code", None), body)
        except (LookupError, ValueError):
            pass
        raise Failure("passing", f"the batch's result is {result.status}, with no cause that can be read")


def _turn(turn: list[Message], mark: messages.CachePoint | None) -> messages.ModelMessage:
    text = "\n\n".join(message.text for message in turn)
    if turn[0].role == "assistant":
        return messages.ModelResponse([messages.TextPart(text)])
    if turn[0].role == "system":
        return messages.ModelRequest([messages.SystemPromptPart(text)])
    if mark is None or not any(message.cache for message in turn):
        return messages.ModelRequest([messages.UserPromptPart(text)])
    content: list[messages.UserContent] = []
    for message in turn:
        content.append(f"\n\n{message.text}" if content else message.text)
        content += [mark] * message.cache
    return messages.ModelRequest([messages.UserPromptPart(content)])
