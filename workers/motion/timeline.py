"""From poses with frame numbers or timestamps to evenly spaced frames."""

from dataclasses import replace

import numpy as np

from workers import limits
from workers.motion.capture import Capture
from workers.types import FloatArray

TICKS_A_SECOND = (1, 1e3, 1e6, 1e7, 1e9)
"""Seconds, milliseconds, microseconds, the ticks of Windows and Kinect, and nanoseconds."""
LONGEST_BRIDGED_STEPS = 2.5


def usual_rate(fps: float) -> float:
    """120 for the 120.005 that a frame time of 0.008333 gives; likewise 29.97."""
    nearest = min(round(fps), round(fps * 1.001) / 1.001, key=lambda rate: abs(rate - fps))
    return round(float(nearest if abs(nearest - fps) < 0.0012 * fps else fps), 3)


def evenly_timed(capture: Capture) -> Capture:
    """One row a frame. The poses must be in order, one to a moment; frames without one are NaN."""
    places, fps = _places(capture)
    if places is None:
        return capture
    frames = float(np.round(places[-1])) + 1
    if capture.total_frames and capture.frame_numbers is not None:
        first = capture.frame_numbers[0] - (capture.frame_numbers[-1] == capture.total_frames)
        if first >= 0 and first + frames <= capture.total_frames:
            places, frames = places + first, capture.total_frames
    limits.check_clip_size(frames, capture.points.shape[1])
    capture = replace(capture, fps=fps, frame_numbers=None, times=None, person_ids=None, confidence=None)
    if np.array_equal(places, np.arange(frames)):
        return capture
    return _resampled(capture, places, int(frames))


def _places(capture: Capture) -> tuple[FloatArray | None, float | None]:
    """Where each pose falls, in frames from the first, and the frame rate."""
    numbers = None if capture.frame_numbers is None else capture.frame_numbers - capture.frame_numbers[0]
    times = capture.times
    if numbers is not None and capture.fps:  # then any timestamps may only say when each was processed
        return numbers, capture.fps
    if times is None or len(times) < 2 or not np.isfinite(times).all():
        return numbers, capture.fps
    elapsed, steps = times - times[0], np.diff(times)
    step = float(np.median(steps))
    if numbers is None and steps.min() > 0:
        numbers = np.concatenate([[0], np.maximum(1, np.round(steps / step)).cumsum()])
    is_counter = step == 1 and np.array_equal(elapsed, numbers if numbers is not None else [])
    if numbers is None or elapsed[-1] <= 0 or is_counter:
        return numbers, capture.fps
    # A coarse clock is right only at the moments when it ticks over.
    changes = np.flatnonzero(steps) + 1
    first, last = changes[[0, -1]] if steps.min() == 0 and len(changes) > 1 else (0, -1)
    period = (elapsed[last] - elapsed[first]) / (numbers[last] - numbers[first])
    ticks = min(TICKS_A_SECOND, key=lambda ticks: abs(np.log(ticks / period / 40)))
    is_regular = np.abs(elapsed - numbers * period).max() <= max(_resolution(times), 0.005 * period)
    if is_regular or steps.min() <= 0:
        return numbers, capture.fps or usual_rate(ticks / period)
    if capture.frame_numbers is None:
        # An uneven clock keeps its number of poses; only a long silence adds frames.
        period = elapsed[-1] / np.where(steps > LONGEST_BRIDGED_STEPS * step, np.round(steps / step), 1).sum()
    return elapsed / period, round(float(ticks / period), 3)


def _resolution(times: FloatArray) -> float:
    """The last decimal place that the timestamps were written with."""
    return next((10.0**-places for places in range(5) if np.abs(times.round(places) - times).max() < 1e-6), 0)


def _resampled(capture: Capture, places: FloatArray, frames: int) -> Capture:
    grid = np.arange(frames)
    after = np.searchsorted(places, grid - 1e-6).clip(max=len(places) - 1)
    is_exact = np.abs(places[after] - grid) < 1e-6
    before = np.where(is_exact, after, after - 1).clip(min=0)
    span = places[after] - places[before]
    is_uneven = not np.array_equal(places, places.round())
    usual_step = np.median(np.diff(places)) if len(places) > 1 else 1
    longest = max(usual_step, 1) * (LONGEST_BRIDGED_STEPS if is_uneven else 1)
    known = is_exact | ((places[before] < grid) & (grid < places[after]) & (span <= longest))
    share = np.divide(grid - places[before], span, out=np.zeros(frames), where=span > 0)
    share = np.where(known, share, np.nan).astype(np.float32)[:, None, None]

    def resample(values: FloatArray) -> FloatArray:
        return values[before] + share * (values[after] - values[before])

    points = resample(capture.points)
    filled = (span > 1.5)[:, None] | (False if capture.filled is None else capture.filled[before])
    note = (
        "Resampled to an even frame rate by the timestamps."
        if is_uneven
        else f"The file has no pose for {frames - len(places):,} of {frames:,} frames."
    )
    return capture.noting(
        note,
        points=points,
        image_points=None if capture.image_points is None else resample(capture.image_points),
        filled=filled & ~np.isnan(points[..., 0]),
    )
