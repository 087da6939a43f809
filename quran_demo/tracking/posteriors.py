"""The few most probable units of every frame, and what they say about another reading."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from quran_demo.quran import script

_KEPT = 8  # units a frame: 3 MB an hour instead of 90
_HOPELESS = 16.0  # nats
_FRAME = np.dtype([("units", "<u2", _KEPT), ("regrets", "<f2", _KEPT)])
_LONGEST_UNIT = 3  # symbols


class Posteriors:
    def __init__(self, symbols: Sequence[str], frames: bytes = b"") -> None:
        """`symbols` spells each unit of the model; the blank is the empty string."""
        self.symbols = symbols
        self.frames = bytearray(frames)
        if frames and np.frombuffer(frames, _FRAME)["units"].max() >= len(symbols):
            raise ValueError("The frames name a unit that the model does not have.")

    def __len__(self) -> int:
        return len(self.frames) // _FRAME.itemsize

    def add(self, log_probs: NDArray[np.float32]) -> None:
        rows = np.empty(len(log_probs), _FRAME)
        rows["units"] = np.argpartition(-log_probs, _KEPT, axis=1)[:, :_KEPT]
        kept = np.take_along_axis(log_probs, rows["units"].astype(np.intp), axis=1)
        rows["regrets"] = np.minimum(kept.max(axis=1, keepdims=True) - kept, _HOPELESS)
        self.frames += rows.tobytes()

    def regret(self, frames: range, readings: Iterable[str]) -> float:
        """How much less likely the best of these readings is than what was heard, in nats.

        A CTC forced alignment in which any units that spell the reading will do, so every lawful
        length of a madd counts. A unit that was not kept is taken to be as likely as the last one
        that was, which can only favour the reciter.
        """
        size = _FRAME.itemsize
        rows = np.frombuffer(self.frames[frames.start * size : frames.stop * size], _FRAME)
        options = list(map(self._options, rows["regrets"].tolist(), rows["units"].tolist()))
        return min(_align(options, reading) for reading in set(readings))

    def _options(self, regrets: list[float], units: list[int]) -> tuple[dict[str, float], float]:
        ranked = sorted(zip(regrets, units, strict=True), reverse=True)
        return {self.symbols[unit]: regret for regret, unit in ranked}, ranked[0][0]


def _align(frames: list[tuple[dict[str, float], float]], reading: str) -> float:
    long_units = {unit for options, _ in frames for unit in options if len(unit) > _LONGEST_UNIT}
    moves = [_moves(reading, at, long_units) for at in range(len(reading) + 1)]
    paths = {(0, ""): 0.0}  # by symbols spelled and last unit
    for options, floor in frames:
        following: dict[tuple[int, str], float] = {}
        cheapest: dict[int, float] = {}
        for (at, last), cost in paths.items():
            if cost < cheapest.get(at, _HOPELESS):
                cheapest[at] = cost
            if last and (held := cost + options.get(last, floor)) < _HOPELESS:
                following[at, last] = held
        for at, cost in cheapest.items():
            for move in moves[at]:
                total = cost + options.get(move[1], floor)
                if total < following.get(move, _HOPELESS):
                    following[move] = total
        paths = following
    done = (cost for (at, _), cost in paths.items() if at == len(reading))
    return min(done, default=_HOPELESS)


def _moves(reading: str, at: int, long_units: set[str]) -> list[tuple[int, str]]:
    """What a frame may say after this much of the reading, and how much is spelled then."""
    ahead = {reading[at : at + size] for size in range(_LONGEST_UNIT + 1)}
    ahead.update(unit for unit in long_units if reading.startswith(unit, at))
    moves = [(at + len(unit), unit) for unit in ahead]
    if at and reading[at - 1] in script.LONG_VOWELS:
        moves.append((at, reading[at - 1]))  # a long madd may be written as two tokens
    return moves
