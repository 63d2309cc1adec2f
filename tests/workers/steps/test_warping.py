from functools import cache

import numpy as np
import pytest

from workers.steps.manner import unit_rows
from workers.steps.shared_path import shared_path
from workers.steps.warping import UNEVEN, occurrences


def rows(count, seed):
    return unit_rows(np.random.default_rng(seed).normal(size=(count, 40))).astype(np.float32)


@pytest.mark.parametrize("seed", range(5))
def test_occurrences_agree_with_trying_every_path(seed):
    query, track = rows(6, seed), rows(25, seed + 10)
    barriers = np.isin(np.arange(25), [11, 12])
    likeness = np.where(barriers, -np.inf, query @ track.T)

    @cache
    def best(i, j):
        if i < 0 or j < 0:
            return -np.inf, 0
        if i == 0:
            return likeness[0, j], j
        ways = [(best(i - 1, j - 1), 0), (best(i - 1, j - 2), -UNEVEN)]
        ways.append((best(i - 2, j - 1), likeness[i - 1, j] - UNEVEN))
        return max((total + extra + likeness[i, j], start) for (total, start), extra in ways)

    means, starts = occurrences(query, track, barriers)
    for j in range(25):
        total, start = best(5, j)
        if np.isfinite(total):
            assert (means[j], starts[j]) == (pytest.approx(total / 6, abs=1e-5), start)
        else:
            assert means[j] < -1


def test_the_shared_path_is_the_planted_passage_and_no_more():
    passage = rows(20, 0)
    first, second = (
        np.vstack([rows(7, 1), passage, rows(9, 2)]),
        np.vstack([rows(15, 3), passage, rows(4, 4)]),
    )
    [(path, total)] = shared_path(first @ second.T - 0.6, (len(first), len(second)))
    assert (path.tolist(), total) == ([[7 + n, 15 + n] for n in range(20)], pytest.approx(20 * 0.4))
    assert shared_path(rows(20, 5) @ rows(20, 6).T - 0.8, (20, 20)) == []
