"""What all models behind HTTP share: an address, a key, and a limit on the reply's length."""

import os
from dataclasses import replace

from tamperlab.errors import InputError
from tamperlab.models.request import Request
from tamperlab.models.transports.base import ModelSpec, Transport
from tamperlab.models.transports.providers import PROVIDERS

# Part of the ledger's key: changing these makes users buy their replies again.
MAX_TOKENS = 16_000
MAX_TOKENS_AT_HIGH_EFFORT = 32_000

TIMEOUT = 1800.0
CONNECT_TIMEOUT = 15.0


class RemoteTransport(Transport):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.provider = PROVIDERS[spec.provider]
        self.url = spec.base_url or self.provider.url
        self.own_server = spec.prefix not in PROVIDERS or (
            spec.prefix == "openai-chat" and self.url != self.provider.url
        )
        self.timeout = spec.timeout or TIMEOUT

    def api_key(self) -> str | None:
        """Read where the call is made, so it never crosses a cluster. Endpoints get no provider's key."""
        names = self.provider.key_variables if self.spec.prefix in PROVIDERS else ()
        names = (self.spec.api_key_env,) if self.spec.api_key_env else names
        for name in names:
            if key := os.environ.get(name, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise InputError(f"{name} holds characters that no API key has. Set it again.")
                return key
        if self.spec.api_key_env:
            raise InputError(f"{self.spec.model} needs an API key. Set the variable that api_key_env names.")
        if not self.own_server:
            other = ", or name your own server with --base-url" if self.spec.prefix == "openai-chat" else ""
            raise InputError(f"{self.spec.model} needs an API key. Set {names[0]}{other}.")
        return None

    def check(self) -> None:
        self.api_key()

    def weights(self) -> str:
        return super().weights() if self.spec.revision else f"endpoint:{self.url}"

    def prepare(self, request: Request) -> Request:
        if request.choices:
            raise InputError(f"--forced-choice needs a local: model, and {request.model} is not one.")
        # A self-hosted server knows its own limit, and refuses every call that asks for more.
        if request.max_tokens or (self.own_server and self.spec.provider == "openai-chat"):
            return request
        hard = request.effort in ("high", "xhigh", "max")
        return replace(request, max_tokens=MAX_TOKENS_AT_HIGH_EFFORT if hard else MAX_TOKENS)

    def without_key(self, text: str) -> str:
        """Servers quote a rejected key in their errors, which are printed and stored with a run."""
        key = self.api_key()
        return text.replace(key, "[API key]") if key and len(key) > 7 else text
