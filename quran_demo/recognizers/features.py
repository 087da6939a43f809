"""Filter-bank features that come out the same however the samples are cut into pieces."""

from dataclasses import dataclass

import kaldi_native_fbank as knf
import numpy as np
from numpy.typing import NDArray

from quran_demo.audio import RATE, Samples

BINS = 80
FRAME_SECONDS = 0.01

_HOP, _HALF_WINDOW = 160, 200  # samples
_PREEMPHASIS = np.float32(0.97)
_LOG_GUARD = np.float32(2**-24)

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


class NemoMel(Fbank):
    """The FastConformers' log-mel, as in NeMo: centred frames, a symmetric window, zero edges.

    The library's own pre-emphasis, edges and log all differ from NeMo's, so they are done here.
    """

    def __init__(self) -> None:
        options = knf.FbankOptions()
        options.use_log_fbank = False
        frame, mel = options.frame_opts, options.mel_opts
        frame.dither, frame.preemph_coeff, frame.remove_dc_offset = 0, 0, False
        frame.snip_edges, frame.window_type = True, "hanning"
        mel.num_bins, mel.low_freq, mel.high_freq, mel.is_librosa = BINS, 0, RATE // 2, True
        super().__init__(options)
        super().accept(np.zeros(_HALF_WINDOW, np.float32))
        self._last: Samples = np.zeros(1, np.float32)

    def accept(self, samples: Samples) -> None:
        joined = np.concatenate([self._last, samples])
        super().accept(joined[1:] - _PREEMPHASIS * joined[:-1])
        self._last = joined[-1:].copy()

    def finish(self) -> None:
        super().accept(np.zeros(_HALF_WINDOW - _HOP, np.float32))  # one frame for each whole hop
        super().finish()

    def peek(self, count: int) -> Features:
        return np.asarray(np.log(super().peek(count) + _LOG_GUARD))


def nemo_mel(samples: Samples) -> Features:
    """The features of a whole clip."""
    mel = NemoMel()
    mel.accept(samples)
    mel.finish()
    return mel.peek(len(mel))


@dataclass(frozen=True)
class Cmvn:
    """Mean and variance normalisation, bin by bin."""

    mean: NDArray[np.floating]
    std: NDArray[np.floating]

    @classmethod
    def of(cls, features: Features) -> "Cmvn":
        exact = features.astype(np.float64)  # or rounding would be amplified in a silent clip
        return cls(exact.mean(axis=0), exact.std(axis=0, ddof=1))

    def apply(self, features: Features) -> Features:
        return np.asarray((features - self.mean) / (self.std + 1e-5), np.float32)
