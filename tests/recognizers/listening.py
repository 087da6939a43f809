"""Drive a model as the pipeline does."""

import numpy as np

from quran_demo.recognizers.base import Frames, drain
from quran_demo.recognizers.ctc import GreedyDecoder


def steps_of(model, samples, sizes=None):
    """What each step gives, when the samples arrive in pieces whose sizes repeat `sizes`."""
    stream, steps = model.open(), []
    cuts = np.cumsum(np.resize(sizes or [len(samples)], len(samples)).astype(int))
    for piece in np.split(samples, cuts[cuts < len(samples)]):
        stream.accept(piece)
        steps += drain(model, stream)
    stream.finish()
    return [*steps, *drain(model, stream)]


def tokens_of(model, steps):
    decoder = GreedyDecoder(model.units, model.blank)
    return [token for frames in steps for token in decoder.push(frames)] + decoder.finish()


def assert_same(steps, others):
    assert len(steps) == len(others) > 0
    for ours, theirs in zip(steps, others, strict=True):
        np.testing.assert_array_equal(ours.log_probs, theirs.log_probs)
        np.testing.assert_array_equal(ours.times, theirs.times)


def spikes(units, count, width, blank):
    """Frames that are sure of the blank except at the given (unit, frame) pairs."""
    log_probs = np.full((count, width), -20, np.float32)
    log_probs[:, blank] = 0
    for unit, frame in units:
        log_probs[frame, [blank, unit]] = -20, 0
    return Frames(log_probs, np.arange(count) * 0.04)
