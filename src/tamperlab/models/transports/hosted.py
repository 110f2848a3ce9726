"""Providers that pydantic-ai knows. It is imported at the first call: a finished run never needs it."""

from functools import cached_property
from typing import TYPE_CHECKING

from tamperlab.models.request import Reply, Request
from tamperlab.models.transports.remote import RemoteTransport

if TYPE_CHECKING:
    from tamperlab.models.transports.sdk import Sdk


class HostedTransport(RemoteTransport):
    @cached_property
    def sdk(self) -> "Sdk":
        from tamperlab.models.transports.sdk import Sdk

        return Sdk(self)

    async def send(self, request: Request) -> Reply:
        return await self.sdk.send(request)

    async def close(self) -> None:
        if sdk := vars(self).pop("sdk", None):
            await sdk.http.aclose()
