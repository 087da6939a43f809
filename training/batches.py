"""Augmented clips packed into rows of one length, so that nothing is spent on padding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

from training.augment import augment
from training.features import MELS
from training.model import CHUNK_MELS, EDGE_MELS, LEFT_CHUNKS

ROW_MELS = 11 * LEFT_CHUNKS * CHUNK_MELS  # 21.12 s
_AMATEUR_SHARE = 0.08  # they all recite one passage, which the model would learn by heart


@dataclass(frozen=True)
class Clip:
    path: Path
    reciter: str
    seconds: float
    units: list[int]

    def samples(self) -> Tensor:
        return torch.from_numpy(np.load(self.path).astype(np.float32) / 32768)


@dataclass(frozen=True)
class Batch:
    mels: Tensor  # [rows, MELS, frames]
    units: Tensor  # the rows' labels, end to end
    lengths: Tensor


class Sampler:
    """Draws a voice, then one of its clips. Small sets are drawn more often than their size."""

    def __init__(self, clips: Sequence[Clip], seed: int) -> None:
        self._rng = Random(seed)
        voices = defaultdict(list)
        for clip in clips:
            voices["amateur" if clip.reciter.startswith("amateur") else clip.reciter].append(clip)
        weights = {name: sum(c.seconds for c in group) ** 0.55 for name, group in voices.items()}
        if "amateur" in weights and len(weights) > 1:
            weights["amateur"] = (sum(weights.values()) - weights["amateur"]) * _AMATEUR_SHARE
        self._voices, self._weights = list(voices.values()), list(weights.values())
        self._waiting: list[tuple[Tensor, list[int]]] = []

    def batches(self, rows: int) -> Iterator[Batch]:
        while True:
            mels, labels = zip(*(self._row() for _ in range(rows)), strict=True)
            yield Batch(
                torch.stack(mels).transpose(1, 2).contiguous(),
                torch.tensor([unit for label in labels for unit in label], dtype=torch.long),
                torch.tensor([len(label) for label in labels]),
            )

    def _row(self) -> tuple[Tensor, list[int]]:
        while len(self._waiting) < 24:
            mels, units = self._draw()
            if len(mels) <= ROW_MELS:
                self._waiting.append((mels, units))
        row, label = torch.full((ROW_MELS + sum(EDGE_MELS), MELS), -1.0), []
        at, left_over = EDGE_MELS[0], []
        for mels, units in self._waiting:
            if at + len(mels) <= len(row) - EDGE_MELS[1]:
                row[at : at + len(mels)] = mels
                at += len(mels)
                label += units
            else:
                left_over.append((mels, units))
        self._waiting = left_over
        return row, label

    def _draw(self) -> tuple[Tensor, list[int]]:
        clip = self._rng.choice(self._rng.choices(self._voices, self._weights)[0])
        return augment(clip.samples(), len(clip.units), self._rng), clip.units
