"""What is asked of a model, what comes back, and the key that ties the two together."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict

from tamperlab.errors import TamperlabError
from tamperlab.seeding import digest

KEY_VERSION = 1


@dataclass(frozen=True, slots=True)
class Message:
    """Neighbouring messages of one role are sent as one turn. `cache` ends a prefix that others share."""

    role: Literal["system", "user", "assistant"]
    text: str
    cache: bool = False


@dataclass(frozen=True, slots=True)
class Request:
    """One call. The client fills settings left as None from the flags and `tamperlab.toml`."""

    model: str
    messages: tuple[Message, ...]
    purpose: str
    """Requests with different purposes never share a reply, so filtering is independent of scoring."""
    sample: int = 0
    effort: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    schema: dict[str, Any] | None = None
    choices: tuple[str, ...] | None = None
    """Forced choice: the reply is the likeliest of these whole answers."""
    label: str = ""
    """Names the unit of work in messages. It is never sent, and is no part of the key."""

    def key(self, weights: str) -> str:
        """The ledger's key. `weights` says which weights answer: a fingerprint, endpoint or revision."""
        return digest(
            KEY_VERSION,
            {
                "model": self.model,
                "weights": weights,
                "messages": [[message.role, _hash(message.text)] for message in self.messages],
                "purpose": self.purpose,
                "sample": self.sample,
                "effort": self.effort,
                "temperature": None if self.temperature is None else float(self.temperature),
                "max_tokens": self.max_tokens,
                "schema": self.schema,
                "choices": self.choices,
            },
        )


# Judge after judge gets the same prompt, and gate after gate the same paper.
@lru_cache(maxsize=64)
def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class Usage(BaseModel):
    """None means unknown, which is not zero. Output tokens include reasoning; input includes cached."""

    model_config = ConfigDict(extra="allow")

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None
    """US dollars."""


class Reply(BaseModel):
    model_config = ConfigDict(extra="allow")

    status: Literal["complete", "declined", "truncated"]
    text: str
    reasoning: str | None = None
    detail: str | None = None
    """Why the model declined, where the provider says."""
    usage: Usage = Usage()
    served_by: str | None = None
    host: str | None = None
    """Whose machines answered, where a router chose among several."""
    effort: str | None = None
    """The effort that was in force."""
    temperature: float | None = None
    """The temperature that was in force. None where none was given, or the model takes none."""
    prompt_cut: str | None = None
    """Set where the server read only part of the prompt: both sizes, and the cure."""


Cause = Literal["waiting", "failed", "stopped", "budget", "dry_run"]


class Pending(Exception):
    """The reply is not to be had yet. The unit of work is suspended, and running again resumes it.

    The cause is `waiting` for a batch or reply files, `failed` for this call alone, `stopped` for the whole
    model, `budget` for `--max-cost`, or `dry_run`.
    """

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail

    def __str__(self) -> str:
        return self.detail or self.cause


class TooLong(TamperlabError):
    """The request does not fit the model. The message gives both sizes; nothing is ever cut."""


class Asker(Protocol):
    """All that a workflow knows of the models."""

    async def ask(self, request: Request) -> Reply:
        """The reply, from the ledger or the model. Raises `Pending` or `TooLong`."""
