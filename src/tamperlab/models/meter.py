"""Adding up what replies used."""

from collections.abc import Iterable

from tamperlab.models.request import Asker, Reply, Request, Usage


def known_sum(amounts: Iterable[float | None]) -> float | None:
    """None if any part is unknown. Sorted, so that the order in which replies arrived cannot move a digit."""
    parts = list(amounts)
    known = [part for part in parts if part is not None]
    return sum(sorted(known)) if len(known) == len(parts) else None


class Meter:
    """Passes requests on, and keeps the replies: those of `model` alone, if one is named."""

    def __init__(self, client: Asker, model: str | None = None) -> None:
        self._client, self._model = client, model
        self.replies: list[Reply] = []

    async def ask(self, request: Request) -> Reply:
        reply = await self._client.ask(request)
        if self._model in (None, request.model):
            self.replies.append(reply)
        return reply

    def usage(self) -> Usage:
        used = [reply.usage for reply in self.replies]
        return Usage.model_validate(
            {name: known_sum(getattr(one, name) for one in used) for name in Usage.model_fields}
        )
