"""Name the differences inside one word, and say which of them could be the reciter's."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from rapidfuzz.distance import Levenshtein

from quran_demo.quran import script, text
from quran_demo.quran.alphabet import PHONEMES
from quran_demo.tracking import confusions
from quran_demo.tracking.matching import Match

_VOWELS = script.SHORT_VOWELS + script.LONG_VOWELS
_VOWEL_NAMES = {"َ": "fatha (a)", "ُ": "damma (u)", "ِ": "kasra (i)"}
_EASILY_LOST = "ءوف"  # at the start of a word, where there may have been a pause


@dataclass(frozen=True)
class Slip:
    """`kind` is None for a difference that is never graded or that has no simple name."""

    kind: Literal["letter", "vowel", "madd"] | None
    message: str = ""
    usual: bool = True  # a mistake that people make, not only models
    noise: int = 1  # how much doubt it casts on the words around it


_UNGRADED = Slip(None, noise=0)


def slips(match: Match, raw: str, lengths: bool) -> list[Slip]:
    """`raw` is the word as the model wrote it; `lengths` whether its madd lengths mean anything."""
    found = [_named(match, *block) for block in _blocks(match.form.symbols, match.said)]
    if lengths and _lazim_cut(match.form.text, raw):
        word = text.spelling(match.word)
        found.append(Slip("madd", f"the six-count madd in {word} was cut to two"))
    return found


def _blocks(expected: str, said: str) -> Iterator[tuple[int, str, str]]:
    """Each run of differences: where in `expected`, what stands there, and what was heard."""
    at = said_at = 0
    for block in Levenshtein.opcodes(expected, said).as_matching_blocks():
        if (block.a, block.b) != (at, said_at):
            yield at, expected[at : block.a], said[said_at : block.b]
        at, said_at = block.a + block.size, block.b + block.size


def _named(match: Match, at: int, expected: str, heard: str) -> Slip:
    symbols, word = match.form.symbols, text.spelling(match.word)
    before, after = symbols[at - 1 : at], symbols[at + len(expected) :][:1]
    if _is_junction(match, at, expected, heard):
        return _UNGRADED
    if all(symbol in _VOWELS for symbol in expected + heard):
        return _vowel(word, before, expected, heard, final=not after)
    if len(expected + heard) == 1 and (letter := expected + heard) in (before, after):
        verb = "was not doubled" if expected else "was heard doubled"
        return Slip("vowel", f"{letter} in {word} {verb} (shadda)")
    letters = {symbol for symbol in expected if symbol not in _VOWELS}
    if len(letters) == 1 and not heard and len(expected) <= 3:
        if at == 0 and match.form.starts:
            return _UNGRADED  # models often miss the first sound after a pause
        usual = at > 0 or expected[0] not in _EASILY_LOST
        return Slip("letter", f"{letters.pop()} in {word} was not heard", usual)
    if len(set(expected)) == len(set(heard)) == 1 and letters and heard[0] not in _VOWELS:
        usual = heard[0] in confusions.LEARNERS.get(expected[0], "")
        return Slip("letter", f"{expected[0]} heard as {heard[0]} in {word}", usual, int(not usual))
    return Slip(None, noise=max(len(expected), len(heard)))


def _is_junction(match: Match, at: int, expected: str, heard: str) -> bool:
    """Ikhfa, idgham, iqlab and ghunna, and the vowel that joins a tanwin to the next word."""
    symbols, changed = match.form.symbols, expected + heard
    if at == 0 and len(changed) == 1 and symbols.startswith(changed * (2 if expected else 1)):
        return True
    if not set(changed) <= set("نمِ") or not set(changed) & set("نم"):
        return False
    units = script.split(match.form.text)
    ends = accumulate(len(PHONEMES.reduce(unit)) for unit in units)
    unit = next((unit for unit, end in zip(units, ends, strict=True) if end > at), "")
    tanwin_or_sakin = not match.form.stops and at + len(expected) == len(symbols)
    return tanwin_or_sakin or bool(expected and unit[:1] in script.HIDDEN_NASALS)


def _vowel(word: str, letter: str, expected: str, heard: str, final: bool) -> Slip:
    if not heard and expected in script.LONG_VOWELS:
        return Slip("madd", f"the long {script.latin(expected)} in {word} was not held")
    if not expected and (final or letter in "قطبجد"):
        return _UNGRADED  # a drawn-out ending, or the bounce of a qalqala
    if not expected and heard in script.LONG_VOWELS:
        return Slip("vowel", f"a short vowel in {word} was heard as a long {script.latin(heard)}")
    if len(expected) > 2 or len(heard) > 2:
        return Slip(None, noise=2)
    names = [_VOWEL_NAMES.get(part, script.latin(part) or "sukun") for part in (expected, heard)]
    return Slip("vowel", f"{names[0]} heard as {names[1]} in {word}")


def _lazim_cut(form: str, raw: str) -> bool:
    expected, heard = (
        [unit for unit in script.split(phonemes) if unit[0] in script.LONG_VOWELS]
        for phonemes in (form, raw)
    )
    return len(expected) == len(heard) and any(
        script.madd_rule(one) is script.LAZIM and script.length(two) <= 2
        for one, two in zip(expected, heard, strict=True)
    )
