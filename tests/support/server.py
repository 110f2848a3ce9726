"""A loopback server that speaks the OpenAI chat, OpenAI Responses, Anthropic and Gemini protocols."""

import asyncio
import inspect
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from aiohttp import web

from tests.support.batch_server import Batches
from tests.support.protocols import SPELLINGS, Answer, Drip, Raw, error, events, texts

__all__ = ["MODELS", "Answer", "Call", "Drip", "Raw", "error", "serving"]

MODELS = {
    "chat": "openai-chat:gpt-6.1-sol",
    "responses": "openai:gpt-6.1-sol",
    "anthropic": "anthropic:claude-opus-5",
    "google": "google:gemini-3.1-pro-preview",
}


@dataclass
class Call:
    protocol: str
    model: str
    body: dict
    headers: dict
    path: str = ""

    @property
    def streamed(self):
        return bool(self.body.get("stream")) or ":stream" in self.path

    @property
    def prompt(self):
        return "\n\n".join(texts(self.body))


class Server:
    def __init__(self, script):
        self.script = script
        self.calls = []
        """Live calls, in order of arrival."""
        self.url = ""
        """The base URL for every protocol."""
        self.batches = Batches(self)

    @property
    def env(self):
        """Variables that send the three big providers here."""
        keys = {f"{name}_API_KEY": "sk-test-secret" for name in ("OPENAI", "ANTHROPIC", "GOOGLE")}
        return keys | {f"{name}_BASE_URL": self.url for name in ("OPENAI", "ANTHROPIC", "GOOGLE_GEMINI")}

    async def answer(self, protocol, model, body, headers=None, path=""):
        call = Call(protocol, model, body, headers or {}, path)
        if headers is not None:
            self.calls.append(call)
        answer = self.script(call)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, Raw | Drip):
            return answer
        whole = SPELLINGS[protocol](Answer(answer) if isinstance(answer, str) else answer, model)
        return Drip(events(protocol, whole)) if call.streamed else Raw(whole)

    def application(self):
        def route(path, protocol):
            async def handle(request):
                body = await request.json()
                model = request.match_info.get("model") or body["model"]
                headers = {name.lower(): value for name, value in request.headers.items()}
                raw = await self.answer(protocol, model, body, headers, request.path)
                if isinstance(raw, Drip):
                    return await drip(request, raw)
                if isinstance(raw.body, str):
                    return web.Response(text=raw.body, status=raw.status, headers=raw.headers)
                return web.json_response(raw.body, status=raw.status, headers=raw.headers)

            return web.post(path, handle)

        application = web.Application(client_max_size=2**28)
        application.add_routes(
            [
                route("/{root:(v1/|openai/v1/)?}chat/completions", "chat"),
                route("/responses", "responses"),
                route("/{root:(anthropic/)?}v1/messages", "anthropic"),
                route("/{root:v1.*}/models/{model}:{verb:(g|streamG)enerateContent}", "google"),
                route("/{root:v1.*}/models/{model}:{verb:(r|streamR)awPredict}", "anthropic"),
                *self.batches.routes(),
            ]
        )
        return application


async def drip(request, answer):
    response = web.StreamResponse(headers={"Content-Type": answer.content_type})
    await response.prepare(request)
    with suppress(ConnectionError):
        for piece in answer.pieces:
            await asyncio.sleep(answer.pause)
            await response.write(piece.encode())
        if answer.broken:
            request.transport.close()
    return response


@contextmanager
def serving(script=lambda call: "ANSWER: A"):
    """Yield a `Server`. `script(call)`, which may be async, gives a text, `Answer`, `Raw` or `Drip`.

    Use `-m openai-chat:NAME --base-url server.url`, which needs no key, or `MODELS` with `server.env`.
    """
    server, loop = Server(script), asyncio.new_event_loop()
    runner = web.AppRunner(server.application(), access_log=None, shutdown_timeout=0.01)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    async def start():
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()

    async def stop():
        await runner.cleanup()
        unanswered = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unanswered:
            task.cancel()
        await asyncio.gather(*unanswered, return_exceptions=True)

    asyncio.run_coroutine_threadsafe(start(), loop).result()
    server.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
