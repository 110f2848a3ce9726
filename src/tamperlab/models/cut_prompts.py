"""Prompts that a server cut without saying so: telling from its token count, and asking again once cured."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from tamperlab.models.prices import likely_tokens
from tamperlab.models.request import Pending, Reply, Request

SMALLEST_WINDOW = 128
"""A count below this is a placeholder."""
MOST_TRIALS = 3

_DENSE = "\u3040-\u9fff\uac00-\ud7af"
# Tokenisers split at least this finely, so a prompt has more tokens than it has pieces.
_PIECE = re.compile(rf"[^\w\s]?(?:[{_DENSE}]{{1,2}}|[^\W\d_{_DENSE}]+)|\d+|[^\w\s]+")


def cut_to(request: Request, reply: Reply) -> int | None:
    """The tokens that the server read, if they are too few for the prompt under any tokeniser."""
    read, cached = reply.usage.input_tokens or 0, reply.usage.cached_tokens or 0
    # Ollama keeps a whole window, or half of one and a few tokens more.
    like_a_window = read >= 512 and any(abs(read - 2**power) <= 4 for power in range(9, 21))
    if cached > read or not like_a_window:
        # Some servers leave cached tokens out of the count.
        read += cached
    share = 0.95 if like_a_window else 0.7
    if not SMALLEST_WINDOW <= read < share * likely_tokens(request):
        return None
    if like_a_window and read < 0.4 * likely_tokens(request):
        # Long words make few pieces, but a count this low does not land on a window by chance.
        return read
    pieces = sum(len(_PIECE.findall(message.text)) for message in request.messages)
    return (reply.usage.input_tokens or read) if read < share * pieces else None


def marked(request: Request, reply: Reply, live: bool) -> Reply:
    if reply.prompt_cut or not (read := cut_to(request, reply)):
        return reply
    text = (
        f"{request.model} read only {read:,} tokens of a prompt of about {likely_tokens(request):,}. Raise "
        "the server's context window (for Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx), and run the command "
        f"again{'' if live else ' with a new --revision'}."
    )
    return reply.model_copy(update={"prompt_cut": text})


def reads_more(request: Request, new: Reply, old: Reply) -> bool:
    read = cut_to(request, new)
    return read is None or not _within(read, cut_to(request, old) or 0)


def _within(tokens: int, other: int) -> bool:
    return tokens <= other * 1.05


class SecondChance:
    """The cure is on the server, where only a call can see it. One trial decides for prompts cut alike."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._cured = False
        self._unchanged: list[int] = []

    async def offer(self, request: Request, old: Reply, ask: Callable[[], Awaitable[Reply]]) -> Reply:
        read = cut_to(request, old) or 0
        async with self._turn:
            if not self._cured:
                if len(self._unchanged) >= MOST_TRIALS or any(_within(at, read) for at in self._unchanged):
                    return old
                try:
                    new = await ask()
                except Pending:
                    new = old
                self._cured = reads_more(request, new, old)
                self._unchanged.append(read)
                return new
        return await ask()
