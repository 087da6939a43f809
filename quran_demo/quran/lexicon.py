"""Each word's lawful pronunciations, read from the generated lexicon."""

import json
import lzma
import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from quran_demo.assets import ASSETS
from quran_demo.quran.alphabet import PHONEMES, TEXT, Alphabet
from quran_demo.quran.text import AYAT, WORD_COUNT, Ayah
from quran_demo.report import Formula

LEXICON = ASSETS / "lexicon.tsv.xz"

# What is said around a recitation. Their words are numbered on from the Qur'an's last.
FORMULAS: dict[Formula, str] = {
    "istiadha": "أَعُوذُ بِٱللَّهِ مِنَ ٱلشَّيْطَانِ ٱلرَّجِيمِ",
    "basmala": "بِسْمِ ٱللَّهِ ٱلرَّحْمَـٰنِ ٱلرَّحِيمِ",
    "takbir": "ٱللَّهُ أَكْبَرُ",
    "amin": "ءَامِينَ",
    "closing": "صَدَقَ ٱللَّهُ ٱلْعَظِيمُ",
}
_EDGES = accumulate((len(words.split()) for words in FORMULAS.values()), initial=WORD_COUNT)
FORMULA_WORDS = {
    name: range(*edges) for name, edges in zip(FORMULAS, pairwise(_EDGES), strict=True)
}

# Whether the word starts and whether it ends a breath, for each cell after the spelling.
_CELLS = ((False, False), (True, False), (False, True), (True, True))
_LIN = re.compile(r"([وي])\1\1+(?![وي\u064e-\u0650])")
_FINAL_DOUBLE = re.compile(r"([^اۥۦ])\1+(?=ڇ?$)")


@dataclass(frozen=True, slots=True, eq=False)
class Form:
    """One way to say a word."""

    text: str
    symbols: str
    starts: bool  # after a breath, not joined to the word before
    stops: bool
    other_route: bool = False  # lawful in Hafs, but not by al-Shatibiyyah


@cache
def lines() -> list[str]:
    """The generator's stamp, then one line a word."""
    return lzma.decompress(LEXICON.read_bytes()).decode().split("\n")


def formula_at(word: int) -> Formula | None:
    if word < WORD_COUNT:
        return None
    return next(name for name, words in FORMULA_WORDS.items() if word in words)


def imlai(word: int) -> str:
    """The everyday spelling with its vowels, as a FastConformer writes it."""
    return lines()[word + 1].partition("\t")[0].replace("ٰ", "").replace("ـ", "")


def phonemes(word: int, starts: bool, stops: bool) -> str:
    """The usual one of a word's four forms."""
    return lines()[word + 1].split("\t")[1 + starts + 2 * stops].partition("/")[0]


def breath(words: range) -> list[str]:
    """The phonemes of each word when they are said in one breath."""
    return [phonemes(word, word == words[0], word == words[-1]) for word in words]


class Lexicon:
    """The forms in one alphabet, with those of a model's own phoneme table if it has one."""

    def __init__(self, alphabet: Alphabet, table: Path | None = None) -> None:
        self.alphabet = alphabet
        self._forms: dict[int, tuple[Form, ...]] = {}
        self._from_table = _table_forms(table) if table else {}

    def forms(self, word: int) -> tuple[Form, ...]:
        if word not in self._forms:
            found = _spelled(word) if self.alphabet is TEXT else _pronounced(lines()[word + 1])
            self._forms[word] = found + self._from_table.get(word, ())
        return self._forms[word]

    @cached_property
    def usual(self) -> list[str]:
        """The symbols of every word of the Qur'an, each ayah read in one breath."""
        if self.alphabet is TEXT:
            words = [imlai(word) for word in range(WORD_COUNT)]
        else:
            words = [word for ayah in AYAT for word in breath(ayah.words)]
        return self._reduce_all(words)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The symbols of every word in any form, to tell another word from a garbled one."""
        if self.alphabet is TEXT:
            return frozenset(self.usual)
        cells = {cell for line in set(lines()[1:]) for cell in line.split("\t")[1:]}
        return frozenset(self._reduce_all([cell.partition("/")[0] for cell in cells]))

    def _reduce_all(self, words: list[str]) -> list[str]:
        distinct = list(set(words))
        reduced = self.alphabet.reduce("\n\t".join(distinct)).split("\n")
        symbols = dict(zip(distinct, reduced, strict=True))
        return [symbols[word] for word in words]


def _spelled(word: int) -> tuple[Form, ...]:
    return (Form(imlai(word), TEXT.reduce(imlai(word)), starts=False, stops=False),)


@cache
def _pronounced(line: str) -> tuple[Form, ...]:
    forms = []
    for cell, (starts, stops) in zip(line.split("\t")[1:], _CELLS, strict=True):
        for way in cell.split("/"):
            full = way.removesuffix("*")
            # A lin may be short, and a doubled letter cannot be heard as double at a stop.
            short = _LIN.sub(r"\1", full)
            plain_mim = full.replace("۾", "م")  # the lips may close on a hidden mim
            for form in dict.fromkeys([full, plain_mim, short, _FINAL_DOUBLE.sub(r"\1", short)]):
                forms.append(Form(form, PHONEMES.reduce(form), starts, stops, way != full))
    return tuple(forms)


def _table_forms(table: Path) -> dict[int, tuple[Form, ...]]:
    entries = json.loads(table.read_bytes())
    forms = {}
    for ayah in AYAT:
        forms.update(_differing(ayah, entries[ayah.ref]["aya_phoneme"].replace(" ", "")))
    return forms


def _differing(ayah: Ayah, theirs: str) -> dict[int, tuple[Form, ...]]:
    """Cut the table's ayah at our word edges, and keep the words that sound different."""
    ours = breath(ayah.words)
    if PHONEMES.reduce("".join(ours)) == PHONEMES.reduce(theirs):
        return {}
    forms: dict[int, tuple[Form, ...]] = {}
    for word, usual, part in zip(ayah.words, ours, cut_like(ours, theirs), strict=True):
        if (symbols := PHONEMES.reduce(part)) != PHONEMES.reduce(usual):
            forms[word] = (Form(part, symbols, word == ayah.words[0], word == ayah.words[-1]),)
    return forms


def cut_like(parts: list[str], other: str) -> list[str]:
    """Cut `other` where its alignment with the joined parts crosses their edges."""
    whole = "".join(parts)
    position = [len(other)] * (len(whole) + 1)
    for op in Levenshtein.opcodes(whole, other):
        for at in range(op.src_start, op.src_end):
            position[at] = min(op.dest_start + at - op.src_start, op.dest_end)
    edges = [0, *(position[edge] for edge in accumulate(map(len, parts)))]
    return [other[start:stop] for start, stop in pairwise(edges)]
