"""The tokens heard so far, seen as one string of symbols."""

from functools import lru_cache

from quran_demo.quran.alphabet import Alphabet
from quran_demo.tokens import Token

_LAST_SOUND_SECONDS = 0.2


class Transcript:
    """Positions count symbols. Each remembers its token and the raw text that it stands for."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.tokens: list[Token] = []
        self.symbols: list[str] = []
        self.owners: list[int] = []
        self._raw: list[str] = []
        self._tail = ""

    def add(self, token: Token) -> None:
        for char in token.text:
            if symbol := _next_symbol(self.alphabet, self._tail, char):
                self.symbols.append(symbol)
                self.owners.append(len(self.tokens))
                self._raw.append(char)
            elif self._raw:
                self._raw[-1] += char
            self._tail = self._tail[-1:] + char
        self.tokens.append(token)

    def said(self, start: int, stop: int) -> str:
        return "".join(self.symbols[max(start, 0) : stop])

    def raw(self, start: int, stop: int) -> str:
        return "".join(self._raw[start:stop]).replace("▁", " ").strip()

    def token_at(self, position: int) -> Token:
        return self.tokens[self.owners[position]]

    def times(self, start: int, stop: int) -> tuple[float | None, float | None]:
        """When the symbols were said; for none, the gap in which they would have been."""
        if start == stop:
            before, after = max(start - 1, 0), min(start, len(self.symbols) - 1)
            return self.token_at(before).start, self.token_at(after).start
        first, last = self.token_at(start).start, self.token_at(stop - 1).start
        if first is None or last is None:
            return None, None
        end = last + _LAST_SOUND_SECONDS
        if stop < len(self.symbols) and (following := self.token_at(stop).start):
            end = min(end, following)
        return first, round(end, 3)


@lru_cache(maxsize=100_000)
def _next_symbol(alphabet: Alphabet, tail: str, char: str) -> str:
    return alphabet.reduce(tail + char)[len(alphabet.reduce(tail)) :].strip()
