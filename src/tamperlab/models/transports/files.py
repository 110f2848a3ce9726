"""`files:NAME`: requests go out, and replies come in, as OpenAI Batch files."""

import json
import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tamperlab.errors import InputError
from tamperlab.models.caller import Caller, Shared
from tamperlab.models.ledger import Order
from tamperlab.models.limits import Lane
from tamperlab.models.request import Pending, Reply, Request, TooLong
from tamperlab.models.spool import Spool
from tamperlab.models.transports.base import Failure, Transport
from tamperlab.models.transports.chat_format import chat_body, read_completion
from tamperlab.models.transports.failures import read_error
from tamperlab.seeding import digest

log = logging.getLogger(__name__)


class FilesTransport(Transport):
    def prepare(self, request: Request) -> Request:
        if request.choices:
            raise InputError(f"--forced-choice needs a local: model, and {request.model} is not one.")
        return request


class FilesCaller(Caller):
    live = False

    def __init__(self, transport: Transport, lanes: list[Lane], shared: Shared) -> None:
        super().__init__(transport, lanes, shared)
        self.folder = shared.folder / "files" / _folder_name(self.spec.name)
        self._requests = Spool()
        self._manifest = Spool()
        self._unread: dict[str, list[tuple[Path, int]]] = {}
        self._errors: list[str] = []

    async def collect(self) -> None:
        for path in sorted(self.folder.glob("replies*.jsonl")):
            self._index(path)

    def _index(self, path: Path) -> None:
        broken, end = [], 0
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                start, end = end, end + len(line)
                try:
                    key = str(json.loads(line)["custom_id"])
                except (ValueError, KeyError, TypeError, RecursionError):
                    broken += [number] if line.strip() else []
                    continue
                if not self.ledger.has(key):
                    self._unread.setdefault(key, []).append((path, start))
        if broken:
            log.warning(
                "%s, line %d: not a whole UTF-8 JSON record with a custom_id (%d such in the file). "
                "Whole records are kept, and the rest are asked for again.",
                *(path, broken[0], len(broken)),
            )

    def arrived(self, key: str, request: Request) -> Reply | None:
        if not self._unread:
            return None
        for _, lower in list(self.recall.lower(request)):
            with suppress(TooLong):
                self._take(lower, request)
        return self._take(key, request) or self.recall.find(request)

    def _take(self, key: str, request: Request) -> Reply | None:
        order = Order(key, self.spec.model, request.purpose)
        reply: Reply | None = None
        error: Failure | TooLong | None = None
        for path, start in self._unread.pop(key, ()):
            with path.open("rb") as file:
                file.seek(start)
                record = json.loads(file.readline())
            try:
                answer = _read(record, request)
                reply = reply or self.account.keep(order, answer)
            except (Failure, TooLong) as problem:
                error = problem
                if isinstance(problem, Failure) and problem.usage is not None:
                    # The file stays where it is, and every run reads it.
                    self.account.charge(order, problem.usage, receipt=digest(record))
        if error and not reply:
            if isinstance(error, TooLong):
                raise error
            self._errors.append(str(error))
        return reply

    async def obtain(self, key: str, request: Request, stale: Reply | None = None) -> Reply:
        body = chat_body(request, self.spec.name)
        self._requests[key] = _line(custom_id=key, method="POST", url="/v1/chat/completions", body=body)
        self._manifest[key] = _line(
            custom_id=key, purpose=request.purpose, sample=request.sample, label=request.label
        )
        raise Pending("waiting", "waiting for a reply file")

    async def dispatch(self) -> None:
        waiting = len(self._requests)
        for name, spool in (("manifest", self._manifest), ("requests", self._requests)):
            path = self.folder / f"{name}.jsonl"
            if waiting:
                _replace(path, (spool[key] for key in spool))
            else:
                path.unlink(missing_ok=True)
        if not waiting:
            return
        model, notes = self.spec.model, self.spending.notes
        if self._errors:
            notes.append(f"{model}: errors in place of {len(self._errors):,} replies: {self._errors[0]}.")
        if self._unread:
            notes.append(f"{model}: {len(self._unread):,} replies match no request; did a setting change?")
        notes.append(
            f"{model}: {waiting:,} waiting in {self.folder / 'requests.jsonl'}. Put the replies beside it as "
            "replies*.jsonl and run the command again."
        )

    async def close(self) -> None:
        self._requests.close()
        self._manifest.close()


def _read(record: dict[str, Any], request: Request) -> Reply:
    response = record.get("response")
    if not isinstance(response, dict):
        return read_error(None, record.get("error") or "the record has no response", request)
    status = response.get("status_code")
    if record.get("error") or status not in (None, 200, "200"):
        cause = record.get("error") or response.get("body")
        return read_error(status if isinstance(status, int) else None, cause, request)
    return read_completion(response.get("body"), request)


def _folder_name(name: str) -> str:
    """A name such as `org/model` is not a path, and must not share a folder with `org-model`."""
    safe = re.sub(r"[^\w.-]|^\.", "-", name, flags=re.ASCII)[:100]
    return safe if safe == name else f"{safe}-{digest(name)[:6]}"


def _line(**record: object) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _replace(path: Path, lines: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    with draft.open("wb") as file:
        file.writelines(lines)
    draft.replace(path)
