import numpy as np
import pytest

from workers.music.periodicity import LAGS, PARTS, TEMPI, at_beats, bar_patterns, correlations
from workers.music.spectrum import BAND_HERTZ, REGISTERS, Stretch, spectrogram
from workers.music.synthetic import synthetic_song


def stretch_of(rhythm, seconds, **options):
    return Stretch.of(spectrogram(synthetic_song(rhythm, seconds=seconds, **options).samples))


def test_a_tone_lands_in_its_band():
    tone = np.sin(2 * np.pi * 880 * np.arange(8_000) / 16_000)
    assert BAND_HERTZ[spectrogram(tone).mean(axis=0).argmax()] == pytest.approx(880, rel=0.03)


@pytest.mark.parametrize("seconds", [3, 9])
def test_correlations_match_the_plain_sums(seconds):
    stretch = stretch_of("waltz", seconds)

    def standard(signal):
        return (signal - signal.mean()) / (signal.std() + 1e-4)

    def plain(first, second):
        frames = len(first)
        return [
            first[: frames - lag] @ second[lag:] / (1.25 * frames - lag) if lag < frames else 0
            for lag in range(LAGS)
        ]

    registers = np.array([standard(each) for each in (stretch.onsets @ REGISTERS).T])
    bass, middle = (standard(each) for each in PARTS[:2] @ registers)
    assert correlations(stretch)[0] == pytest.approx(plain(registers[0], registers[0]), abs=1e-4)
    assert correlations(stretch)[16] == pytest.approx(plain(bass, middle), abs=1e-4)


def test_bar_patterns_match_the_dense_product():
    correlation = correlations(stretch_of("tango", 9))
    assert np.allclose(
        bar_patterns(correlation), (correlation @ at_beats()).reshape(len(TEMPI), -1), atol=1e-5
    )


def test_an_arrangement_has_the_same_bar_pattern_at_any_tempo():
    slow, fast = (
        bar_patterns(correlations(stretch_of("chacha", 9, tempo=TEMPI[index]))) for index in (30, 40)
    )
    assert np.corrcoef(slow[30], fast[40])[0, 1] > np.corrcoef(slow[30], fast[30])[0, 1] + 0.4
