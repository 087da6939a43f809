"""The few most probable units of every frame, and what they say about another reading."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from quran_demo.quran import script
from quran_demo.quran.alphabet import Alphabet

_KEPT = 8  # units a frame: 3 MB an hour instead of 90
_HOPELESS = 16.0  # nats
_LONGEST_UNIT = 3  # symbols


class Posteriors:
    def __init__(self, units: Sequence[str], blank: int, alphabet: Alphabet) -> None:
        self._symbols = [
            "" if at == blank else alphabet.reduce(unit) for at, unit in enumerate(units)
        ]
        self._frames: list[tuple[bytes, bytes]] = []

    def __len__(self) -> int:
        return len(self._frames)

    def add(self, log_probs: NDArray[np.float32]) -> None:
        units = np.argpartition(-log_probs, _KEPT, axis=1)[:, :_KEPT]
        kept = np.take_along_axis(log_probs, units, axis=1)
        regrets = (kept.max(axis=1, keepdims=True) - kept).astype(np.float16)
        rows = zip(units.astype(np.uint16), regrets, strict=True)
        self._frames += [(unit.tobytes(), regret.tobytes()) for unit, regret in rows]

    def regret(self, frames: range, readings: Iterable[str]) -> float:
        """How much less likely the best of these readings is than what was heard, in nats.

        A CTC forced alignment in which any units that spell the reading will do, so every lawful
        length of a madd counts. A unit that was not kept is taken to be as likely as the last one
        that was, which can only favour the reciter.
        """
        options = [self._options(frame) for frame in frames]
        return min(_align(options, reading) for reading in set(readings))

    def _options(self, frame: int) -> tuple[dict[str, float], float]:
        units, regrets = self._frames[frame]
        costs = np.frombuffer(regrets, np.float16).tolist()
        ranked = sorted(
            zip(costs, np.frombuffer(units, np.uint16).tolist(), strict=True), reverse=True
        )
        return {self._symbols[unit]: cost for cost, unit in ranked}, ranked[0][0]


def _align(frames: list[tuple[dict[str, float], float]], reading: str) -> float:
    paths = {(0, ""): 0.0}  # by symbols spelled and last unit
    for options, floor in frames:
        following: dict[tuple[int, str], float] = {}
        for (at, last), cost in paths.items():
            moves = [(at, ""), (at, last)]
            if at and reading[at - 1] in script.LONG_VOWELS:
                moves.append((at, reading[at - 1]))  # a long madd may be written as two tokens
            ahead = {unit for unit in options if unit and reading.startswith(unit, at)}
            ahead.update(reading[at : at + size] for size in range(1, _LONGEST_UNIT + 1))
            moves += [(at + len(unit), unit) for unit in ahead]
            for move in moves:
                total = cost + options.get(move[1], floor)
                if total < following.get(move, _HOPELESS):
                    following[move] = total
        paths = following
    done = (cost for (at, _), cost in paths.items() if at == len(reading))
    return min(min(done, default=math.inf), _HOPELESS)
