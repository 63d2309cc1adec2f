"""The two loops of the BVH reader that NumPy cannot do quickly."""

import numpy as np
from numba import njit

from workers.types import FloatArray, IntArray

ZERO, NINE, SPACE, NEWLINE, RETURN, MINUS, PLUS, POINT, COMMA, LETTER_E, LETTER_N = b"09 \n\r-+.,en"
LOWER_CASE = 0x20
TENTHS = 10.0 ** -np.arange(-40, 41)
"""`TENTHS[40 + n]` is 10 to the power of -n."""


@njit(forceinline=True)
def _byte(text: IntArray, at: int) -> int:
    """The end of the text reads as the end of a line."""
    return text[np.uint64(at)] if at < len(text) else NEWLINE  # unsigned, to spare the test for a negative


@njit(forceinline=True)
def _digits(text: IntArray, at: int, value: float) -> tuple[float, int]:
    while True:
        byte = _byte(text, at)
        if byte < ZERO or byte > NINE:
            return value, at
        value = value * 10 + (byte - ZERO)
        at += 1


@njit(forceinline=True)
def _number(text: IntArray, start: int) -> tuple[float, int]:
    """The number at `start` and where it ends, which is `start` if it has no digits."""
    first = _byte(text, start)
    begin = start + (first == MINUS) + (first == PLUS)
    value, at = _digits(text, begin, 0.0)
    decimals, digits = 0, at - begin
    if _byte(text, at) == POINT or _byte(text, at) == COMMA:
        value, end = _digits(text, at + 1, value)
        decimals, at = end - at - 1, end
    if digits + decimals == 0:
        is_nan = (_byte(text, begin) | LOWER_CASE) == LETTER_N == (_byte(text, begin + 2) | LOWER_CASE)
        return np.nan, begin + 3 if is_nan else start
    if _byte(text, at) | LOWER_CASE == LETTER_E:
        sign = _byte(text, at + 1)
        exponent, at = _digits(text, at + 1 + (sign == MINUS) + (sign == PLUS), 0.0)
        decimals += int(min(exponent, 999)) * (1 if sign == MINUS else -1)
    return value * TENTHS[40 + max(-40, min(decimals, 40))] * (1 - 2 * (first == MINUS)), at


@njit(cache=True, nogil=True)
def parse_lines(text: IntArray, at: int, values: FloatArray) -> tuple[int, int, bool]:
    """Fill the columns of `values`, shape (channels, frames), from the lines that start at `at`.

    Returns the frames read, where the next line starts, and whether that line is faulty.
    """
    width, capacity = values.shape
    frame, channel, line = 0, 0, at
    while frame < capacity and at <= len(text):
        byte = _byte(text, at)
        if byte > SPACE:
            value, at = _number(text, at)
            if channel == width or _byte(text, at) > SPACE:
                return frame, line, True
            values[channel, frame] = value
            channel += 1
            continue
        at += 1
        if byte in (NEWLINE, RETURN):
            if 0 < channel < width:
                return frame, line, True
            frame, channel, line = frame + (channel > 0), 0, at
    return frame, min(at, len(text)), False


@njit(cache=True, nogil=True)
def pose_joints(
    values: FloatArray,
    sines: FloatArray,
    cosines: FloatArray,
    parents: IntArray,
    offsets: FloatArray,
    channels: IntArray,
    bounds: IntArray,
    points: FloatArray,
) -> None:
    """Forward kinematics into `points`, shape (frames, joints, 3). Frames are innermost, so loops vectorise.

    Joint j has the channels from `bounds[j]` to `bounds[j + 1]`. A position channel replaces the offset.
    """
    frames, joints, _ = points.shape
    # The extra last joint is the world, which a root's parent of -1 selects.
    places = np.empty((joints + 1, 3, frames), np.float32)
    bases = np.empty((joints + 1, 3, 3, frames), np.float32)
    local = np.empty((3, frames), np.float32)
    for axis in range(3):
        places[-1, axis] = 0
        for row in range(3):
            bases[-1, axis, row] = axis == row
    for joint in range(joints):
        origin, above, basis = places[parents[joint]], bases[parents[joint]], bases[joint]
        for axis in range(3):
            local[axis] = offsets[joint, axis]
            for row in range(3):
                _copy(above[axis, row], basis[axis, row])
        for column in range(bounds[joint], bounds[joint + 1]):
            channel = channels[column]
            if channel >= 3:
                for row in range(3):
                    _rotate(
                        basis[(channel + 1) % 3, row],
                        basis[(channel + 2) % 3, row],
                        sines[column],
                        cosines[column],
                    )
            elif channel >= 0:
                _copy(values[column], local[channel])
        for row in range(3):
            place, x, y, z = places[joint, row], above[0, row], above[1, row], above[2, row]
            for frame in range(frames):
                step = x[frame] * local[0, frame] + y[frame] * local[1, frame] + z[frame] * local[2, frame]
                place[frame] = origin[row, frame] + step
    for frame in range(frames):
        for joint in range(joints):
            for row in range(3):
                points[frame, joint, row] = places[joint, row, frame]


@njit
def _copy(source: FloatArray, target: FloatArray) -> None:
    for frame in range(len(target)):
        target[frame] = source[frame]


@njit
def _rotate(first: FloatArray, second: FloatArray, sines: FloatArray, cosines: FloatArray) -> None:
    for frame in range(len(first)):
        one, other = first[frame], second[frame]
        first[frame] = cosines[frame] * one + sines[frame] * other
        second[frame] = cosines[frame] * other - sines[frame] * one
