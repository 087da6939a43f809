"""A long recording cut at its pauses, for models that must hear a whole stretch at once."""

import numpy as np

from quran_demo.audio import RATE, Samples

SHORTEST, LONGEST = 12 * RATE, 30 * RATE  # samples in any segment but the last

_BLOCK = RATE // 100
_PAUSE_BLOCKS = 30  # longer than the closure of a doubled stop, which is silent too
_SPARE = RATE  # kept beyond a cut, so that the last segment is never a scrap


class Segments:
    """Where a cut falls depends only on the samples, never on how they arrived."""

    def __init__(self) -> None:
        self._samples: Samples = np.zeros(0, np.float32)
        self._taken = 0
        self._finished = False

    def accept(self, samples: Samples) -> None:
        self._samples = np.concatenate([self._samples, samples])

    def finish(self) -> None:
        self._finished = True

    @property
    def ready(self) -> bool:
        return len(self._samples) > (0 if self._finished else LONGEST + _SPARE)

    def take(self) -> tuple[float, Samples]:
        """The next segment's start in seconds, and its samples."""
        cut = len(self._samples)
        if cut > LONGEST + _SPARE:
            cut = SHORTEST + _quietest(self._samples[SHORTEST:LONGEST])
        start, segment = self._taken / RATE, self._samples[:cut]
        self._samples, self._taken = self._samples[cut:], self._taken + cut
        return start, segment


def _quietest(samples: Samples) -> int:
    """The middle of the stretch with the least energy."""
    energy = np.square(samples).reshape(-1, _BLOCK).sum(axis=1)
    stretches = np.convolve(energy, np.ones(_PAUSE_BLOCKS), "valid")
    return (int(stretches.argmin()) + _PAUSE_BLOCKS // 2) * _BLOCK
