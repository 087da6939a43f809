"""The two front ends written straight from their definitions, sharing nothing with the app."""

import numpy as np
import torch


def _triangles(edges, points):
    return np.array([np.interp(points, edges[i : i + 3], [0, 1, 0]) for i in range(80)])


def kaldi_fbank(samples):
    count = (len(samples) + 80) // 160
    padded = np.pad(np.float64(samples), (120, 400), "symmetric")
    frames = np.lib.stride_tricks.sliding_window_view(padded, 400)[::160][:count]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames = frames - 0.97 * np.hstack([frames[:, :1], frames[:, :-1]])
    power = np.abs(np.fft.rfft(frames * np.hanning(400) ** 0.85, 512)) ** 2
    low, high, *points = np.log1p(np.r_[20, 7600, np.linspace(0, 8000, 257)] / 700)
    energies = power @ _triangles(np.linspace(low, high, 82), points).T
    return np.log(np.maximum(energies, np.finfo(np.float32).eps))


def nemo_mel(samples):
    signal = np.float64(samples)
    signal = torch.tensor(np.r_[signal[0], signal[1:] - 0.97 * signal[:-1]])
    window = torch.hann_window(400, periodic=False, dtype=torch.float64)
    spectrum = torch.stft(signal, 512, 160, 400, window, pad_mode="constant", return_complex=True)
    step = np.log(6.4) / 27  # Slaney's scale is linear up to 15 mels, which is 1 kHz
    mels = np.linspace(0, 15 + np.log(8) / step, 82)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bank = _triangles(edges, np.linspace(0, 8000, 257)) * 2 / (edges[2:] - edges[:-2])[:, None]
    return np.log(bank @ spectrum.abs().numpy() ** 2 + 2**-24).T[: len(samples) // 160]
