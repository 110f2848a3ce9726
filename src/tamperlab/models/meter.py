"""Adding up what replies used."""

from collections.abc import Iterable

from pydantic import BaseModel

from tamperlab.models.request import Asker, Reply, Request, Usage


def known_sum(amounts: Iterable[float | None]) -> float | None:
    """None if any part is unknown. Sorted, so that the order in which replies arrived cannot move a digit."""
    parts = list(amounts)
    known = [part for part in parts if part is not None]
    return sum(sorted(known)) if len(known) == len(parts) else None


class Used(BaseModel):
    """The replies behind a result, whenever they were bought. A total with an unknown part is None."""

    calls: int = 0
    characters_sent: int = 0
    characters_received: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost: float | None = 0.0

    @classmethod
    def total(cls, parts: Iterable["Used"]) -> "Used":
        listed = list(parts)
        return cls.model_validate(
            {name: known_sum(getattr(part, name) for part in listed) for name in cls.model_fields}
        )


class Meter:
    """Passes requests on, and keeps the replies: those of `model` alone, if one is named."""

    def __init__(self, client: Asker, model: str | None = None) -> None:
        self._client, self._model = client, model
        self._requests: list[Request] = []
        self.replies: list[Reply] = []

    async def ask(self, request: Request) -> Reply:
        reply = await self._client.ask(request)
        if self._model in (None, request.model):
            self._requests.append(request)
            self.replies.append(reply)
        return reply

    def usage(self) -> Usage:
        used = [reply.usage for reply in self.replies]
        return Usage.model_validate(
            {name: known_sum(getattr(one, name) for one in used) for name in Usage.model_fields}
        )

    def by_request(self) -> dict[str, Used]:
        """A request that was asked twice is here once, as it was paid for once."""
        return {
            request.key(""): Used(
                calls=1,
                characters_sent=sum(len(message.text) for message in request.messages),
                characters_received=len(reply.text),
                **reply.usage.model_dump(include={"input_tokens", "output_tokens", "cost"}),
            )
            for request, reply in zip(self._requests, self.replies, strict=True)
        }
