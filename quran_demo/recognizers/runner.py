"""One step of a Zipformer's graph for several streams, each with its own caches."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quran_demo.recognizers.base import check_names, empty_states, session
from quran_demo.recognizers.features import Features

Caches = Sequence[NDArray[Any]]  # one stream's, in the order of the graph's inputs


class Runner:
    def __init__(self, graph: Path | bytes) -> None:
        self._session = session(graph)
        inputs = self._session.get_inputs()
        self._caches = [each for each in inputs if each.name != "x"]
        self._inputs = [each.name for each in self._caches]
        self._outputs = ["log_probs", *(f"new_{name}" for name in self._inputs)]
        check_names(inputs, ["x"])
        check_names(self._session.get_outputs(), self._outputs)
        facts = self._session.get_modelmeta().custom_metadata_map
        self.window, self.hop = int(facts["T"]), int(facts["decode_chunk_len"])
        self.rewrites: str = facts.get("rewrites", "")
        self._axes = [_batch_axis(each.shape) for each in self._caches]
        self._part = cache(self._slices)

    def empty(self) -> Caches:
        return list(empty_states(self._caches).values())

    def run(
        self, windows: Sequence[Features], caches: Sequence[Caches]
    ) -> list[tuple[NDArray[np.float32], Caches]]:
        """Each stream's log-probabilities and next caches, which are views of the batch's."""
        stacked = map(_stack, zip(*caches, strict=True), self._axes)
        feed = dict(zip(self._inputs, stacked, strict=True), x=np.stack(windows))
        log_probs, *outputs = self._session.run(self._outputs, feed)
        return [
            (rows, [each[part] for each, part in zip(outputs, self._part(at), strict=True)])
            for at, rows in enumerate(log_probs)
        ]

    def _slices(self, stream: int) -> list[tuple[slice, ...]]:
        """Where a stream's caches are in the outputs. An output that is too long ends with it."""
        own = slice(stream, stream + 1)
        return [
            tuple(slice(-n, None) if isinstance(n, int) else own for n in each.shape)
            for each in self._caches
        ]


def _batch_axis(shape: Sequence[int | str | None]) -> int:
    return [isinstance(length, int) for length in shape].index(False)


def _stack(parts: Sequence[NDArray[Any]], axis: int) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis)
