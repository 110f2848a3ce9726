"""The review page's server. Every address starts with a validator's secret; no other is answered."""

import hmac
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from tamperlab.items.categories import CATEGORIES
from tamperlab.validation.display import lay_out, side_by_side
from tamperlab.validation.sample import Case, Sample, Validator
from tamperlab.validation.store import Review, open_store
from tamperlab.validation.verdicts import PICK_QUESTION, REASONS, VALID_MEANS, Assessment, Pick

_ASSETS = {
    "index.html": "text/html",
    "page.css": "text/css",
    "page.js": "text/javascript",
    "texts.js": "text/javascript",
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

_Handler = Callable[[Request, Validator], Awaitable[Response]]


class _Picked(BaseModel):
    pick: Pick


def review_app(sample: Sample) -> Starlette:
    with open_store(sample.folder) as store:
        secrets = store.secrets()

    def route(path: str, handler: _Handler, method: str = "GET") -> Route:
        async def guarded(request: Request) -> Response:
            offered = request.path_params["secret"].encode(errors="replace")
            for validator in sample.plan.validators:
                if hmac.compare_digest(offered, secrets[validator.name].encode()):
                    response = await handler(request, validator)
                    response.headers.update(_HEADERS)
                    return response
            raise HTTPException(404)

        return Route("/v/{secret}" + path, guarded, methods=[method])

    def case_of(request: Request, validator: Validator) -> Case:
        if not 1 <= request.path_params["number"] <= len(validator.items):
            raise HTTPException(404)
        return sample.case(validator, request.path_params["number"])

    async def add_slash(request: Request, _: Validator) -> Response:
        return RedirectResponse(request.path_params["secret"] + "/")

    async def asset(request: Request, _: Validator) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in _ASSETS:
            raise HTTPException(404)
        return Response(
            (files("tamperlab.validation") / "page" / name).read_bytes(), media_type=_ASSETS[name]
        )

    async def progress(_: Request, validator: Validator) -> Response:
        with open_store(sample.folder) as store:
            reviews = store.reviews(validator.name)
        return JSONResponse(
            {
                "validator": validator.name,
                "cases": [_state(reviews.get(item_id)) for item_id in validator.items],
                "question": PICK_QUESTION,
                "valid_means": VALID_MEANS,
                "reasons": REASONS,
            }
        )

    async def show(request: Request, validator: Validator) -> Response:
        case = case_of(request, validator)
        with open_store(sample.folder) as store:
            return JSONResponse(_view(case, store.review(validator.name, case.item.id)))

    async def pick(request: Request, validator: Validator) -> Response:
        case, picked = case_of(request, validator), _Picked.model_validate_json(await _body(request))
        with open_store(sample.folder) as store:
            store.pick(validator.name, validator.source, case.item.id, picked.pick)
        return await show(request, validator)

    async def label(request: Request, validator: Validator) -> Response:
        case, answer = case_of(request, validator), Assessment.model_validate_json(await _body(request))
        with open_store(sample.folder) as store:
            if not store.answer(validator.name, case.item.id, answer):
                raise HTTPException(409, "Pick the sounder design first.")
        return await progress(request, validator)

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


def _state(review: Review | None) -> str:
    return "new" if review is None else review.answer.label if review.answer else "picked"


def _view(case: Case, review: Review | None) -> dict[str, Any]:
    """Before the pick: the three texts and nothing else, since even an id or a category can be a hint."""
    view = {
        "number": case.number,
        "context": lay_out(case.item.context),
        "rows": side_by_side(case.a, case.b),
    }
    if review is None:
        return view
    return view | {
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
