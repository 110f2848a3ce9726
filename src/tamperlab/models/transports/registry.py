"""From a model's name to its transport. Each is imported only when it is named."""

from collections.abc import Callable
from pkgutil import resolve_name

from tamperlab.errors import InputError
from tamperlab.models.transports.base import ModelSpec, Transport
from tamperlab.models.transports.providers import PROVIDERS

_HOSTED = "tamperlab.models.transports.hosted:HostedTransport"
_COMPATIBLE = "tamperlab.models.transports.compatible:CompatibleTransport"

TRANSPORTS: dict[str, str | Callable[[ModelSpec], Transport]] = {
    "local": "tamperlab.models.transports.local:LocalTransport",
    "files": "tamperlab.models.transports.files:FilesTransport",
    **dict.fromkeys(PROVIDERS, _HOSTED),
    "vertex": "tamperlab.models.transports.vertex:VertexTransport",
}


def open_transport(spec: ModelSpec) -> Transport:
    if not spec.name.strip() or spec.provider not in TRANSPORTS:
        raise InputError(
            f"{spec.model!r} is not a model name. Write PROVIDER:NAME, where PROVIDER is one of "
            f"{', '.join(sorted(TRANSPORTS))}, or an endpoint in tamperlab.toml."
        )
    entry = TRANSPORTS[spec.provider]
    if entry == _HOSTED and spec.row and spec.row.protocol == "openai-chat":
        entry = _COMPATIBLE
    build: Callable[[ModelSpec], Transport] = resolve_name(entry) if isinstance(entry, str) else entry
    return build(spec)
