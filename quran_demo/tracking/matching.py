"""Match each visit of a stretch with the lawful form that is nearest to what was heard."""

from dataclasses import dataclass, replace

from rapidfuzz.distance import Levenshtein

from quran_demo.quran import text
from quran_demo.quran.lexicon import FORMULA_WORDS, Form, Lexicon
from quran_demo.report import Formula
from quran_demo.tracking import visits as visiting
from quran_demo.tracking.transcript import Transcript
from quran_demo.tracking.visits import Stretch, Visit

CRUMB = 2  # symbols: too few to be a word
_SHIFTS = (0, 1, -1, 2, -2, 3, -3)
_PAUSE = 0.12  # seconds of silence
_SLOW = 0.5  # seconds between two tokens that may hide a pause in echo or noise


@dataclass(frozen=True, slots=True)
class Match:
    """A visit to a word, with the form that it is judged against."""

    start: int
    stop: int
    word: int
    said: str
    form: Form
    lawful: tuple[Form, ...]
    cut_short: bool  # the start or the end of the form, where the reciter began or broke off

    @property
    def exact(self) -> bool:
        return self.said == self.form.symbols


@dataclass(frozen=True, slots=True)
class Gap:
    """Words that were passed over, just before symbol `start`."""

    start: int
    words: range


Step = Match | Gap | Visit


class Matcher:
    def __init__(self, lexicon: Lexicon, heard: Transcript) -> None:
        self._lexicon, self._heard = lexicon, heard

    def steps(self, stretch: Stretch) -> list[Step]:
        """Matches, gaps and asides in the order in which they happened."""
        visits = self._filled(self._tidied(self._doubted(self._trimmed(stretch.visits))))
        visits = self._without_crumbs(visits)
        words = [visit.word for visit in visits if visit.word is not None]
        steps: list[Step] = []
        count, furthest = 0, words[0]
        for visit in visits:
            if visit.word is None:
                steps.append(replace(visit, formula=visit.formula or self._formula(visit)))
                continue
            if visit.word > furthest + 1:
                steps.append(Gap(visit.start, range(furthest + 1, visit.word)))
            opens = not count or words[count - 1] >= visit.word
            closes = count + 1 == len(words) or words[count + 1] <= visit.word
            steps.append(self._match(visit, visit.word, opens, closes))
            count, furthest = count + 1, max(furthest, visit.word)
        return steps

    def _said(self, visit: Visit) -> str:
        return self._heard.said(visit.start, visit.stop)

    def _edits(self, visit: Visit) -> int:
        if visit.word is None:
            return visit.size
        return visiting.distance(self._lexicon, visit.word, self._said(visit))

    def _trimmed(self, visits: list[Visit]) -> list[Visit]:
        """Where a visit holds its word whole, what stands before or after that is stray."""
        result = visits[:1]
        for visit in visits[1:-1]:
            start, stop = visit.start, visit.stop
            if visit.word is not None and self._edits(visit):
                said = self._said(visit)
                whole = [f.symbols for f in self._lexicon.forms(visit.word) if f.symbols in said]
                if whole and len(said) - len(found := max(whole, key=len)) > 1:
                    start += said.index(found)
                    stop = start + len(found)
            result += [
                Visit(visit.start, start),
                replace(visit, start=start, stop=stop),
                Visit(stop, visit.stop),
            ]
        return visiting.merged([*result, *visits[1:][-1:]])

    def _doubted(self, visits: list[Visit]) -> list[Visit]:
        """A visit between its neighbours that is hardly its word is only stray sounds."""
        result = []
        for before, visit, after in zip(visits, visits[1:], visits[2:], strict=False):
            word = visit.word
            onward = word is not None and (before.word or -1) < word < (after.word or word + 1)
            unlike = onward and 2 * self._edits(visit) > visit.size
            result.append(Visit(visit.start, visit.stop) if unlike else visit)
        return visiting.merged([visits[0], *result, *visits[1:][-1:]])

    def _tidied(self, visits: list[Visit]) -> list[Visit]:
        """The path passes freely between a word's forms, so its edges can be a little off."""
        visits = list(visits)
        for at in range(len(visits) - 1):
            left, right = visits[at : at + 2]
            if left.formula or right.formula or not self._misfit((left, right)):
                continue
            edges = range(left.start + (not left.stray), right.stop + right.stray)
            cuts = (left.stop + shift for shift in _SHIFTS if left.stop + shift in edges)
            pairs = ((replace(left, stop=edge), replace(right, start=edge)) for edge in cuts)
            visits[at : at + 2] = min(pairs, key=self._misfit)
        return visiting.merged(visits)

    def _misfit(self, pair: tuple[Visit, Visit]) -> float:
        """A sound that fits nothing is better left stray than forced into a word."""
        return sum(self._edits(visit) * (0.4 if visit.stray else 1) for visit in pair)

    def _filled(self, visits: list[Visit]) -> list[Visit]:
        """Stray sounds where words are missing were an attempt at those words."""
        result = visits[:1]
        for before, visit, after in zip(
            visits, visits[1:], [*visits[2:], visits[-1]], strict=False
        ):
            missing = range(0)
            if visit.stray and before.word is not None and after.word is not None:
                missing = range(before.word + 1, after.word)
            expected = sum(map(len, self._lexicon.usual[missing.start : missing.stop]))
            if missing and visit.size >= max(expected / 4, CRUMB):
                result += visiting.shared_out(visit, self._said(visit), missing, self._lexicon)
            else:
                result.append(visit)
        return result

    def _without_crumbs(self, visits: list[Visit]) -> list[Visit]:
        """Give a few stray sounds to the word beside them, by preference to one that is off."""
        result = list(visits)
        for at in range(1, len(result) - 1):
            before, visit, after = result[at - 1 : at + 2]
            if not visit.stray or before.word is None or after.word is None:
                continue
            off_before, off_after = self._edits(before), self._edits(after)
            one_word = max(off_before, off_after) > 1 and after.word == before.word + 1
            if visit.size <= (5 if one_word else CRUMB):
                if off_after > off_before:
                    result[at + 1] = replace(after, start=visit.start)
                else:
                    result[at - 1] = replace(before, stop=visit.stop)
                result[at] = replace(visit, stop=visit.start)
        return visiting.merged(result)

    def _formula(self, visit: Visit) -> Formula | None:
        """A short formula is cheaper for the path to pass as stray sounds than to jump to."""
        said = self._said(visit)
        for name, words in FORMULA_WORDS.items():
            spoken = "".join(self._lexicon.forms(word)[0].symbols for word in words)
            if Levenshtein.normalized_distance(spoken, said) <= 0.3:
                return name
        return None

    def _match(self, visit: Visit, word: int, opens: bool, closes: bool) -> Match:
        said, ayah = self._said(visit), text.ayah_at(word).words
        starts, stops = opens or word == ayah[0], closes or word == ayah[-1]
        paused = self._paused(visit.stop)
        lawful = self._lexicon.forms(word)
        if paused is False and not stops:
            lawful = tuple(form for form in lawful if not form.stops)
        form = min(
            lawful,
            key=lambda form: (
                Levenshtein.distance(form.symbols, said),
                form.stops != stops,
                form.starts != starts,
            ),
        )
        cut_short = said != form.symbols and any(
            (
                closes
                and form.symbols.startswith(said[:-1])
                and len(said) < len(form.symbols) - (word == ayah[-1])
            )
            or (opens and word != ayah[0] and form.symbols.endswith(said))
            for form in (lawful[0], form)
        )
        return Match(visit.start, visit.stop, word, said, form, lawful, cut_short)

    def _paused(self, position: int) -> bool | None:
        """Whether the reciter may have stopped before this symbol; None without audio."""
        if position == len(self._heard.symbols):
            return True
        last, token = self._heard.token_at(position - 1), self._heard.token_at(position)
        if token.pause is None or token.start is None or last.start is None:
            return None
        return token.pause >= _PAUSE or token.start - last.start >= _SLOW
