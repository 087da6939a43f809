"""The streaming Zipformer2 phoneme models, which all share one interface."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quran_demo.audio import RATE, Samples
from quran_demo.errors import ModelError
from quran_demo.recognizers.base import (
    Family,
    Frames,
    Head,
    States,
    check_names,
    empty_states,
    session,
    step_times,
    warm_up,
)
from quran_demo.recognizers.features import FRAME_SECONDS, kaldi_fbank
from quran_demo.recognizers.hub import Source

TOKENS = "tokens.txt"
UNITS = "phoneme_units.json"
TABLE = "ordered_quran_phonemes.json"

_BLANK = "<blank>"
_TAIL_SECONDS = 1.05


class ZipformerStream:
    def __init__(self, window: int, states: States) -> None:
        self.features = kaldi_fbank()
        self.states = states
        self.steps = 0
        self._window = window

    def accept(self, samples: Samples) -> None:
        self.features.accept(samples)

    def finish(self) -> None:
        self.accept(np.zeros(round(_TAIL_SECONDS * RATE), np.float32))
        self.features.finish()

    @property
    def ready(self) -> bool:
        return len(self.features) >= self._window


class Zipformer:
    family: Family = "zipformer"
    head: Head | None = None
    head_problem: str | None = None

    def __init__(self, name: str, graph: Path, units: Sequence[str], table: Path | None) -> None:
        self.name, self.units, self.phoneme_table = name, units, table
        self.blank = units.index(_BLANK)
        self._session = session(graph)
        inputs = self._session.get_inputs()
        self._states = [state for state in inputs if state.name != "x"]
        self._outputs = ["log_probs", *(f"new_{state.name}" for state in self._states)]
        check_names(inputs, ["x"])
        check_names(self._session.get_outputs(), self._outputs)
        facts = self._session.get_modelmeta().custom_metadata_map
        self._window, self._hop = int(facts["T"]), int(facts["decode_chunk_len"])

    def open(self) -> ZipformerStream:
        return ZipformerStream(self._window, empty_states(self._states))

    def step(self, streams: Sequence[ZipformerStream]) -> list[Frames]:
        return [self._step(stream) for stream in streams]

    def _step(self, stream: ZipformerStream) -> Frames:
        feed = {"x": stream.features.peek(self._window)[None]}
        (log_probs,), *states = self._session.run(self._outputs, feed | stream.states)
        times = step_times(stream.steps, len(log_probs), self._hop * FRAME_SECONDS)
        stream.states = dict(zip(stream.states, states, strict=True))
        stream.features.drop(self._hop)
        stream.steps += 1
        return Frames(log_probs, times)


def load(name: str, graph: str, files: dict[str, Path], source: Source) -> Zipformer:
    units = _units(files, source)
    if TABLE in files:
        with source.reading(TABLE):
            json.loads(files[TABLE].read_bytes())
    with source.reading(graph):
        model = Zipformer(name, files[graph], units, files.get(TABLE))
        warm_up(model)
    return model


def _units(files: dict[str, Path], source: Source) -> list[str]:
    for name, read in ((TOKENS, read_tokens), (UNITS, read_units)):
        if name in files:
            with source.reading(name):
                return read(files[name])
    raise ModelError(
        f"Neither {TOKENS} nor {UNITS} is beside the model. Get one from {source.page}."
    )


def read_tokens(path: Path) -> list[str]:
    """The units by id. The lines are not in that order: the blank is first, with the last id."""
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines() if line)
    return _by_id({unit: int(number) for unit, number in rows})


def read_units(path: Path) -> list[str]:
    """The same from the JSON table, which counts from the blank where the graph ends with it."""
    table = json.loads(path.read_bytes())
    return _by_id({unit: (number - 1) % len(table) for unit, number in table.items()})


def _by_id(ids: dict[str, int]) -> list[str]:
    if _BLANK not in ids or sorted(ids.values()) != list(range(len(ids))):
        raise ValueError("some units are missing")
    return sorted(ids, key=ids.__getitem__)
