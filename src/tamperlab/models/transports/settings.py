"""The settings in a request's body as it goes out, after the library's changes and the user's additions."""

import json
from collections.abc import Mapping
from typing import Any


def merged(body: dict[str, Any], extra: Mapping[str, Any] | None) -> dict[str, Any]:
    """Tables are merged, so that one field can be set beside ours."""
    for name, value in (extra or {}).items():
        both = isinstance(value, Mapping) and isinstance(body.get(name), dict)
        body = body | {name: merged(body[name], value) if both else value}
    return body


def effort_in(body: dict[str, Any] | bytes | str) -> str | None:
    sent = body if isinstance(body, dict) else json.loads(body)
    tables = [sent, *map(sent.get, ("thinking", "output_config", "reasoning", "chat_template_kwargs"))]
    tables.append((sent.get("generationConfig") or {}).get("thinkingConfig"))
    found = {name: value for table in tables if isinstance(table, dict) for name, value in table.items()}
    switches = (found.get(name) for name in ("enable_thinking", "thinking", "think", "enabled"))
    if found.get("type") == "disabled" or any(switch is False for switch in switches):
        return "none"
    if level := _first(found, "reasoning_effort", "effort", "thinking_level", "thinkingLevel"):
        return str(level).lower()
    if (budget := _first(found, "budget_tokens", "thinking_budget", "thinkingBudget")) is not None:
        return f"{budget} tokens" if budget else "none"
    return "on" if found.get("type") in ("enabled", "adaptive") or found.get("enable_thinking") else None


def temperature_in(body: dict[str, Any]) -> float | None:
    value = (body.get("generationConfig") or body).get("temperature")
    return value if isinstance(value, int | float) else None


def _first(table: dict[str, Any], *names: str) -> Any:
    return next((table[name] for name in names if name in table), None)
