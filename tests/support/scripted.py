"""A model that a test scripts, behind the real client and ledger."""

import inspect
from contextlib import contextmanager
from itertools import count

from tamperlab.models.request import Reply, Usage
from tamperlab.models.transports.base import Transport
from tamperlab.models.transports.registry import TRANSPORTS

_SCRIPTS = {}


class ScriptedTransport(Transport):
    async def send(self, request):
        answer = _SCRIPTS[self.spec.name](request)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, Reply):
            return answer
        usage = Usage(input_tokens=100, output_tokens=10)
        return Reply(status="complete", text=answer, usage=usage, effort=request.effort)


@contextmanager
def scripted(script, name=None):
    """Yield the name of a model whose replies come from `script(request)`, which may be async.

    It returns a text or a `Reply`, or raises `Failure("call", …)`, `Pending` or `TooLong`. Blocks that follow
    one another get the same name, and so share replies in the ledger, unless `name` tells them apart.
    """
    name = name or next(free for n in count(1) if (free := f"model-{n}") not in _SCRIPTS)
    _SCRIPTS[name] = script
    TRANSPORTS["scripted"] = ScriptedTransport
    try:
        yield f"scripted:{name}"
    finally:
        del _SCRIPTS[name]
        if not _SCRIPTS:
            del TRANSPORTS["scripted"]
