from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.evaluation.thresholds import (
    NEVER,
    NO_ANSWER,
    Guesses,
    operating_points,
    per_class_frontier,
    reliability,
    single_frontier,
    trade_offs,
)

LEVELS = [0.0, 0.25, 0.5, 0.75, 1.0]
rows = st.lists(
    st.tuples(st.integers(0, 2), st.sampled_from([NO_ANSWER, *LEVELS]), st.booleans()),
    min_size=1,
    max_size=25,
)


def guesses_from(rows):
    return Guesses(*(np.array(column) for column in zip(*rows, strict=True)), classes=3)


def brute_force(guesses, combinations):
    best = {}
    for thresholds in combinations:
        right = guesses.right[guesses.answered(np.array(thresholds))]
        if len(right):
            best[len(right) / len(guesses)] = max(best.get(len(right) / len(guesses), 0), right.mean())
    return best


def assert_matches(frontier, guesses, expected):
    assert dict(zip(frontier.coverage, frontier.accuracy, strict=True)) == pytest.approx(expected)
    answered = guesses.answered(frontier.thresholds)
    assert answered.mean(axis=1) == pytest.approx(frontier.coverage)
    assert (answered & guesses.right).sum(axis=1) / answered.sum(axis=1) == pytest.approx(frontier.accuracy)


@given(rows)
def test_the_per_class_frontier_is_the_best_of_every_combination(rows):
    guesses = guesses_from(rows)
    assert_matches(
        per_class_frontier(guesses), guesses, brute_force(guesses, product([*LEVELS, NEVER], repeat=3))
    )


@given(rows)
def test_a_grid_limits_the_thresholds(rows):
    guesses, grid = guesses_from(rows), np.array([0, 0.3, 0.6, 0.9])
    assert_matches(per_class_frontier(guesses, grid), guesses, brute_force(guesses, product(grid, repeat=3)))


@given(rows)
def test_the_single_frontier_tries_every_threshold(rows):
    guesses = guesses_from(rows)
    assert_matches(single_frontier(guesses), guesses, brute_force(guesses, [[level] * 3 for level in LEVELS]))


def test_the_promise_is_not_flattered_by_thresholds_fitted_to_noise():
    rng = np.random.default_rng(0)
    coin_tosses = Guesses(rng.integers(13, size=600), rng.random(600), rng.random(600) < 0.5, classes=13)
    (point,) = operating_points(coin_tosses, np.arange(600) // 3, per_class_frontier, np.array([0.2]))
    assert point.fitted_accuracy > 0.66
    assert point.accuracy == pytest.approx(0.5, abs=0.1)


def test_reliability_tells_honest_confidence_from_boasting():
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.3, 0.8, 20_000)
    right, predicted = rng.random(len(chance)) < chance, np.zeros(len(chance), int)
    assert reliability(Guesses(predicted, chance, right, 2)).calibration_error < 0.01
    assert reliability(Guesses(predicted, chance + 0.2, right, 2)).calibration_error == pytest.approx(
        0.2, abs=0.01
    )


def test_trade_offs_count_no_music_as_unanswered_and_promise_nothing_from_a_few_answers():
    confidence = np.repeat([NO_ANSWER, 0.35, 0.55, 0.95], [4, 8, 7, 1])
    rows = trade_offs(Guesses(np.zeros(20, int), confidence, confidence > 0.5, classes=2))
    assert rows == [[0, 0.8, 0.5], [0.3, 0.8, 0.5], [0.4, 0.4, 1], [0.5, 0.4, 1]]
