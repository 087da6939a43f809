"""References and display text. Inside the package a word is its position in the whole text."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from quran_text import Mushaf

from quran_demo.wording import Message

MUSHAF = Mushaf.hafs()
WORD_COUNT: int = MUSHAF.word_count
FONT: Path = MUSHAF.font.path


@dataclass(frozen=True)
class Surah:
    number: int
    arabic: str
    latin: str
    ayah_count: int

    @property
    def name(self) -> Message:
        return Message.of({"en": self.latin, "ar": self.arabic})


@dataclass(frozen=True)
class Ayah:
    surah: int
    number: int
    index: int  # in AYAT
    words: range

    @property
    def ref(self) -> str:
        return f"{self.surah}:{self.number}"

    @property
    def marker(self) -> str:
        """The numbered rosette that ends it."""
        return str(MUSHAF.ayah(self.surah, self.number).marker)

    @property
    def opens_with_basmala(self) -> bool:
        """Whether a basmala stands above it as a heading. In al-Fatiha it is an ayah itself."""
        return self.number == 1 and self.surah not in (1, 9)

    @property
    def ends_surah(self) -> bool:
        return self.number == SURAHS[self.surah].ayah_count


SURAHS = {s.number: Surah(s.number, s.name_ar, s.name_en, s.ayah_count) for s in MUSHAF.surahs}
AYAT = [
    Ayah(ayah.surah.number, ayah.number, index, range(ayah.start, ayah.end))
    for index, ayah in enumerate(MUSHAF.ayahs)
]
_BY_REF = {ayah.ref: ayah for ayah in AYAT}
_STARTS = [ayah.words.start for ayah in AYAT]


def ayah(ref: str) -> Ayah:
    """The ayah of `2:255` or `2:255:3`."""
    return _BY_REF[":".join(ref.split(":")[:2])]


def ayah_at(word: int) -> Ayah:
    return AYAT[bisect_right(_STARTS, word) - 1]


def ayat_in(words: range) -> list[Ayah]:
    """Every ayah that has a word in the range."""
    return AYAT[ayah_at(words[0]).index : ayah_at(words[-1]).index + 1] if words else []


def word_ref(word: int) -> str:
    home = ayah_at(word)
    return f"{home.ref}:{word - home.words.start + 1}"


def word_at(ref: str) -> int:
    """The position of `2:255:3`, or of the first word of `2:255`."""
    _, _, *number = ref.split(":")
    return ayah(ref).words[int(number[0]) - 1 if number else 0]


def spelling(word: int) -> str:
    """The word as printed, without pause signs."""
    return str(MUSHAF.words[word])


@cache
def display(word: int) -> str:
    """The word as printed, with its pause signs."""
    return str(MUSHAF.word_at(word).render(marks=True))


BASMALA = " ".join(spelling(word) for word in AYAT[0].words)
