"""Mistakes planted in real audio, and a test of memorisation.

`python -m benchmarks.splices MANIFEST` cuts correct recordings into words, at the edges that the
model itself finds, and puts them together again wrongly. Every kind of finding is switched on
here, so that the figures can decide which ones the model is trusted with.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from quran_demo import audio, take
from quran_demo.audio import Samples
from quran_demo.evaluation import manifest, measures
from quran_demo.quran import text
from quran_demo.recognizers.base import Model
from quran_demo.recognizers.builtin import GRAPH, Builtin
from quran_demo.report import Report
from quran_demo.tracking.thresholds import BUILTIN, ZIPFORMER
from training.realign import FRAME, loudness, onset

_FEWEST_WORDS = 6
_LONGEST_SECONDS = 60


@dataclass(frozen=True)
class Piece:
    word: int
    samples: Samples
    units: list[str]


def hear(model: Model[Any], parts: list[Samples]) -> Report:
    listener = take.Take(model)
    listener.feed(np.concatenate(parts))
    return listener.finish()


def pieces(samples: Samples, report: Report) -> list[Piece]:
    """The clip's words, if it was followed straight through."""
    words = [text.word_at(word.ref) for word in report.words]
    if len(words) < _FEWEST_WORDS or words != list(range(words[0], words[0] + len(words))):
        return []
    levels, starts = loudness(samples), [token.start or 0.0 for token in report.tokens]
    firsts = [starts.index(word.start or 0.0) for word in report.words]
    edges = [FRAME * onset(levels, starts, token) if token else 0 for token in firsts]
    return [
        Piece(word, samples[start:stop], [s.expected for s in entry.sounds if s.expected])
        for word, entry, (start, stop) in zip(
            words, report.words, pairwise([*edges, len(samples)]), strict=True
        )
    ]


def planted(said: list[Piece], rng: Random) -> Iterator[tuple[str, int, list[Piece]]]:
    at = rng.randrange(1, len(said) - 1)
    yield "word cut out", said[at].word, said[:at] + said[at + 1 :]
    at = rng.randrange(1, len(said) - 1)
    near = [piece.units for piece in said[max(at - 2, 0) : at + 2]]
    if others := [piece for piece in said[1:-1] if piece.units not in near]:
        yield "word spliced in", said[at].word, [*said[:at], rng.choice(others), *said[at:]]
    for ayah in text.ayat_in(range(said[0].word, said[-1].word))[1:-1][:3]:
        yield "ayah skipped", ayah.words[0], [p for p in said if p.word not in ayah.words]


def _errors(model: Model[Any], said: list[Piece]) -> int:
    heard = [token.text for token in hear(model, [piece.samples for piece in said]).tokens]
    return measures.unit_errors(heard, [unit for piece in said for unit in piece.units], True)


def measure(model: Model[Any], samples: Samples, rng: Random) -> Counter[str]:
    report = hear(model, [samples])
    counts = Counter(f"false {finding.kind}" for finding in report.findings)

    if not (said := pieces(samples, report)):
        return counts
    for kind, word, wrong in planted(said, rng):
        findings = hear(model, [piece.samples for piece in wrong]).findings
        counts[f"planted {kind}"] += 1
        counts[f"shipped {kind}"] += measures.finds(
            (f for f in findings if f.kind in BUILTIN.findings), word
        )
        counts.update(
            f"{'true' if measures.finds([f], word) else 'false'} {f.kind}" for f in findings
        )
    counts["units"] = sum(len(piece.units) for piece in said)
    counts["in order"] = _errors(model, said)
    counts["shuffled"] = _errors(model, rng.sample(said, len(said)))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--half", choices=("tune", "report"), default="report")
    parser.add_argument("--graph", type=Path, default=GRAPH)
    args = parser.parse_args()
    take.FAMILIES["builtin"] = (
        take.FAMILIES["builtin"][0],
        replace(BUILTIN, findings=ZIPFORMER.findings),
    )
    model, rng = Builtin(args.graph), Random(2027)
    counts: Counter[str] = Counter()
    for row in manifest.read(args.manifest, manifest.Row):
        if row.file and row.half == args.half and row.surah and row.correct and not row.doubtful:
            samples = audio.read(args.manifest.parent / row.file)
            counts.update(
                measure(model, samples, rng) if len(samples) < _LONGEST_SECONDS * audio.RATE else {}
            )
    for kind in ("word cut out", "word spliced in", "ayah skipped"):
        print(f"{kind}: {counts[f'shipped {kind}']} of {counts[f'planted {kind}']} found")
    for kind in sorted(ZIPFORMER.findings):
        state = "on" if kind in BUILTIN.findings else "off"
        true, false = counts[f"true {kind}"], counts[f"false {kind}"]
        print(f"{kind} ({state}): {true} findings at a planted mistake, {false} elsewhere")
    ordered, shuffled = (
        100 * counts[order] / counts["units"] for order in ("in order", "shuffled")
    )
    print(f"madd-blind PER: {ordered:.1f}% in order, {shuffled:.1f}% shuffled")
    print(f"memorisation: {shuffled / ordered:.2f} times")


if __name__ == "__main__":
    main()
