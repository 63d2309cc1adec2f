import numpy as np
import pytest

from workers.style import discriminant
from workers.style.discriminant import Moments, fit_discriminant


def test_moments_gathered_in_batches_and_cut_to_columns_are_numpys(monkeypatch):
    monkeypatch.setattr(discriminant, "WINDOWS_AT_ONCE", 10)
    random, labels = np.random.default_rng(0), np.arange(30) % 2
    clips = [random.normal(100 + n, 1, size=(random.integers(1, 9), 6)) for n in range(30)]
    moments = Moments.of(clips, labels, np.array([0, 2, 3, 5])).only(np.array([2, 5]))
    for label in (0, 1):
        own = clips[label::2]
        windows, weights = np.vstack(own)[:, [2, 5]], [len(clip) ** -0.25 for clip in own for _ in clip]
        assert moments.means[label] == pytest.approx(np.average(windows, axis=0, weights=weights))
        expected = np.cov(windows.T, aweights=weights, bias=True)
        assert moments.covariances[label] == pytest.approx(expected, rel=1e-4)


def test_a_clip_is_strange_for_what_neither_class_does():
    random, labels = np.random.default_rng(0), np.arange(200) % 2
    first, unused = np.eye(50)[:2]
    clips = [random.normal(size=(20, 50)) + 12 * label * first for label in labels]
    fitted, usual = fit_discriminant(clips, labels, np.arange(50)), random.normal(size=(20, 50))
    assert fitted.probabilities(usual + 30 * unused).mean(axis=0)[0] > 0.9
    assert fitted.strangeness(usual + 30 * unused, 0) > fitted.strangeness(usual, 0) + 1
