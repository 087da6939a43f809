"""What a recognizer heard: the only thing that passes from audio to tracking."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Token:
    """One unit of a model's alphabet. Times and confidence are None for typed phonemes."""

    text: str
    start: float | None = None  # seconds
    confidence: float | None = None  # grows with its lead over the second unit, at its peak
    frame: int | None = None  # index of its first frame among the stream's posteriors
    pause: float | None = None  # seconds of silence since the token before
