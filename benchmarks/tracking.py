"""What following costs, without a model: `python -m benchmarks.tracking`."""

from random import Random
from statistics import median, quantiles
from time import process_time

from benchmarks import readings
from quran_demo.quran import text
from quran_demo.quran.alphabet import PHONEMES
from quran_demo.tokens import Token
from quran_demo.tracking.thresholds import ZIPFORMER
from quran_demo.tracking.tracker import Tracker

_UNITS_A_SECOND = 4.0  # the phone recordings that were measured have 3 to 4
_CHUNK = 2  # tokens in 0.48 s


def _tokens(units: list[str]) -> list[Token]:
    return [Token(unit, at / _UNITS_A_SECOND, pause=0.2) for at, unit in enumerate(units)]


def _take(tokens: list[Token], live: bool) -> float:
    started, tracker = process_time(), Tracker(PHONEMES, ZIPFORMER)
    for at in range(0, len(tokens), _CHUNK):
        tracker.push(tokens[at : at + _CHUNK])
        if live:
            tracker.live()
    tracker.finish()
    return process_time() - started


def _locating(tokens: list[Token]) -> float:
    """All the work until the live report first places the reciter."""
    started, tracker = process_time(), Tracker(PHONEMES, ZIPFORMER)
    for at in range(0, len(tokens), _CHUNK):
        tracker.push(tokens[at : at + _CHUNK])
        if (report := tracker.live()).words or report.candidates:
            break
    return process_time() - started


def main() -> None:
    rng = Random(2027)
    Tracker(PHONEMES, ZIPFORMER)
    starts = (
        readings.lawful(readings.passage_from(ayah, 2), rng) for ayah in rng.sample(text.AYAT, 200)
    )
    times = [1000 * _locating(_tokens(reading.units)) for reading in starts]
    slow = quantiles(times, n=20)[-1]
    print(f"to locate: median {median(times):.1f} ms, 95th percentile {slow:.1f} ms")

    clean = readings.lawful(readings.passage_from(text.ayah("2:1"), 200), rng)
    noisy = readings.noisy(clean, 0.1, sorted(set(clean.units)), rng)
    for name, reading in (("clean", clean), ("10% noise", noisy)):
        for live in (False, True):
            short, long = (
                _take(_tokens(reading.units[: int(60 * m * _UNITS_A_SECOND)]), live)
                for m in (6, 60)
            )
            print(
                f"{name}, {'a live report for each chunk' if live else 'following and judging'}: "
                f"{1000 * long / 3600:.2f} ms an audio second; "
                f"60 minutes cost {long / short:.1f} times 6"
            )


if __name__ == "__main__":
    main()
