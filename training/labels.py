"""The built-in model's units, and the canonical label of a manifest row."""

import re
from functools import cache

from quran_transcript import Aya, MoshafAttributes, chunck_phonemes, quran_phonetizer
from quran_transcript import alphabet as quran_alphabet

from training.corpus import Row

_CONSONANTS = "ءبتثجحخدذرزسشصضطظعغفقكلمنهوي"
_VOWELS = "َُِ"
_QALQALA = "قطبجد"

# The shortest lawful lengths. Training changes the tempo, so a length in a label would be
# something to memorise, not something to hear.
_READING = MoshafAttributes(
    rewaya="hafs", madd_monfasel_len=2, madd_mottasel_len=4, madd_mottasel_waqf=4, madd_aared_len=2
)


def _units() -> list[str]:
    units = ["اا", "ۥۥ", "ۦۦ", "ںںں", "۾۾۾"]
    for letter in _CONSONANTS:
        nasal = letter in "من"
        closed = "ڇ" if letter in _QALQALA else ""
        units += [letter + vowel for vowel in ("", *_VOWELS, *closed)]
        units += [letter * (4 if nasal else 2) + vowel for vowel in _VOWELS]
        units.append(letter * (3 if nasal else 2) + closed)
    return units + [letter * 3 + vowel for letter in "وي" for vowel in _VOWELS]


UNITS = _units()
BLANK = len(UNITS)
_IDS = {unit: index for index, unit in enumerate(UNITS)}


def encode(phonemes: str) -> list[int] | None:
    """Unit ids with every madd cut to two counts; None for the few one-off sounds (imala...)."""
    short = re.sub(r"([اۥۦ])\1+", r"\1\1", phonemes.replace("ۜ", "")).replace("ييييي", "ي")
    units = chunck_phonemes(short)
    return [_IDS[unit] for unit in units] if all(unit in _IDS for unit in units) else None


def canonical(row: Row) -> list[int] | None:
    texts = [_ayah(row.surah, ayah) for ayah in row.ayat]
    breaths = [" ".join(texts)] if row.joined and texts else texts
    if "basmala" in row.prefix:
        breaths.insert(0, _ayah(1, 1))
    if "istiadha" in row.prefix:
        breaths.insert(0, quran_alphabet.istiaatha.uthmani)
    return encode("".join(_phonemes(text) for text in breaths))


@cache
def _text() -> Aya:
    return Aya()


def _ayah(surah: int, ayah: int) -> str:
    return str(_text().set_new(surah, ayah).get().uthmani)


@cache
def _phonemes(text: str) -> str:
    return str(quran_phonetizer(text, _READING).phonemes).replace(" ", "")
