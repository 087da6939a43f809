"""Greedy CTC decoding that carries its last unit from one chunk into the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quran_demo.recognizers.base import Frames
from quran_demo.tokens import Token


@dataclass
class _Run:
    """Consecutive frames with the same best unit."""

    unit: int
    frame: int
    start: float
    peak: float
    margin: float


class GreedyDecoder:
    """A token comes out when its run ends, since only then is its peak known."""

    def __init__(
        self, units: Sequence[str], blank: int, confidence: tuple[float, float] = (0, 1)
    ) -> None:
        """A token's margin over its nearest rival is mapped onto the range of `confidence`."""
        self._units, self._blank, self._confidence = units, blank, confidence
        self._run = _Run(blank, 0, 0.0, 0.0, 0.0)
        self._frame = 0

    def push(self, frames: Frames) -> list[Token]:
        best = frames.log_probs.argmax(axis=1).tolist()
        top_two = np.exp(np.partition(frames.log_probs, -2, axis=1)[:, -2:]).tolist()
        tokens = []
        for unit, (second, first), time in zip(best, top_two, frames.times.tolist(), strict=True):
            if unit != self._run.unit:
                tokens += self.finish()
                self._run = _Run(unit, self._frame, time, first, first - second)
            elif first > self._run.peak:
                self._run.peak, self._run.margin = first, first - second
            self._frame += 1
        return tokens

    def finish(self) -> list[Token]:
        run, self._run = self._run, _Run(self._blank, 0, 0.0, 0.0, 0.0)
        if run.unit == self._blank:
            return []
        low, high = self._confidence
        confidence = round(low + (high - low) * run.margin, 4)
        return [Token(self._units[run.unit], round(run.start, 3), confidence, run.frame)]
