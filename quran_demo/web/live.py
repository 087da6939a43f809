"""A take that arrives from a microphone, chunk by chunk, over a network that may repeat itself."""

import weakref
from contextlib import closing
from http import HTTPStatus
from threading import Lock

from quran_demo import audio
from quran_demo.reviews.drafts import Drafts
from quran_demo.reviews.sound import Encoder
from quran_demo.take import Take
from quran_demo.web import finishing
from quran_demo.web.refusal import Refusal
from quran_demo.web.strings import say
from quran_demo.web.updates import LiveView, Update

_SAMPLE_BYTES = 2


class LiveTake:
    def __init__(self, take: Take, max_seconds: int, drafts: Drafts) -> None:
        self._take: Take | None = take
        self._max_seconds = max_seconds
        self._drafts = drafts
        self._sound = Encoder()
        # Not in `close`, which can run while a request is still writing.
        weakref.finalize(self, self._sound.close)
        self._view = LiveView()
        self._received = 0  # samples
        self._answered: tuple[int, int, bool] | None = None
        self._answer: Update = {}
        self._lock = Lock()

    def accept(self, offset: int, pcm: bytes, last: bool) -> Update:
        """Take the samples that start at `offset`. A repeated chunk gets its first answer again."""
        if len(pcm) % _SAMPLE_BYTES:
            raise Refusal(HTTPStatus.BAD_REQUEST, "malformed")
        with self._lock:
            chunk, take = (offset, len(pcm), last), self._take
            if chunk != self._answered:
                if take is None or offset != self._received:
                    raise Refusal(HTTPStatus.CONFLICT, "out_of_order")
                self._answer = self._feed(take, audio.from_pcm(pcm), last)
                self._answered = chunk
            return self._answer

    def close(self) -> None:
        self._take = None

    def _feed(self, take: Take, samples: audio.Samples, last: bool) -> Update:
        room = self._max_seconds * audio.RATE - self._received
        self._received += len(samples)
        self._sound.write(samples[:room])
        tokens = take.feed(samples[:room])
        if len(samples) > room:
            status = say("live.too_long", minutes=self._max_seconds // 60)
            return self._finish(take) | {"status": status}
        if last:
            return self._finish(take)
        return self._view.update(tokens, take.live()) if tokens else {}

    def _finish(self, take: Take) -> Update:
        self.close()
        with closing(self._sound):
            return finishing.finish(take, self._sound.finish(), self._drafts)
