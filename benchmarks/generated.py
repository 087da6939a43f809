"""Following and judging on generated phoneme strings: `python -m benchmarks.generated`."""

import argparse
from random import Random

from tqdm import tqdm

from benchmarks import readings
from quran_demo.evaluation import measures
from quran_demo.quran.text import AYAT
from quran_demo.take import analyze_phonemes

_NOISE = 0.1


def _share(name: str, outcomes: list[bool]) -> None:
    print(
        f"{100 * sum(outcomes) / len(outcomes):6.2f}%  {name} ({sum(outcomes)}/{len(outcomes)})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027, help="thresholds were set on seed 1")
    parser.add_argument("--every", type=int, default=1, help="start a reading at every nth ayah")
    parser.add_argument("--mistakes", type=int, default=300, help="to plant of each kind")
    args = parser.parse_args()
    rng = Random(args.seed)

    passages = [
        readings.passage_from(ayah, rng.choice((1, 1, 2, 3))) for ayah in AYAT[:: args.every]
    ]
    lawful = [readings.lawful(ayat, rng) for ayat in tqdm(passages, leave=False, disable=None)]
    right, clean = [], []
    for reading in lawful:
        report = analyze_phonemes(reading.phonemes)
        right.append(measures.right_ayat(report.ayat, reading.ayat))
        clean.append(not report.findings)
        if not (right[-1] and clean[-1]):
            print(
                "   missed",
                *(a.ref for a in reading.ayat),
                "as",
                *report.ayat,
                *(f.message for f in report.findings),
                reading.phonemes,
            )
    _share("lawful readings with the right ayat", right)
    _share("lawful readings with no finding", clean)

    inventory = sorted({unit for reading in lawful for unit in reading.units})
    long = [reading for reading in lawful if sum(len(ayah.words) for ayah in reading.ayat) >= 8]
    noisy = (readings.noisy(reading, _NOISE, inventory, rng) for reading in long)
    right = [measures.right_ayat(analyze_phonemes(r.phonemes).ayat, r.ayat) for r in noisy]
    _share(f"readings of 8 words or more with {_NOISE:.0%} noise and the right ayat", right)

    for kind in readings.WORD_MISTAKES + readings.SOUND_MISTAKES:
        wrong = (readings.with_mistake(kind, rng) for _ in range(args.mistakes))
        found = [
            measures.finds(analyze_phonemes(r.phonemes).findings, r.planted or 0) for r in wrong
        ]
        _share(f"planted mistakes found: {kind}", found)


if __name__ == "__main__":
    main()
