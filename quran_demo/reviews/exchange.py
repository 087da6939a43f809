"""A review as one JSON file, out and in again."""

from pydantic import ValidationError

from quran_demo.reviews.errors import ReviewError
from quran_demo.reviews.format import Bundle

MAX_BYTES = 150_000_000  # the longest take with its audio is about two thirds of this
_MP3_STARTS = (b"ID3", b"\xff")


def dump(bundle: Bundle) -> bytes:
    return bundle.model_dump_json().encode()


def load(content: bytes, name: str) -> Bundle:
    """`name` is the file's, for messages."""
    try:
        bundle = Bundle.model_validate_json(content)
    except ValidationError as error:
        if any(problem["loc"] == ("version",) for problem in error.errors()):
            raise ReviewError(f"{name} was exported by a later release of the app.") from error
        raise ReviewError(f"{name} is not an exported review, or it is damaged.") from error
    sounds = filter(None, [bundle.audio, *bundle.voices.values()])
    if not all(sound.startswith(_MP3_STARTS) for sound in sounds):
        raise ReviewError(f"{name} is damaged: its audio is not MP3.")
    return bundle
