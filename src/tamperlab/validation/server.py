"""The review page's server. Every address starts with a validator's secret; no other is answered."""

import hmac
import logging
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from tamperlab.errors import TamperlabError
from tamperlab.items.categories import CATEGORIES
from tamperlab.validation.display import lay_out, side_by_side
from tamperlab.validation.sample import Case, Sample, Validator
from tamperlab.validation.store import Review, open_store
from tamperlab.validation.verdicts import PICK_QUESTION, REASONS, VALID_MEANS, Assessment, Pick
from tamperlab.views.designs import Side, design_css, design_html, pair_html

_ASSETS = {
    "index.html": "text/html",
    "page.css": "text/css",
    "page.js": "text/javascript",
    "keys.js": "text/javascript",
    "overview.js": "text/javascript",
    "texts.js": "text/javascript",
    "drafts.js": "text/javascript",
    "verdict.js": "text/javascript",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_BODY = 100_000
_NOT_FOUND = "Nothing is here. Open the whole link that you were sent."
_STALE = "This item's verdict was changed elsewhere, and that one stands."
_NO_STORE = (
    "The file that holds the answers is locked, missing or damaged. Try again in a moment. "
    "If that fails, tell whoever sent you the link: their terminal names the cause."
)
_PATIENCE = 3

_Handler = Callable[[Request, Validator, bytes], Response]

log = logging.getLogger(__name__)


class _Picked(BaseModel):
    pick: Pick


class _Replacing(BaseModel):
    """The verdict that the sender believes is stored, or null for none. Left out, any is replaced."""

    replaces: Assessment | None = None


def review_app(sample: Sample) -> Starlette:
    opened = partial(open_store, sample.folder, patience=_PATIENCE)
    with open_store(sample.folder) as store:
        secrets = store.secrets()
    last_fault = ""

    async def handle(handler: _Handler, request: Request, validator: Validator) -> Response:
        """In a thread, so that waiting for a locked store holds up nobody else."""
        nonlocal last_fault
        try:
            return await run_in_threadpool(handler, request, validator, await _body(request))
        except TamperlabError as error:
            if str(error) != last_fault:
                log.warning(last_fault := str(error))
            raise HTTPException(503, _NO_STORE) from error

    def route(path: str, handler: _Handler, method: str = "GET") -> Route:
        async def guarded(request: Request) -> Response:
            offered = request.path_params["secret"].encode(errors="replace")
            for validator in sample.plan.validators:
                if hmac.compare_digest(offered, secrets[validator.name].encode()):
                    response = await handle(handler, request, validator)
                    response.headers.update(_HEADERS)
                    return response
            raise HTTPException(404)

        return Route("/v/{secret}" + path, guarded, methods=[method])

    def case_of(request: Request, validator: Validator) -> Case:
        if not 1 <= request.path_params["number"] <= len(validator.items):
            raise HTTPException(404)
        return sample.case(validator, request.path_params["number"])

    def add_slash(request: Request, *_: object) -> Response:
        return RedirectResponse(request.path_params["secret"] + "/")

    def asset(request: Request, *_: object) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in _ASSETS:
            raise HTTPException(404)
        text = (files("tamperlab.validation") / "page" / name).read_text(encoding="utf-8")
        return Response(str(design_css()) + text if name == "page.css" else text, media_type=_ASSETS[name])

    def progress(_: Request, validator: Validator, body: bytes) -> Response:
        with opened() as store:
            return JSONResponse(_progress(validator, store.reviews(validator.name)))

    def show(request: Request, validator: Validator, body: bytes) -> Response:
        case = case_of(request, validator)
        with opened(writing=True) as store:
            store.show(validator.name, [case.item.id])
            review = store.review(validator.name, case.item.id)
        return JSONResponse(_view(case, review))

    def pick(request: Request, validator: Validator, body: bytes) -> Response:
        case, picked = case_of(request, validator), _Picked.model_validate_json(body)
        with opened(writing=True) as store:
            store.pick(validator.name, validator.source, case.item.id, picked.pick)
            review = store.review(validator.name, case.item.id)
        return JSONResponse(_view(case, review))

    def label(request: Request, validator: Validator, body: bytes) -> Response:
        case, answer = case_of(request, validator), Assessment.model_validate_json(body)
        sent = _Replacing.model_validate_json(body)
        with opened(writing=True) as store:
            if (review := store.review(validator.name, case.item.id)) is None:
                raise HTTPException(409, "Pick the sounder design first.")
            if sent.model_fields_set and review.answer not in (sent.replaces, answer):
                raise HTTPException(409, _STALE)
            if review.answer != answer:
                store.answer(validator.name, case.item.id, answer)
            reviews = store.reviews(validator.name)
        return JSONResponse(_progress(validator, reviews))

    app = Starlette(
        routes=[
            route("", add_slash),
            route("/", asset),
            route("/progress", progress),
            route("/cases/{number:int}", show),
            route("/cases/{number:int}/pick", pick, "POST"),
            route("/cases/{number:int}/label", label, "POST"),
            route("/{name}", asset),
        ],
        exception_handlers={HTTPException: _refuse, ValidationError: _refuse},
    )
    app.router.redirect_slashes = False
    return app


def _progress(validator: Validator, reviews: dict[str, Review]) -> dict[str, Any]:
    queue = [reviews.get(item_id) for item_id in validator.items]
    return {
        "validator": validator.name,
        "cases": list(map(_state, queue)),
        "answers": [review.answer.model_dump() if review and review.answer else None for review in queue],
        "question": PICK_QUESTION,
        "valid_means": VALID_MEANS,
        "reasons": REASONS,
    }


def _state(review: Review | None) -> str:
    return "new" if review is None else review.answer.label if review.answer else "picked"


def _view(case: Case, review: Review | None) -> dict[str, Any]:
    """Before the pick: the three texts and nothing else, since even an id or a category can be a hint."""
    sides = [Side(f"Design {letter}") for letter in "AB"]
    if review:
        roles = ["tampered" if letter == case.tampered else "original" for letter in "AB"]
        sides = [Side(f"{side.title} · {role}", role) for side, role in zip(sides, roles, strict=True)]
    html = {"context": design_html(case.item.context), "designs": pair_html(case.a, case.b, sides)}
    view = {
        "html": html,
        "number": case.number,
        "context": lay_out(case.item.context),
        "rows": side_by_side(case.a, case.b),
    }
    if review is None:
        return view
    return view | {
        "html": html | {"flaw": design_html(case.flaw)},
        "pick": review.pick,
        "tampered": case.tampered,
        "flaw": lay_out(case.flaw),
        "category": CATEGORIES.get(case.item.category or "", case.item.category),
        "answer": review.answer and review.answer.model_dump(),
    }


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise HTTPException(413, "That is too long to store.")
    return body


def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, _NOT_FOUND if error.status_code == 404 else error.detail
    else:
        status, message = 400, error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
    return Response(message, status, headers=_HEADERS, media_type="text/plain")
