import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.audio.halls import Hall, at_a_ball, change_tempo, excerpt, simulated_room
from workers.audio.noises import level

TONE = np.sin(2 * np.pi * 400 * np.arange(32_000) / 16_000).astype(np.float32)


@pytest.mark.parametrize("decibels", [0, 5, 20])
def test_the_crowd_is_mixed_in_at_the_stated_ratio(decibels):
    rng = np.random.default_rng(0)
    dry_room = Hall(rooms=[np.ones(1, np.float32)], crowds=[rng.normal(0, 7, 5_000).astype(np.float32)])
    crowd = dry_room.play(TONE, rng, decibels) - TONE
    assert 20 * np.log10(level(TONE) / level(crowd)) == pytest.approx(decibels, abs=0.01)


def test_a_simulated_room_dies_away_by_sixty_decibels():
    room = simulated_room(np.random.default_rng(0))
    assert 20 * np.log10(level(room[-400:]) / level(room[800:1200])) == pytest.approx(-60, abs=10)


def test_a_ball_needs_no_recordings_and_repeats_with_its_seed():
    first, again, other = (at_a_ball(TONE, np.random.default_rng(seed), Hall()) for seed in (1, 1, 2))
    assert first.shape == TONE.shape
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_playing_faster_shortens_the_song():
    assert len(change_tempo(TONE, 1.25)) == len(TONE) / 1.25


@given(st.integers(1, 20), st.integers(1, 70), st.integers(0, 99))
def test_an_excerpt_loops_without_a_gap(available, length, seed):
    taken = excerpt(np.arange(available), length, np.random.default_rng(seed))
    assert taken.tolist() == [(taken[0] + step) % available for step in range(length)]
