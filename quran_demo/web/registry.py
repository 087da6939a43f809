"""Visitors' work in progress, under unguessable ids, capped in number and dropped when idle."""

import secrets
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Generic, Protocol, TypeVar

from quran_demo.web.refusal import Refusal


class Closable(Protocol):
    def close(self) -> None: ...


T = TypeVar("T", bound=Closable)


class Registry(Generic[T]):
    """Used from the event loop only, so it needs no lock."""

    def __init__(self, capacity: int, idle_seconds: float) -> None:
        self._capacity = capacity
        self._idle_seconds = idle_seconds
        self._items: dict[str, tuple[T, float]] = {}

    def add(self, make: Callable[[], T]) -> str:
        self.sweep()
        if len(self._items) >= self._capacity:
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "busy")
        key = secrets.token_urlsafe(24)
        self._items[key] = (make(), time.monotonic())
        return key

    def get(self, key: str) -> T:
        """The item, whose idle time starts again."""
        if key not in self._items:
            raise Refusal(HTTPStatus.NOT_FOUND, "gone")
        item, _ = self._items[key]
        self._items[key] = (item, time.monotonic())
        return item

    def drop(self, key: str) -> None:
        if key in self._items:
            self._items.pop(key)[0].close()

    def sweep(self) -> None:
        oldest = time.monotonic() - self._idle_seconds
        for key in [key for key, (_, used) in self._items.items() if used < oldest]:
            self.drop(key)

    def clear(self) -> None:
        for key in list(self._items):
            self.drop(key)
