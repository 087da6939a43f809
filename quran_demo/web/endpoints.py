"""What every route shares: its prefix, Gradio's login, and errors written for the visitor."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from quran_demo.errors import QuranDemoError
from quran_demo.reviews.errors import ForbiddenError, FullError, NotFoundError
from quran_demo.web.refusal import Refusal
from quran_demo.web.strings import say
from quran_demo.web.updates import Update

# Under server-side rendering, only paths below /gradio_api/ reach Python.
PREFIX = "/gradio_api/quran"
KEY_HEADER = "X-Quran-Key"  # a key is never part of an address that a server or proxy could log
_BODIES_BYTES = 500_000_000  # that one route may hold in memory at a time
_PRIVATE = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_STATUSES: dict[type, HTTPStatus] = {
    NotFoundError: HTTPStatus.NOT_FOUND,
    ForbiddenError: HTTPStatus.FORBIDDEN,
    FullError: HTTPStatus.INSUFFICIENT_STORAGE,
}

Reply = Update | Response
Handler = Callable[[Request], Awaitable[Reply]]
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Call:
    """A request that has arrived whole."""

    params: dict[str, str]  # of the path and the query
    key: str
    body: bytes

    def json(self, kind: type[M]) -> M:
        try:
            return kind.model_validate_json(self.body)
        except ValidationError as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, "malformed") from error


def route(
    method: str, path: str, handler: Handler, max_body: int = 0, compress: bool = True
) -> Route:
    async def endpoint(request: Request) -> Response:
        response = await _respond(request, handler)
        response.headers.update(_PRIVATE)
        return response

    middleware = [Middleware(GZipMiddleware, compresslevel=3)] if compress else []
    return Route(
        PREFIX + path, endpoint, methods=[method], middleware=middleware, max_body_size=max_body
    )


def threaded(
    method: str, path: str, work: Callable[[Call], Reply], max_body: int = 0, compress: bool = True
) -> Route:
    """A route whose work blocks, and so runs apart from the event loop."""

    slots = asyncio.Semaphore(_BODIES_BYTES // max(max_body, 1))

    async def handler(request: Request) -> Reply:
        if slots.locked():
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "busy")
        async with slots:
            params = {**request.query_params, **request.path_params}
            call = Call(params, request.headers.get(KEY_HEADER, ""), await request.body())
            return await run_in_threadpool(work, call)

    return route(method, path, handler, max_body, compress)


async def _respond(request: Request, handler: Handler) -> Response:
    try:
        if not await request.app.is_authenticated(request):
            raise Refusal(HTTPStatus.UNAUTHORIZED, "login")
        reply = await handler(request)
        return reply if isinstance(reply, Response) else JSONResponse(reply)
    except Refusal as error:
        return JSONResponse({"error": str(error)}, error.status)
    except QuranDemoError as error:
        status = _STATUSES.get(type(error), HTTPStatus.BAD_REQUEST)
        return JSONResponse({"error": str(error)}, status)
    except OSError as error:
        # Not its path, which holds a review's id and so its view link.
        logging.getLogger(__name__).error("Storage failed: %s", error.strerror)
        message = say("refusal.disk", cause=error.strerror)
        return JSONResponse({"error": message}, HTTPStatus.INSUFFICIENT_STORAGE)
    except ClientDisconnect:
        return Response(status_code=HTTPStatus.BAD_REQUEST)
