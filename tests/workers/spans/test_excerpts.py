import pytest

import dancesite
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.spans.excerpts import frames_to_learn
from workers.spans.span import TimedSpan


@pytest.mark.parametrize(
    ("seconds", "frames"),
    [
        ((1, 4), (30, 120)),
        ((4, 5), (120, 150)),
        ((4, 4.4), (114, 138)),
        ((0, 0.5), (0, 24)),
        ((9.5, 10), (276, 300)),
    ],
)
def test_a_short_span_is_widened_within_its_clip(seconds, frames):
    assert frames_to_learn(TimedSpan(*seconds), 30, 300) == frames


def test_examples_hold_out_each_recording_with_its_copies():
    first, second = (synthetic_dance(style, 1, 1, 6) for style in STYLES[:2])
    spans = [TimedSpan(0, 3, "bow"), TimedSpan(3, 4), TimedSpan(4, 6, "turn")]
    examples = dancesite.span_examples([first, second, first], [spans] * 3, {"dancer": "abc"})
    assert [clip.frames for clip in examples.clips] == [90, 60] * 3
    assert examples.labels == ["bow", "turn"] * 3
    assert examples.hold_out["dancer"] == list("aabbcc")
    recordings = examples.hold_out["recording"]
    assert [each == recordings[0] for each in recordings] == [True, True, False, False, True, True]
