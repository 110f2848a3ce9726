"""Gemini and Claude on Google Cloud: the same protocols, at other addresses and with other credentials."""

import asyncio
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from tamperlab.errors import InputError
from tamperlab.models.request import Request
from tamperlab.models.transports.base import Failure, ModelSpec
from tamperlab.models.transports.hosted import HostedTransport
from tamperlab.models.transports.remote import Call

_FILE = "GOOGLE_APPLICATION_CREDENTIALS"


class VertexTransport(HostedTransport):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._account: Any = None
        self._renewing = asyncio.Lock()

    def api_key(self) -> str | None:
        # Only a file that the user names is read: the library's own search asks the network.
        if os.environ.get(_FILE) and not self.spec.api_key_env:
            return None
        try:
            return super().api_key()
        except InputError as error:
            raise InputError(f"{error} A credentials file in {_FILE} serves too.") from None

    def check(self) -> None:
        by_account = self.api_key() is None
        if by_account and not Path(os.environ[_FILE]).is_file():
            raise InputError(f"{_FILE} names {os.environ[_FILE]}, which is not a file.")
        if (by_account or self.provider.protocol == "anthropic") and "/projects/" not in self.url:
            raise InputError(f"{self.spec.model} needs a project. Set GOOGLE_CLOUD_PROJECT.")

    async def credentials(self) -> dict[str, str]:
        if self.api_key():
            return await super().credentials()
        async with self._renewing:
            if not (self._account and self._account.valid):
                await asyncio.to_thread(self._renew)
        headers: dict[str, str] = {}
        self._account.apply(headers)
        return headers

    def _renew(self) -> None:
        import google.auth
        from google.auth import exceptions
        from google.auth.transport.requests import Request as Messenger

        library: Any = google.auth
        try:
            if self._account is None:
                self._account, _ = library.default(["https://www.googleapis.com/auth/cloud-platform"])
            self._account.refresh(Messenger())
        except exceptions.TransportError as error:
            raise Failure("unreachable", f"cannot reach Google to sign in: {error}") from None
        except exceptions.GoogleAuthError as error:
            raise Failure("model", f"the file in {_FILE} does not sign in: {error}") from None

    async def call_for(self, request: Request, stream: bool) -> Call:
        call = await super().call_for(request, stream)
        if self.provider.protocol == "google":
            return call
        body = {name: value for name, value in call.body.items() if name != "model"}
        headers = dict(call.headers)
        body["anthropic_version"] = headers.pop("anthropic-version")
        address = f"{self._model_address('anthropic')}:{'streamRawPredict' if stream else 'rawPredict'}"
        return Call(address, body, headers)

    def gemini_address(self) -> str:
        return self._model_address("google")

    def _model_address(self, publisher: str) -> str:
        root = self.url if urlsplit(self.url).path else f"{self.url}/v1"
        return f"{root}/publishers/{publisher}/models/{quote(self.spec.name, '@')}"
