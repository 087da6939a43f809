"""One step of a Zipformer's graph for several streams, each with its own caches."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quran_demo.recognizers.base import check_names, empty_states, session
from quran_demo.recognizers.cache import Cache, SlidingCache
from quran_demo.recognizers.features import Features

LARGEST_BATCH = 16  # a larger one is hardly cheaper for each stream, and its callers wait longer

# A rewritten graph's own metadata.
REWRITES = "rewrites"  # how many places each pass changed
SLIDING = "sliding"  # for each cache of which it returns only the new frames, their axis and count

Caches = Sequence[Cache]  # one stream's, in the order of the graph's inputs


class Runner:
    def __init__(self, graph: Path | bytes) -> None:
        self._session = session(graph)
        inputs = self._session.get_inputs()
        self._caches = [each for each in inputs if each.name != "x"]
        self._inputs = [each.name for each in self._caches]
        self._outputs = ["log_probs", *(f"new_{name}" for name in self._inputs)]
        check_names(inputs, ["x"])
        check_names(self._session.get_outputs(), self._outputs)
        self._batch_axes = [_batch_axis(each.shape) for each in self._caches]
        facts = self._session.get_modelmeta().custom_metadata_map
        self.window, self.hop = int(facts["T"]), int(facts["decode_chunk_len"])
        self.rewrites: str = facts.get(REWRITES, "")
        self._sliding: dict[str, list[int]] = json.loads(facts.get(SLIDING, "{}"))

    def empty(self) -> Caches:
        return [
            SlidingCache(zeros, *self._sliding[name]) if name in self._sliding else Cache(zeros)
            for name, zeros in empty_states(self._caches).items()
        ]

    def run(self, windows: Sequence[Features], streams: Sequence[Caches]) -> NDArray[np.float32]:
        """Log-probabilities as [stream, frame, unit]. The caches move on, unless the run fails."""
        by_input = list(zip(*streams, strict=True))
        feed = dict(zip(self._inputs, map(_stack, by_input, self._batch_axes), strict=True))
        log_probs, *outputs = self._session.run(self._outputs, feed | {"x": np.stack(windows)})
        for caches, output, axis in zip(by_input, outputs, self._batch_axes, strict=True):
            for cache, own in zip(caches, output[None].swapaxes(0, axis + 1), strict=True):
                cache.update(own)
        return np.asarray(log_probs)


def _batch_axis(shape: Sequence[int | str | None]) -> int:
    return [isinstance(length, int) for length in shape].index(False)


def _stack(caches: Sequence[Cache], axis: int) -> NDArray[Any]:
    if len(caches) == 1:
        return caches[0].value
    return np.concatenate([cache.value for cache in caches], axis)
