"""The batch APIs of Anthropic, OpenAI and Google. A batch is known by the provider's id alone."""

import json
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from pydantic_ai.exceptions import ModelAPIError
from pydantic_ai.models.batch import Batch, BatchResult, EncodedBatchRequest

from tamperlab.models.request import Message, Reply, Request
from tamperlab.models.transports.base import Failure
from tamperlab.models.transports.failures import message_of
from tamperlab.models.transports.sdk import Sdk
from tamperlab.models.transports.settings import effort_in

CLOCK_SLACK = 600
LONGEST_UPLOAD = 3600


class BatchApi:
    def __init__(self, sdk: Sdk) -> None:
        self._sdk = sdk
        self._model = sdk.model
        self._client: Any = getattr(sdk.model, "client")  # noqa: B009  Each provider's class declares its own.
        self._blank = sdk.translate(Request(sdk.spec.model, (Message("user", "-"),), "", max_tokens=1))

    async def encode(self, key: str, request: Request) -> tuple[EncodedBatchRequest, str | None]:
        """The request for a batch, and the effort that it carries."""
        encoded = await self._sdk.encode(request, key, batch=True)
        return encoded, effort_in(encoded.body) if request.effort else None

    async def create(self, requests: Sequence[tuple[str, str]], group: str) -> str:
        """Submit (key, body) pairs. After a `passing` failure the batch may exist all the same."""
        encoded = [EncodedBatchRequest(custom_id=key, group=group, body=body) for key, body in requests]
        with self._failing():
            return (await self._model.batch_create(encoded)).id

    async def results(self, handle: str) -> list[BatchResult] | None:
        """None while the batch runs. A request that was never run may have no result."""
        with self._failing():
            batch = await self._model.batch_status(
                Batch(
                    id=handle,
                    model_name=self._model.model_name,
                    provider_name=self._model.system,
                    group=(await self._model.batch_encode(self._blank)).group,
                    status="in_progress",
                    created_at=datetime.now(UTC),
                    request_count=0,
                )
            )
            if batch.status != "ended":
                return None
            if self._model.system == "openai":
                return await self._openai_results(batch.provider_details or {})
            try:
                return await self._model.batch_results(batch)
            except ModelAPIError as error:
                # Gemini's way to say that the whole job ended with nothing. The class is not public.
                if type(error).__name__ == "BatchJobError":
                    raise Failure("call", self._cause(error.body)) from None
                raise

    async def _openai_results(self, details: dict[str, Any]) -> list[BatchResult]:
        # The library's reader takes U+2028 in a reply for the end of a line, and loses the whole batch.
        if details["status"] == "failed":
            raise Failure("call", self._cause(next(iter(details.get("errors") or ()), None)))
        results = []
        for file in filter(None, (details.get("output_file_id"), details.get("error_file_id"))):
            for line in (await self._client.files.content(file)).content.splitlines():
                # A broken line costs its own request, which is then one without a result.
                with suppress(ValueError, KeyError, TypeError):
                    results.append(_openai_result(json.loads(line)))
        return results

    def read(self, result: BatchResult, effort: str | None) -> Reply:
        """Raises `Failure` or `TooLong`, as a live call would. A failure's usage has the batch's price."""
        return self._sdk.read_result(result, effort)

    def _cause(self, body: object) -> str:
        return self._sdk.transport.without_key(message_of(body))

    async def created_near(self, moment: float, size: int) -> list[str]:
        """The account's batches that could be one of `size` requests whose submission began then."""
        found = []
        with self._failing():
            async for handle, created, count in self._newest_first():
                if created < moment - CLOCK_SLACK:
                    break
                if created < moment + LONGEST_UPLOAD and count in (0, size):
                    found.append(handle)
        return found

    async def _newest_first(self) -> AsyncIterator[tuple[str, float, int]]:
        """Each batch's id, time, and number of requests (0 if not known)."""
        if self._model.system == "anthropic":
            async for batch in self._client.messages.batches.list(limit=100):
                yield batch.id, batch.created_at.timestamp(), sum(batch.request_counts.to_dict().values())
        elif self._model.system == "openai":
            async for batch in self._client.batches.list(limit=100):
                yield batch.id, batch.created_at, batch.request_counts.total if batch.request_counts else 0
        else:
            # Gemini promises no order.
            jobs = [job async for job in await self._client.aio.batches.list(config={"page_size": 100})]
            for job in sorted(jobs, key=lambda job: job.create_time, reverse=True):
                yield job.name, job.create_time.timestamp(), 0

    @contextmanager
    def _failing(self) -> Iterator[None]:
        """Scope `call` says that the batch ran nothing, and `model` that the provider refused us."""
        try:
            yield
        except Failure:
            raise
        except Exception as error:
            status = getattr(error, "status_code", 500)
            detail = self._cause(getattr(error, "body", None) or error)
            raise Failure("model" if 400 <= status < 500 and status != 408 else "passing", detail) from None


def _openai_result(record: dict[str, Any]) -> BatchResult:
    key = record["custom_id"]
    response = record.get("response") or {"status_code": 500, "body": {"error": record["error"]}}
    if response["status_code"] == 200:
        return BatchResult(custom_id=key, status="succeeded", body=json.dumps(response["body"]))
    return BatchResult(custom_id=key, status="errored", body=json.dumps(response))
