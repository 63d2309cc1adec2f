import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from workers.motion.anatomy import quantile


@pytest.mark.filterwarnings("ignore:All-NaN")
@given(
    values=arrays(float, array_shapes(max_dims=3), elements=st.floats(-9, 9) | st.just(np.nan)),
    share=st.sampled_from([0.1, 0.25, 0.5, 0.75, 0.9, 1]),
)
def test_a_quantile_is_the_nearest_of_the_known_values(values, share):
    expected = np.nanquantile(values, share, axis=0, method="nearest")
    np.testing.assert_array_equal(quantile(values, share), expected)
