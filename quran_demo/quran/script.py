"""The phonetic script of quran-transcript: its units, their Latin reading, and what they mark.

A unit is a run of one letter with at most one sign after it. A run's length counts beats: `اا` is
a long a of two counts, `ببَ` a doubled b with its vowel.
"""

import re
from dataclasses import dataclass

CONSONANTS = "ءبتثجحخدذرزسشصضطظعغفقكلمنهوي"
SHORT_VOWELS = "َُِ"
LONG_VOWELS = "اۥۦ"
HIDDEN_NASALS = "ں۾"
_LETTERS = CONSONANTS + LONG_VOWELS + HIDDEN_NASALS + "ـٲ"
_SIGNS = SHORT_VOWELS + "ڇؙ۪ۜ"

UNIT = re.compile(f"([{_LETTERS}])\\1*[{_SIGNS}]?")
INVISIBLE = re.compile(r"[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")  # editors add these
FOREIGN = re.compile(f"[^{_LETTERS}{_SIGNS}\\s]")

_LATIN = dict(
    zip(
        CONSONANTS,
        [
            "ʾ",
            "b",
            "t",
            "th",
            "j",
            "ḥ",
            "kh",
            "d",
            "dh",
            "r",
            "z",
            "s",
            "sh",
            "ṣ",
            "ḍ",
            "ṭ",
            "ẓ",
            "ʿ",
            "gh",
            "f",
            "q",
            "k",
            "l",
            "m",
            "n",
            "h",
            "w",
            "y",
        ],
        strict=True,
    )
) | {"َ": "a", "ُ": "u", "ِ": "i", "۪": "e", "ں": "ṅ", "۾": "ṁ", "ٲ": "a", "ؙ": "ŭ"}
_LATIN |= {"ا": "ā", "ۥ": "ū", "ۦ": "ī", "ـ": "ē", "ڇ": "", "ۜ": ""}


@dataclass(frozen=True)
class MaddRule:
    name: str
    shortest: int
    longest: int


NATURAL = MaddRule("natural", 2, 2)
SEPARATED = MaddRule("separated", 2, 5)
LAZIM = MaddRule("lazim", 6, 6)
LIN = MaddRule("lin", 2, 6)
# By the length of the run in the lexicon, where each kind of madd has a length of its own.
MADDS = {
    2: NATURAL,
    3: SEPARATED,
    4: MaddRule("at a stop", 2, 6),
    5: MaddRule("connected", 4, 6),
    6: LAZIM,
}


def split(phonemes: str) -> list[str]:
    return [unit[0] for unit in UNIT.finditer(phonemes)]


def length(unit: str) -> int:
    return unit.count(unit[0])


def madd_rule(unit: str) -> MaddRule | None:
    """The kind of madd that a unit of the lexicon is, if it is one."""
    if unit[0] in LONG_VOWELS:
        return MADDS.get(length(unit))
    return LIN if unit[0] in "وي" and length(unit) == len(unit) > 2 else None


def canonical(unit: str) -> str:
    """A unit of the lexicon with the usual lengths: four counts for every free madd."""
    return unit[0] * 4 if unit[0] in LONG_VOWELS and length(unit) in (3, 5) else unit


def latin(phonemes: str) -> str:
    """A reading for people who do not know the script. It does not show how long a madd is."""
    once = re.sub(f"([{LONG_VOWELS}{HIDDEN_NASALS}ـ])\\1+", r"\1", phonemes)
    merged = re.sub("َ(?=ا)|ُ(?=ۥ)|ِ(?=ۦ)|۪(?=ـ)", "", re.sub(r"(.)\1{2,}", r"\1\1", once))
    return "".join(_LATIN.get(char, char) for char in merged)
