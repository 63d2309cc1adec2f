import numpy as np
import pytest

from workers.motion.synthetic import STYLES, synthetic_dance


def thigh(motion):
    return np.linalg.norm(motion["left_knee"] - motion["left_hip"], axis=1)


@pytest.mark.parametrize("style", STYLES)
def test_a_dancer_keeps_one_body_on_the_floor_through_different_moves(style):
    first, second = (synthetic_dance(style, dancer=3, choreography=number) for number in (1, 2))
    np.testing.assert_array_equal(first.positions, synthetic_dance(style, 3, 1).positions)
    np.testing.assert_allclose(thigh(first), thigh(second), atol=0.01)
    np.testing.assert_allclose(first.positions[..., 1].min(axis=1), 0.08, atol=0.02)
    assert np.abs(first["left_wrist"] - second["left_wrist"]).mean() > 0.05
