import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from workers.evaluation.metrics import interval_by_group, score


@given(st.integers(0, 2**31))
def test_scores_match_scikit_learn_over_the_classes_that_were_tested(seed):
    random = np.random.default_rng(seed)
    truth, predicted = random.integers(4, size=30), random.integers(5, size=30)
    scores = score(truth, predicted, np.arange(30) % 3, classes=6)
    tested = {"labels": np.unique(truth), "average": "macro", "zero_division": 0}
    assert scores.accuracy.value == pytest.approx(reference.accuracy_score(truth, predicted))
    assert scores.macro_f1.value == pytest.approx(reference.f1_score(truth, predicted, **tested))
    assert scores.balanced_accuracy.value == pytest.approx(reference.recall_score(truth, predicted, **tested))
    assert scores.confusion == reference.confusion_matrix(truth, predicted, labels=range(6)).tolist()
    json.dumps(asdict(scores), allow_nan=False)


def test_spread_chance_and_class_scores_by_hand():
    scores = score(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]), np.array([1, 1, 2, 2]), classes=2)
    assert (scores.accuracy.by_fold, scores.accuracy.spread) == ([1, 0.5], 0.25)
    assert (scores.chance, scores.balanced_chance) == (0.75, 0.5)
    assert asdict(scores.per_class[1]) == {"precision": 0.5, "recall": 1, "f1": 2 / 3, "support": 1}


def test_errors_that_come_in_groups_widen_the_interval():
    truth, predicted = np.zeros(400, int), np.repeat([0, 1], 200)
    assert interval_by_group(truth, predicted, np.arange(400)) == pytest.approx((0.451, 0.549), abs=0.01)
    assert interval_by_group(truth, predicted, np.arange(400) // 40) == pytest.approx((0.2, 0.8), abs=0.1)
