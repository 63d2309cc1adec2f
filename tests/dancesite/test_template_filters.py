import pytest

from dancesite.template_filters import duration


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0 s"), (0.02, "0.1 s"), (9.96, "10 s"), (59.7, "1 min"), (61, "1 min 1 s"), (3630, "1 h")],
)
def test_durations_leave_out_empty_units(seconds, text):
    assert duration(seconds) == text
