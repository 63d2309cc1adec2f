"""Where one dancer is behind or ahead of another."""

from typing import Any

import numpy as np

from workers.style.body import RATE
from workers.types import FloatArray

NOTICEABLE_SECONDS = 0.07
LEAST_STRETCH_SECONDS = 1
STEADY_SECONDS = 0.15
"""Without music, lateness means something only if it strays no further than this for most of the passage."""
POINTS = 500


def lateness(
    seconds: FloatArray, other_seconds: FloatArray, pieces: list[slice], music_offset: float | None
) -> dict[str, Any]:
    """From a matching's moments. By the music if there is an offset, and else by the clips' own clocks.

    `delay` is the usual lateness. With no music to say who is right, it is None where the two drift apart
    or a cut breaks the clock.
    """
    from scipy.ndimage import median_filter, uniform_filter1d

    # In a held pose any moment matches any other, and the median passes over what warping makes of that.
    behind = other_seconds - seconds - (music_offset or 0)
    medians = (median_filter(behind[piece], RATE + 1, mode="reflect") for piece in pieces)
    late = np.concatenate([uniform_filter1d(each, RATE // 3) for each in medians])
    delay = float(np.median(late))
    if music_offset is None:
        is_steady = len(pieces) == 1 and np.quantile(np.abs(late - delay), 0.8) <= STEADY_SECONDS
        return {"delay": round(delay, 3) if is_steady else None, "off_time": []}
    signs = np.sign(late) * (np.abs(late) >= NOTICEABLE_SECONDS)
    edges = np.union1d(np.flatnonzero(np.diff(signs)) + 1, [piece.start for piece in pieces])
    stretches = np.split(np.arange(len(late)), edges[1:])
    stride = len(late) // POINTS + 1
    return {
        "delay": round(delay, 3),
        "off_time": [
            {
                "start_seconds": round(float(seconds[frames[0]]), 3),
                "stop_seconds": round(float(seconds[frames[-1]]), 3),
                "late_seconds": round(float(np.median(late[frames])), 3),
            }
            for frames in stretches
            if signs[frames[0]] and len(frames) >= LEAST_STRETCH_SECONDS * RATE
        ],
        "lateness": {
            "seconds": seconds[::stride].round(3).tolist(),
            "late": late[::stride].round(3).tolist(),
        },
    }


def in_words(late_seconds: float) -> str:
    return f"{abs(late_seconds):.2f} s {'late' if late_seconds > 0 else 'early'}"
