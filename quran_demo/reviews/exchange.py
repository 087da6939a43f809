"""A review as one JSON file, out and in again."""

from pydantic import ValidationError

from quran_demo.reviews.errors import ReviewError
from quran_demo.reviews.format import Bundle
from quran_demo.wording import message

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
            raise ReviewError(message("import.later", name=name)) from error
        raise ReviewError(message("import.unknown", name=name)) from error
    sounds = filter(None, [bundle.audio, *bundle.voices.values()])
    if not all(sound.startswith(_MP3_STARTS) for sound in sounds):
        raise ReviewError(message("import.not_mp3", name=name))
    return bundle
