import numpy as np
import pytest

from quran_demo.recognizers.base import Frames
from quran_demo.recognizers.ctc import GreedyDecoder

A, B, BLANK = [0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]


def frames(rows, first=0):
    log_probs = np.log(np.array(rows, np.float32).reshape(-1, 3))
    return Frames(log_probs, (first + np.arange(len(rows))) * 0.04)


def decode(rows, cut=0):
    decoder = GreedyDecoder(["a", "b", "_"], blank=2)
    early = decoder.push(frames(rows[:cut]))
    return early + decoder.push(frames(rows[cut:], cut)) + decoder.finish()


def test_a_run_is_one_token_timed_at_its_first_frame():
    tokens = decode([BLANK, A, A, B, BLANK])
    assert [(t.text, t.start, t.frame) for t in tokens] == [("a", 0.04, 1), ("b", 0.12, 3)]


def test_equal_units_with_a_blank_between_are_both_kept():
    assert [t.text for t in decode([A, BLANK, A])] == ["a", "a"]


def test_confidence_is_the_margin_at_the_peak_not_the_widest_margin():
    (token,) = decode([[0.5, 0.25, 0.25], [0.55, 0.44, 0.01], [0.4, 0.3, 0.3]])
    assert token.confidence == pytest.approx(0.11)


def test_the_blank_counts_as_a_rival():
    (token,) = decode([[0.6, 0.05, 0.35]])
    assert token.confidence == pytest.approx(0.25)


@pytest.mark.parametrize("cut", range(1, 8))
def test_a_chunk_may_end_anywhere(cut):
    rows = [A, [0.9, 0.05, 0.05], A, BLANK, A, B, B]
    assert decode(rows, cut) == decode(rows)
    assert [t.text for t in decode(rows, cut)] == ["a", "a", "b"]


def test_the_last_token_waits_for_finish_and_comes_once():
    decoder = GreedyDecoder(["a", "b", "_"], blank=2)
    assert decoder.push(frames([BLANK, B])) == []
    assert [t.text for t in decoder.finish()] == ["b"]
    assert decoder.finish() == []


def test_a_models_calibration_maps_the_margin_onto_its_range():
    decoder = GreedyDecoder(["a", "b", "_"], blank=2, confidence=(0.3, 0.9))
    tokens = decoder.push(frames([[0.45, 0.45, 0.1], BLANK, [0.7, 0.2, 0.1], BLANK]))
    assert [token.confidence for token in tokens] == pytest.approx([0.3, 0.6])
