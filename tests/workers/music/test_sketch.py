import numpy as np
import pytest

from workers.music.sketch import Sketch


def test_what_is_drawn_has_the_means_and_scatter_that_were_sketched():
    known = Sketch(np.array([[0.0, 5], [3, -1]]), np.array([[1, 0.8], [0.8, 2]]))
    labels = np.arange(20_000) % 2
    again = Sketch.of(known.draw(labels, np.random.default_rng(0)), labels, 1.0 + labels)
    assert again.means == pytest.approx(known.means, abs=0.05)
    assert again.scatter == pytest.approx(known.scatter, abs=0.05)


def test_songs_that_do_not_vary_can_still_be_drawn():
    labels = np.array([0, 1])
    drawn = Sketch.of(np.eye(2), labels, np.ones(2)).draw(labels, np.random.default_rng(0))
    assert drawn == pytest.approx(np.eye(2), abs=0.05)
