"""A labelled stretch of audio, and new ones spliced from several."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np

from quran_demo.audio import RATE, Samples

_FADE = RATE // 100


@dataclass(frozen=True)
class Clip:
    path: Path
    reciter: str
    start: int  # samples
    stop: int
    units: list[int]
    # Where it may be cut: a sample, and how many units come before it.
    cuts: list[tuple[int, int]] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return (self.stop - self.start) / RATE

    def samples(self) -> Samples:
        stored: Samples = np.load(self.path, mmap_mode="r")[self.start : self.stop]
        return stored.astype(np.float32) / np.float32(32768)

    def piece(self, first: int, last: int) -> "Clip":
        """From one cut to another; cut 0 is the clip's start and the last one its end."""
        edges = [(self.start, 0), *self.cuts, (self.stop, len(self.units))]
        (start, begin), (stop, end) = edges[first], edges[last]
        return Clip(self.path, self.reciter, start, stop, self.units[begin:end])


def spliced(clips: Sequence[Clip], longest: int, rng: Random) -> tuple[Samples, list[int]]:
    """Runs of up to `longest` syllables from one voice, in an order that no ayah has."""
    count = rng.randint(3, 7)
    samples, units = np.zeros(_FADE, np.float32), []
    for index in range(count):
        clip = rng.choice(clips)
        end = len(clip.cuts) + 1
        size = min(rng.randint(2, longest), end - 1)
        first = rng.randint(1, end - size)
        first = (
            0 if index == 0 and rng.random() < 0.5 else end - size if index == count - 1 else first
        )
        piece = clip.piece(first, first + size)
        if len(more := piece.samples()) > 2 * _FADE:
            more *= 0.1 / (clip.samples().std() + 1e-5)
            ramp = np.linspace(0, 1, _FADE, dtype=np.float32)
            overlap = samples[-_FADE:] * ramp[::-1] + more[:_FADE] * ramp
            samples = np.concatenate([samples[:-_FADE], overlap, more[_FADE:]])
            units += piece.units
    return samples, units
