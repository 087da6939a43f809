"""The project's own open model. Its graph takes raw samples and computes its own features."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quran_demo.assets import ASSETS
from quran_demo.audio import RATE, Samples
from quran_demo.errors import ModelError
from quran_demo.recognizers.base import (
    Family,
    Frames,
    Head,
    States,
    empty_states,
    session,
    step_times,
    warm_up,
)

GRAPH = ASSETS / "builtin.int8.onnx"
_TAIL_SECONDS = 1.0


class BuiltinStream:
    def __init__(self, lead: int, window: int, states: States) -> None:
        self.samples: Samples = np.zeros(lead, np.float32)
        self.states = states
        self.steps = 0
        self._window = window

    def accept(self, samples: Samples) -> None:
        self.samples = np.concatenate([self.samples, samples])

    def finish(self) -> None:
        self.accept(np.zeros(int(_TAIL_SECONDS * RATE), np.float32))

    @property
    def ready(self) -> bool:
        return len(self.samples) >= self._window


class Builtin:
    name = "builtin"
    family: Family = "builtin"
    phoneme_table: Path | None = None
    head: Head | None = None
    head_problem: str | None = None
    streaming = True
    largest_batch = 1

    def __init__(self, graph: Path = GRAPH) -> None:
        self._session = session(graph)
        facts = self._session.get_modelmeta().custom_metadata_map
        self.units: Sequence[str] = facts["units"].split()
        self.blank = len(self.units) - 1
        self._lead, self._hop = int(facts["lead"]), int(facts["hop"])
        samples, _, *self._states = self._session.get_inputs()
        self._window: int = samples.shape[1]

    def open(self) -> BuiltinStream:
        return BuiltinStream(self._lead, self._window, empty_states(self._states))

    def step(self, streams: Sequence[BuiltinStream]) -> list[Frames]:
        return [self._step(stream) for stream in streams]

    def _step(self, stream: BuiltinStream) -> Frames:
        feed = {"samples": stream.samples[None, : self._window], "chunk": np.array([stream.steps])}
        log_probs, *states = self._session.run(None, feed | stream.states)
        times = step_times(stream.steps, log_probs.shape[1], self._hop / RATE)
        stream.states = dict(zip(stream.states, states, strict=True))
        stream.samples = stream.samples[self._hop :]
        stream.steps += 1
        return Frames(log_probs[0], times)


def load() -> Builtin:
    try:
        model = Builtin(GRAPH)
        warm_up(model)
    except Exception as error:  # onnxruntime's errors have no common base
        raise ModelError(
            f"The built-in model, {GRAPH.name}, is missing or damaged. Install the app again."
        ) from error
    return model
