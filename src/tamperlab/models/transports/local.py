"""`local:`: a Hugging Face model in this process."""

import asyncio
import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from tamperlab.errors import InputError
from tamperlab.models.request import Reply, Request
from tamperlab.models.transports.base import Failure, Transport
from tamperlab.seeding import digest

if TYPE_CHECKING:
    from tamperlab.models.transports.local_model import LocalModel

MAX_TOKENS = 1024
_DEFINING_FILES = (".safetensors", ".bin", ".json", ".jinja", ".model", ".txt")


class Checkpoint(NamedTuple):
    location: str
    commit: str | None
    fingerprint: str


class LocalTransport(Transport):
    free = True

    def check(self) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(
                f'{self.spec.model} needs the extra `local`: pip install ".[local]" in the clone.'
            )

    def weights(self) -> str:
        return super().weights() if self.spec.revision else self._checkpoint.fingerprint

    def prepare(self, request: Request) -> Request:
        if request.effort:
            raise InputError(f"{request.model} takes no --effort. Serve it, and use openai-chat: to set one.")
        if request.choices:
            return replace(request, temperature=None, max_tokens=None)
        return replace(
            request, temperature=request.temperature or 0, max_tokens=request.max_tokens or MAX_TOKENS
        )

    async def send(self, request: Request) -> Reply:
        return await asyncio.wrap_future(_DESK.submit(self._checkpoint, request))

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        folder = Path(self.spec.name).expanduser()
        if not folder.is_dir():
            commit = _hub_commit(self.spec.name)
            return Checkpoint(self.spec.name, commit, f"commit:{commit}")
        if not (folder / "config.json").is_file():
            raise InputError(f"{folder} has no config.json. Name the folder that save_pretrained wrote.")
        # Hashing is slow for a large model, and --revision stands in for it.
        return Checkpoint(str(folder.resolve()), None, self.spec.revision or f"files:{_hash_files(folder)}")


def _hub_commit(name: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json")).parent.name
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(
            f"local:{name} is no folder here, and the model hub did not give it: {cause}"
        ) from None


def _hash_files(folder: Path) -> str:
    hashes = {}
    for path in folder.iterdir():
        if path.suffix in _DEFINING_FILES and path.is_file():
            with path.open("rb") as file:
                hashes[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digest(hashes)


class _Desk:
    """One thread and one resident model, so that a sweep needs the memory of one checkpoint."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="local-model")
        self._lock = Lock()
        self._waiting: dict[Checkpoint, list[tuple[Request, Future[Reply]]]] = {}
        self._resident: dict[Checkpoint, LocalModel] = {}

    def submit(self, checkpoint: Checkpoint, request: Request) -> Future[Reply]:
        future: Future[Reply] = Future()
        with self._lock:
            self._waiting.setdefault(checkpoint, []).append((request, future))
        self._thread.submit(self._serve)
        return future

    def _serve(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            checkpoint = next((c for c in self._resident if c in self._waiting), next(iter(self._waiting)))
        try:
            model = self._load(checkpoint)
        except Exception as error:
            with self._lock:
                jobs = self._waiting.pop(checkpoint)
            _fail(jobs, Failure("model", f"it cannot be loaded: {error}"))
            return
        with self._lock:
            jobs = self._waiting.pop(checkpoint)
        try:
            model.answer(jobs)
        except Exception as error:
            _fail(jobs, Failure("call", f"{error} (if memory ran out, lower --concurrency)"))

    def _load(self, checkpoint: Checkpoint) -> "LocalModel":
        from tamperlab.models.transports.local_model import LocalModel

        if checkpoint not in self._resident:
            self._resident.clear()
            self._resident[checkpoint] = LocalModel(checkpoint.location, checkpoint.commit)
        return self._resident[checkpoint]


def _fail(jobs: list[tuple[Request, Future[Reply]]], failure: Failure) -> None:
    for _, future in jobs:
        if not future.done():
            future.set_exception(failure)


_DESK = _Desk()
