"""How much one server process takes on."""

import os
from dataclasses import dataclass

from quran_demo import audio
from quran_demo.errors import QuranDemoError

_VARIABLES = {"takes": "QURAN_DEMO_MAX_TAKES", "takes_per_client": "QURAN_DEMO_MAX_CLIENT_TAKES"}


@dataclass(frozen=True)
class Limits:
    takes: int = 64  # live, at one time
    takes_per_client: int = 48  # a classroom shares one address
    late_seconds: float = 0.2  # a slower reply to a live take counts towards being busy
    take_seconds: int = 3600
    chunk_bytes: int = 320_000  # ten seconds; the page sends at most five
    uploads: int = 8  # arriving, waiting or being analysed
    uploads_per_client: int = 6
    upload_workers: int = 2
    upload_bytes: int = audio.MAX_BYTES
    idle_seconds: float = 120  # with no request, after which a take or an upload is dropped
    draft_seconds: float = 1800  # with no request, after which an unsaved result is dropped

    @staticmethod
    def from_environment() -> "Limits":
        given = {name: _count(key) for name, key in _VARIABLES.items() if os.environ.get(key)}
        return Limits(**given)


def _count(variable: str) -> int:
    value = os.environ[variable]
    if not value.isdecimal() or not int(value):
        raise QuranDemoError(f"{variable} must be a whole number above 0, not {value!r}.")
    return int(value)
