"""Filter-bank features that come out the same however the samples are cut into pieces."""

import kaldi_native_fbank as knf
import numpy as np
from numpy.typing import NDArray

from quran_demo.audio import RATE, Samples

BINS = 80
FRAME_SECONDS = 0.01

Features = NDArray[np.float32]  # [frames, BINS]


class Fbank:
    """A queue of frames: samples go in at one end and frames are dropped from the other."""

    def __init__(self, options: knf.FbankOptions) -> None:
        self._bank = knf.OnlineFbank(options)
        self._dropped = 0

    def __len__(self) -> int:
        return int(self._bank.num_frames_ready) - self._dropped

    def accept(self, samples: Samples) -> None:
        self._bank.accept_waveform(RATE, samples.tolist())

    def finish(self) -> None:
        self._bank.input_finished()

    def peek(self, count: int) -> Features:
        return np.stack([self._bank.get_frame(self._dropped + i) for i in range(count)])

    def drop(self, count: int) -> None:
        self._bank.pop(count)
        self._dropped += count


def kaldi_fbank() -> Fbank:
    """The Zipformers' front end, which is sherpa-onnx's default."""
    options = knf.FbankOptions()
    options.frame_opts.dither = 0
    options.frame_opts.snip_edges = False
    options.mel_opts.num_bins = BINS
    options.mel_opts.high_freq = -400
    return Fbank(options)
