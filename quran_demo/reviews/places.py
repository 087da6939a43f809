"""The places worth hearing in a review, and the words that a student keeps missing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from quran_demo.quran import text
from quran_demo.reviews.format import Decision, Mark, Suggestion
from quran_demo.reviews.review import Review

_MISSED = ("mistake", "stuck", "tajweed", "accepted")
_LONGEST_TINT = 500  # words; an imported span can be as long as the Qur'an


@dataclass(frozen=True)
class WeakWord:
    word: int
    confirmed: int  # reviews in which a teacher marked it or accepted a suggestion
    suggested: int  # reviews with only an undecided finding


def places(review: Review) -> list[Mark | Decision]:
    """Marks and suggestions in the order of the recording."""
    return sorted([*review.marks.values(), *review.suggestions], key=_position)


def subject(place: Mark | Decision) -> Mark | Suggestion:
    return place if isinstance(place, Mark) else place.suggestion


def words(span: Mark | Suggestion) -> range:
    """Every word concerned. A reference to an ayah stands for all of it."""
    whole_ayah = span.last_ref.count(":") == 1
    last = text.ayah(span.last_ref).words[-1] if whole_ayah else text.word_at(span.last_ref)
    first, last = sorted((text.word_at(span.ref), last))
    return range(first, last + 1)


def tints(found: Iterable[Mark | Decision]) -> dict[str, str]:
    """What the teacher made of each word: a mark's kind, `accepted`, `noted` or `dismissed`."""
    rank = {"dismissed": 0, "open": 1, "noted": 2, "accepted": 3}
    labelled = [(_label(each), each) for each in found]
    by_word = {
        word: label
        for label, each in sorted(labelled, key=lambda pair: rank.get(pair[0], len(rank)))
        for word in words(subject(each))[:_LONGEST_TINT]
    }
    return {text.word_ref(word): label for word, label in by_word.items() if label != "open"}


def weak_words(reviews: Iterable[Review]) -> list[WeakWord]:
    """Most often missed first. A span counts at its first word, and once in each review."""
    confirmed: Counter[int] = Counter()
    suggested: Counter[int] = Counter()
    for review in reviews:
        found = [each for each in places(review) if isinstance(each, Mark) or not each.note]
        starts = [(words(subject(each))[0], _label(each)) for each in found]
        sure = {word for word, label in starts if label in _MISSED}
        confirmed.update(sure)
        suggested.update({word for word, label in starts if label == "open"} - sure)
    weak = [WeakWord(word, confirmed[word], suggested[word]) for word in confirmed | suggested]
    return sorted(weak, key=lambda each: (-each.confirmed, -each.suggested, each.word))


def _label(place: Mark | Decision) -> str:
    if isinstance(place, Mark):
        return place.kind
    return "noted" if place.note and place.decision == "accepted" else place.decision


def _position(place: Mark | Decision) -> tuple[float, int]:
    return subject(place).start or 0.0, words(subject(place))[0]
