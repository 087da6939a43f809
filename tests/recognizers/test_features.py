import numpy as np
import pytest

from quran_demo.recognizers.features import NemoMel, kaldi_fbank
from tests.recognizers import reference_features as reference


def computed(bank, pieces):
    for piece in pieces:
        bank.accept(piece)
    bank.finish()
    return bank.peek(len(bank))


@pytest.mark.parametrize("length", [8000, 8079, 8080, 8159])
@pytest.mark.parametrize(
    ("ours", "theirs"), [(kaldi_fbank, reference.kaldi_fbank), (NemoMel, reference.nemo_mel)]
)
def test_features_equal_their_definition(ours, theirs, length):
    samples = np.random.default_rng(0).normal(0.02, 0.1, length).astype(np.float32)
    samples[3000:5000] = 0
    np.testing.assert_allclose(computed(ours(), [samples]), theirs(samples), atol=2e-3)


@pytest.mark.parametrize(("ours", "name"), [(kaldi_fbank, "fbank"), (NemoMel, "mel")])
def test_features_equal_the_recorded_ones(ours, name, basmalah, shared):
    recorded = np.fromfile(shared / f"models/golden/husary-1-1.{name}.computed.f32", "<f4")
    np.testing.assert_allclose(computed(ours(), [basmalah]), recorded.reshape(512, 80), atol=2e-3)


@pytest.mark.parametrize("ours", [kaldi_fbank, NemoMel])
def test_features_are_the_same_however_samples_arrive(ours):
    samples = np.random.default_rng(1).normal(0, 0.1, 4000).astype(np.float32)
    pieces = np.split(samples, [0, 1, 1, 199, 200, 361, 3999])
    np.testing.assert_array_equal(computed(ours(), pieces), computed(ours(), [samples]))
