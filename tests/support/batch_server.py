"""The batch APIs of Anthropic, OpenAI and Gemini, for the loopback server."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web


@dataclass
class Job:
    id: str
    protocol: str
    model: str
    requests: dict
    source: str = ""
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    ended: bool = False
    expired: set = field(default_factory=set)
    refusal: dict | None = None

    @property
    def tokens(self):
        return len(json.dumps(list(self.requests.values()))) // 4


class Batches:
    """Jobs stay pending until `end`. `before_create` and `after_create` may act, or return a `Raw`."""

    def __init__(self, server):
        self.server = server
        self.jobs = []
        self.files = {}
        self.queue = None
        """OpenAI accepts a batch that would put more tokens than this in the queue, and then fails it."""
        self.before_create = self.after_create = lambda: None

    @property
    def submitted(self):
        return [key for job in self.jobs for key in job.requests]

    def end(self, expire=0):
        for job in self.jobs:
            if not job.ended:
                job.ended, job.expired = True, set(list(job.requests)[:expire])

    def routes(self):
        return [
            web.post("/v1/messages/batches", self.create_anthropic),
            web.get("/v1/messages/batches", self.listing("anthropic")),
            web.get("/v1/messages/batches/{id}", self.status),
            web.post("/files", self.upload_openai),
            web.post("/batches", self.create_openai),
            web.get("/batches", self.listing("responses")),
            web.get("/batches/{id}", self.status),
            web.get("/files/{id}/content", self.download),
            web.post("/upload/v1beta/files", self.start_upload_google),
            web.post("/uploading", self.upload_google),
            web.post("/v1beta/models/{model}:batchGenerateContent", self.create_google),
            web.get("/v1beta/batches", self.listing("google")),
            web.get("/v1beta/batches/{id}", self.status),
            web.get("/v1beta/files/{id}:download", self.download),
        ]

    def store(self, content):
        name = f"file{len(self.files)}"
        self.files[name] = content
        return name

    def lines(self, name):
        return [json.loads(line) for line in self.files[name].splitlines()]

    async def upload_openai(self, request):
        name = self.store((await request.post())["file"].file.read())
        return web.json_response({"id": name, "object": "file", "purpose": "batch"})

    async def start_upload_google(self, request):
        return web.json_response({}, headers={"X-Goog-Upload-URL": f"{self.server.url}/uploading"})

    async def upload_google(self, request):
        file = {"name": f"files/{self.store(await request.read())}"}
        return web.json_response({"file": file}, headers={"X-Goog-Upload-Status": "final"})

    async def create_anthropic(self, request):
        requests = {line["custom_id"]: line["params"] for line in (await request.json())["requests"]}
        return self.create("anthropic", next(iter(requests.values()))["model"], requests)

    async def create_openai(self, request):
        source = (await request.json())["input_file_id"]
        requests = {line["custom_id"]: line["body"] for line in self.lines(source)}
        return self.create("responses", next(iter(requests.values()))["model"], requests, source)

    async def create_google(self, request):
        source = (await request.json())["batch"]["inputConfig"]["fileName"].removeprefix("files/")
        requests = {line["key"]: line["request"] for line in self.lines(source)}
        return self.create("google", request.match_info["model"], requests, source)

    def create(self, *details):
        if not (raw := self.before_create()):
            self.jobs.append(Job(f"job{len(self.jobs)}", *details))
            if self.queue and sum(job.tokens for job in self.jobs if not job.ended) > self.queue:
                message = f"Enqueued token limit reached. Limit: {self.queue:,} enqueued tokens."
                self.jobs[-1].refusal = {"code": "token_limit_exceeded", "message": message}
                self.jobs[-1].ended = True
            raw = self.after_create()
        if raw:
            return web.json_response(raw.body, status=raw.status)
        return web.json_response(self.describe(self.jobs[-1]))

    def job(self, name):
        for job in self.jobs:
            if job.id == name:
                return job
        raise web.HTTPNotFound(
            text='{"error": {"message": "no such batch"}}', content_type="application/json"
        )

    async def status(self, request):
        return web.json_response(self.describe(self.job(request.match_info["id"])))

    def listing(self, protocol):
        async def handle(request):
            jobs = [self.describe(job) for job in reversed(self.jobs) if job.protocol == protocol]
            return web.json_response(
                {"operations": jobs} if protocol == "google" else {"data": jobs, "has_more": False}
            )

        return handle

    def describe(self, job):
        size, stamp = len(job.requests), job.created.isoformat()
        if job.protocol == "anthropic":
            counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
            return {
                "id": job.id,
                "type": "message_batch",
                "processing_status": "ended" if job.ended else "in_progress",
                "request_counts": counts | {"succeeded" if job.ended else "processing": size},
                "created_at": stamp,
                "results_url": f"{self.server.url}/files/{job.id}/content" if job.ended else None,
            }
        if job.protocol == "responses":
            failed = {"status": "failed", "output_file_id": None, "errors": {"data": [job.refusal]}}
            return {
                "id": job.id,
                "object": "batch",
                "endpoint": "/v1/responses",
                "input_file_id": job.source,
                "status": "expired" if job.expired else "completed" if job.ended else "in_progress",
                "created_at": int(job.created.timestamp()),
                "output_file_id": job.id if job.ended else None,
                "request_counts": {"total": size, "completed": 0, "failed": 0},
            } | (failed if job.refusal else {})
        state = "EXPIRED" if job.expired else "SUCCEEDED" if job.ended else "RUNNING"
        metadata = {"state": f"BATCH_STATE_{state}", "createTime": stamp, "model": f"models/{job.model}"}
        output = {"output": {"responsesFile": f"files/{job.id}"}} if job.ended else {}
        return {"name": f"batches/{job.id}", "metadata": metadata | output}

    async def download(self, request):
        name = request.match_info["id"]
        if name in self.files:
            return web.Response(body=self.files[name])
        job = self.job(name)
        lines = [await self.result(job, key) for key in reversed(job.requests)]
        return web.Response(
            text="".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines if line)
        )

    async def result(self, job, key):
        if key in job.expired:
            return {"custom_id": key, "result": {"type": "expired"}} if job.protocol == "anthropic" else None
        raw = await self.server.answer(job.protocol, job.model, job.requests[key])
        good = raw.status == 200
        if job.protocol == "anthropic":
            result = (
                {"type": "succeeded", "message": raw.body} if good else {"type": "errored", "error": raw.body}
            )
            return {"custom_id": key, "result": result}
        if job.protocol == "responses":
            return {"custom_id": key, "response": {"status_code": raw.status, "body": raw.body}}
        failure = (
            {} if good else {"code": 3 if raw.status == 400 else 13, "message": raw.body["error"]["message"]}
        )
        return {"key": key, "response": raw.body} if good else {"key": key, "error": failure}
