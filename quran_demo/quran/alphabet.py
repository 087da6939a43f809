"""The two alphabets that models write, each reduced to the symbols that tracking compares.

Symbols leave out what a correct reciter is free to vary: how long a madd or a ghunna is held,
whether a nun is hidden, whether a letter bounces.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from quran_demo.quran import script

_HELD = re.compile(f"([{script.LONG_VOWELS}{script.HIDDEN_NASALS}ـ])\\1+")
_UNIT_OR_SIGN = re.compile(f"{script.UNIT.pattern}|\\S")
_BEYOND_DOUBLE = re.compile(r"(.)\1\1+")
_SOUND_FOLDS = str.maketrans("ں۾ٲ۪ـ", "نمءِۦ")
_SOUNDS = script.CONSONANTS + script.SHORT_VOWELS + script.LONG_VOWELS
_NOT_SOUND = re.compile(f"[^{_SOUNDS}\n]")

_LETTER_FOLDS = str.maketrans("أإآٱؤئىة", "ااااءءيه")
_LETTERS = script.CONSONANTS + "ا"
_NOT_LETTER = re.compile(f"[^{_LETTERS}\n]")
_GRAPHEME = re.compile("[ء-يٱ][ً-ْ]*")


@dataclass(frozen=True)
class Alphabet:
    name: Literal["phonemes", "text"]
    inventory: str
    reduce: Callable[[str], str]  # text to symbols; keeps line ends
    units: Callable[[str], list[str]]  # text to the columns of a diff
    unit_key: Callable[[str], str]  # equal for units that differ only lawfully


def _sounds(phonemes: str) -> str:
    short = _BEYOND_DOUBLE.sub(r"\1\1", _HELD.sub(r"\1", phonemes))
    return _NOT_SOUND.sub("", short.translate(_SOUND_FOLDS))


def _units(phonemes: str) -> list[str]:
    """A word's edge can fall inside a token, and leave the next word starting with a bare vowel."""
    return [unit[0] for unit in _UNIT_OR_SIGN.finditer(phonemes)]


def _sound_key(unit: str) -> str:
    return unit[0] if script.madd_rule(unit) else _HELD.sub(r"\1", unit).removesuffix("ۜ")


def _letters(text: str) -> str:
    return _NOT_LETTER.sub("", text.translate(_LETTER_FOLDS))


def _grapheme_key(unit: str) -> str:
    return unit[0] + "".join(sorted(unit[1:].replace("ْ", "")))


PHONEMES = Alphabet("phonemes", _SOUNDS, _sounds, _units, _sound_key)
TEXT = Alphabet("text", _LETTERS, _letters, _GRAPHEME.findall, _grapheme_key)
