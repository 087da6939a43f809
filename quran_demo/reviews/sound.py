"""Kept audio is MP3 at a constant rate: every browser plays it, Safari too, and seeks exactly."""

from collections.abc import Iterable
from contextlib import closing
from tempfile import TemporaryFile

import av

from quran_demo.audio import RATE, Samples

_BITS_PER_SECOND = 40_000


class Encoder:
    """Compresses as the audio arrives, into a nameless file that cannot outlive the process."""

    def __init__(self) -> None:
        self._file = TemporaryFile(prefix="quran-demo-")  # noqa: SIM115 (closed by `close`)
        self._container = av.open(self._file, "w", format="mp3")
        self._stream = self._container.add_stream("libmp3lame", RATE, layout="mono")
        self._stream.bit_rate = _BITS_PER_SECOND
        self._samples = 0

    def write(self, samples: Samples) -> None:
        if not len(samples):
            return
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, self._samples
        self._samples += len(samples)
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> bytes:
        """The whole file, or nothing if there was no audio."""
        if self._samples:
            self._container.mux(self._stream.encode(None))
        self._container.close()
        self._file.seek(0)
        return self._file.read()

    def close(self) -> None:
        self._container.close()
        self._file.close()


def compress(blocks: Iterable[Samples]) -> bytes:
    with closing(Encoder()) as encoder:
        for samples in blocks:
            encoder.write(samples)
        return encoder.finish()
