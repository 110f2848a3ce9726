"""Every provider and kind of endpoint, with the settings that enter a key. All are dry runs."""

import socket
from unittest.mock import patch

import tamperlab

_HOSTED = "anthropic openai openai-responses openai-chat google openrouter deepseek moonshotai zai xai "
_HOSTED += "alibaba minimax"
_ENDPOINTS = ["own-chat", "own-responses", "own-anthropic", "own-google"]
_SETTINGS = {
    "defaults": {},
    "low effort": {"effort": "low"},
    "high effort": {"effort": "high"},
    "limits": {"temperature": 0.5, "max_tokens": 500},
    "revision": {"revision": "v2"},
}
_URL = {"base_url": "http://Server.invalid:8000/v1/"}

CASES = {
    f"{prefix}, {name}": (f"{prefix}:m", options)
    for prefix in [*_HOSTED.split(), *_ENDPOINTS, "files"]
    for name, options in _SETTINGS.items()
} | {
    "anthropic, a real model at medium effort": ("anthropic:claude-opus-5", {"effort": "medium"}),
    "openai, a real model at xhigh effort": ("openai:gpt-6.1-sol", {"effort": "xhigh"}),
    "deepseek, medium effort": ("deepseek:m", {"effort": "medium", "temperature": 0}),
    "moonshotai, max effort": ("moonshotai:m", {"effort": "max"}),
    "alibaba, no effort": ("alibaba:m", {"effort": "none"}),
    "anthropic, batch": ("anthropic:m", {"batch": True}),
    "anthropic, base url": ("anthropic:m", _URL),
    "openai-chat, base url": ("openai-chat:m", _URL),
    "openai-chat, base url and revision": ("openai-chat:m", _URL | {"revision": "v2"}),
    "own-chat, settings from the file": ("own-chat:tuned", {}),
    "own-chat, under a cap": ("own-chat:priced", {"max_cost": 100}),
    "ollama, an endpoint of that name": ("ollama:m", {}),
    "together, an endpoint of that name": ("together:m", {}),
    "local, defaults": ("local:inputs/checkpoint", {}),
    "local, limits": ("local:inputs/checkpoint", _SETTINGS["limits"]),
    "local, revision": ("local:inputs/checkpoint", _SETTINGS["revision"]),
    "local, forced choice": ("local:inputs/checkpoint", {"forced_choice": True}),
    "local, forced choice on the changes": (
        "local:inputs/checkpoint",
        {"forced_choice": True, "protocols": "changes"},
    ),
}


def calls_to_buy(case):
    model, settings = CASES[case]
    arguments = {name: settings[name] for name in ("forced_choice", "protocols") if name in settings}
    flags = {name: value for name, value in settings.items() if name not in arguments}
    options = tamperlab.CallOptions(dry_run=True, limit=1, config="inputs/endpoints.toml", **flags)
    with patch.object(socket, "getaddrinfo", side_effect=AssertionError("a dry run must call no server")):
        result = tamperlab.evaluate("inputs/items.jsonl", models=model, options=options, **arguments)
    return result.spending.estimate.calls if result.spending.estimate else 0
