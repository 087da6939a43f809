"""The HTTP routes behind the page. They bypass Gradio's queue, so they have limits of their own."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from quran_demo import audio
from quran_demo.errors import QuranDemoError
from quran_demo.quran import passage
from quran_demo.recognizers.base import Model
from quran_demo.take import Take
from quran_demo.web import static
from quran_demo.web.live import LiveTake
from quran_demo.web.models import Models
from quran_demo.web.refusal import Refusal
from quran_demo.web.registry import Registry
from quran_demo.web.strings import say
from quran_demo.web.updates import Update
from quran_demo.web.upload import Upload

# Under server-side rendering, only paths below /gradio_api/ reach Python.
PREFIX = "/gradio_api/quran"
_LONGEST_NAME = 200

Handler = Callable[[Request], Awaitable[Update]]


@dataclass(frozen=True)
class Limits:
    takes: int = 32  # live, at one time
    take_seconds: int = 3600
    chunk_bytes: int = 320_000  # ten seconds; the page sends at most five
    uploads: int = 8  # arriving, waiting or being analysed
    upload_workers: int = 2
    upload_bytes: int = audio.MAX_BYTES
    idle_seconds: float = 120  # with no request, after which a take or an upload is dropped


class Api:
    def __init__(self, models: Models, limits: Limits) -> None:
        self._models, self._limits = models, limits
        self._takes: Registry[LiveTake] = Registry(limits.takes, limits.idle_seconds)
        self._uploads: Registry[Upload] = Registry(limits.uploads, limits.idle_seconds)
        self._workers = ThreadPoolExecutor(limits.upload_workers, "upload")

    def routes(self) -> list[Route]:
        # Not a Mount: its children are not found behind a proxy that strips the root path.
        return [
            Route(PREFIX + "/static/{version}/{name}", static.respond),
            _route("POST", "/takes", self._open_take),
            _route("POST", "/takes/{id}", self._feed_take, self._limits.chunk_bytes),
            _route("DELETE", "/takes/{id}", self._drop),
            _route("POST", "/uploads", self._open_upload),
            _route("PUT", "/uploads/{id}", self._receive_upload, self._limits.upload_bytes),
            _route("GET", "/uploads/{id}", self._poll_upload),
            _route("DELETE", "/uploads/{id}", self._drop),
        ]

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(self._sweep())
        yield
        sweeper.cancel()
        self._takes.clear()
        self._uploads.clear()

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(self._limits.idle_seconds / 4)
            self._takes.sweep()
            self._uploads.sweep()

    async def _open_take(self, request: Request) -> Update:
        model, declared = self._choices(request)
        take = await run_in_threadpool(Take, model, declared)  # it waits while any index is built
        return _opened(self._takes.add(lambda: LiveTake(take, self._limits.take_seconds)), model)

    async def _feed_take(self, request: Request) -> Update:
        take = self._takes.get(request.path_params["id"])
        offset, last = _number(request, "offset"), "last" in request.query_params
        return await run_in_threadpool(take.accept, offset, await request.body(), last)

    async def _open_upload(self, request: Request) -> Update:
        name = request.query_params.get("name", "")[:_LONGEST_NAME] or say("upload.unnamed")
        if _number(request, "size") > (limit := self._limits.upload_bytes):
            raise Refusal(HTTPStatus.BAD_REQUEST, "too_large", name=name, limit=limit // 10**6)
        model, declared = self._choices(request)
        return _opened(self._uploads.add(lambda: Upload(name, model, declared)), model)

    async def _receive_upload(self, request: Request) -> Update:
        key = request.path_params["id"]

        async def blocks() -> AsyncIterator[bytes]:
            async for block in request.stream():
                self._uploads.get(key)  # a file that is still arriving is not idle
                yield block

        await self._uploads.get(key).receive(blocks(), self._workers)
        return {}

    async def _poll_upload(self, request: Request) -> Update:
        return self._uploads.get(request.path_params["id"]).poll()

    async def _drop(self, request: Request) -> Update:
        self._takes.drop(request.path_params["id"])
        self._uploads.drop(request.path_params["id"])
        return {}

    def _choices(self, request: Request) -> tuple[Model[Any], passage.Passage | None]:
        typed = request.query_params.get("passage", "").strip()
        declared = passage.parse(typed) if typed else None
        return self._models.ready(request.query_params.get("model", "")), declared


def _opened(key: str, model: Model[Any]) -> Update:
    return {"id": key, "model": model.name, "family": model.family}


def _number(request: Request, name: str) -> int:
    try:
        return int(request.query_params[name])
    except (KeyError, ValueError) as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, "malformed") from error


def _route(method: str, path: str, handler: Handler, max_body: int = 0) -> Route:
    """A JSON route behind Gradio's login, whose errors are written for the visitor."""

    async def endpoint(request: Request) -> Response:
        try:
            if not await request.app.is_authenticated(request):
                raise Refusal(HTTPStatus.UNAUTHORIZED, "login")
            return JSONResponse(await handler(request), headers={"Cache-Control": "no-store"})
        except QuranDemoError as error:
            status = error.status if isinstance(error, Refusal) else HTTPStatus.BAD_REQUEST
            return JSONResponse({"error": str(error)}, status)
        except ClientDisconnect:
            return Response(status_code=HTTPStatus.BAD_REQUEST)

    compress = [Middleware(GZipMiddleware, compresslevel=3)]
    return Route(
        PREFIX + path, endpoint, methods=[method], middleware=compress, max_body_size=max_body
    )
