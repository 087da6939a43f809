"""The one interface of every model: a stream holds a visitor's state, the model steps streams."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from quran_demo.audio import Samples

Family = Literal["builtin", "zipformer", "fastconformer"]


@dataclass(frozen=True)
class Frames:
    """What one step gave for one stream."""

    log_probs: NDArray[np.float32]  # [frames, units]
    times: NDArray[np.float64]  # [frames], seconds from the start of the audio
    encoded: NDArray[np.float32] | None = None  # [frames, width], for a pronunciation head


class Stream(Protocol):
    """Cuts one recitation's samples into windows, the same however the samples arrive."""

    def accept(self, samples: Samples) -> None: ...

    def finish(self) -> None:
        """Pad the end, so that the last sound is decoded."""

    @property
    def ready(self) -> bool:
        """Whether a whole window is waiting."""


S = TypeVar("S", bound=Stream)


class Model(Protocol[S]):
    """Loaded once and shared. `step` may be called from several threads, on different streams."""

    name: str
    family: Family
    units: Sequence[str]  # by id, the blank included
    blank: int
    phoneme_table: Path | None  # the reference that the model was trained on, if it has its own

    def open(self) -> S: ...

    def step(self, streams: Sequence[S]) -> list[Frames]:
        """Run the next window of each stream. All must be ready."""


def drain(model: Model[S], stream: S) -> Iterator[Frames]:
    while stream.ready:
        yield from model.step([stream])


def session(graph: Path) -> onnxruntime.InferenceSession:
    """One thread a call: visitors run side by side, and int8 results vary with thread count."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
