"""Parsing the lines of numbers in a BVH file, which NumPy cannot do quickly."""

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


# Counting references to the arrays would take half of the time.
@njit(cache=True, nogil=True, _nrt=False)  # type: ignore[call-overload]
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
