"""Anthropic's, Gemini's and OpenAI's Responses protocols, whose requests pydantic-ai writes.

It is imported at the first call: a finished run never needs it.
"""

import gc
import json
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import quote

from tamperlab.models.request import Request
from tamperlab.models.transports.remote import Call, RemoteTransport

if TYPE_CHECKING:
    from tamperlab.models.transports.sdk import Sdk


class HostedTransport(RemoteTransport):
    @cached_property
    def sdk(self) -> "Sdk":
        # No call goes out until the SDK is loaded, and the collector would take a quarter of that time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            from tamperlab.models.transports.sdk import Sdk

            return Sdk(self)
        finally:
            if collecting:
                gc.enable()

    async def call_for(self, request: Request, stream: bool) -> Call:
        encoded = await self.sdk.fill_in(request)
        body, headers = json.loads(encoded.body), self.sdk.headers
        if self.provider.protocol == "google":
            verb = "streamGenerateContent?alt=sse" if stream else "generateContent"
            return Call(f"{self.gemini_address()}:{verb}", body, headers)
        body |= {"model": self.spec.name} | ({"stream": True} if stream else {})
        if self.provider.protocol == "openai-responses":
            return Call(f"{self.url}/responses", body, headers)
        if betas := json.loads(encoded.group).get("betas"):
            headers = headers | {"anthropic-beta": ",".join(betas)}
        return Call(f"{self.sdk.url}/v1/messages", body, headers)

    def gemini_address(self) -> str:
        name = self.spec.name
        return f"{self.sdk.url}/v1beta/{quote(name if '/' in name else f'models/{name}')}"

    async def close(self) -> None:
        await super().close()
        if sdk := vars(self).pop("sdk", None):
            await sdk.http.aclose()
