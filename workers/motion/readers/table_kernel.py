"""The loop that reads a long table's plain lines. It stops at any other, which `table_body` then judges."""

import numpy as np
from numba import njit

from workers.types import FloatArray, IntArray

ZERO, NEWLINE, RETURN, SPACE, QUOTE, HASH, MINUS, PLUS, POINT, COMMA, E, N, A = b'0\n\r "#-+.,ena'
LOWER_CASE = 0x20
POWERS = np.array([float(10**n) for n in range(23)])
"""Those of ten that a float holds exactly."""
MOST_DIGITS, EXACT_DIGITS = 18, 15
"""What an int64 holds, and what a float holds exactly."""
UNUSED = -1


@njit(forceinline=True)
def _byte(text: IntArray, at: int) -> int:
    return text[np.uint64(at)]  # unsigned, to spare the test for a negative


@njit(forceinline=True)
def _whole(text: IntArray, at: int, value: int) -> tuple[int, int]:
    """`value` with the digits at `at` appended, and where they end. Too many overflow."""
    while np.uint8(_byte(text, at) - ZERO) < 10:
        value, at = value * 10 + (_byte(text, at) - ZERO), at + 1
    return value, at


@njit(forceinline=True)
def _decimal(text: IntArray, start: int, separator: int) -> tuple[float, int]:
    """The number at `start` and its end. NaN and `start` unless it gives the float32 that Python would."""
    is_negative = _byte(text, start) == MINUS
    first = start + is_negative
    digits, at = _whole(text, first, 0)
    count, decimals = at - first, 0
    if _byte(text, at) == POINT or (_byte(text, at) == COMMA and separator != COMMA):
        if digits == 0 and count <= MOST_DIGITS and np.uint8(_byte(text, at + 1) - ZERO) < 10:
            count = 0
        digits, end = _whole(text, at + 1, digits)
        decimals, at = end - at - 1, end
        count += decimals
        if 0 < count <= EXACT_DIGITS and _byte(text, at) == separator:  # as nearly all are
            value = digits / POWERS[decimals]
            return -value if is_negative else value, at
        if count > MOST_DIGITS and count == decimals:  # leading zeros do not overflow
            while _byte(text, at - count) == ZERO:
                count -= 1
    if count == 0:
        is_nan = _byte(text, start) | LOWER_CASE == N and _byte(text, start + 1) | LOWER_CASE == A
        return np.nan, start + 3 * (is_nan and _byte(text, start + 2) | LOWER_CASE == N)
    if _byte(text, at) | LOWER_CASE == E:
        sign = _byte(text, at + 1)
        after_sign = at + 1 + (sign == MINUS) + (sign == PLUS)
        exponent, at = _whole(text, after_sign, 0)
        if not 0 < at - after_sign < 4:
            return np.nan, start
        decimals += exponent if sign == MINUS else -exponent
    if count > MOST_DIGITS or abs(decimals) >= len(POWERS):
        return np.nan, start
    value = digits / POWERS[decimals] if decimals >= 0 else digits * POWERS[-decimals]
    if count > EXACT_DIGITS and np.float32(value * (1 - 1e-15)) != np.float32(value * (1 + 1e-15)):
        return np.nan, start
    return -value if is_negative else value, at


# Counting references to the arrays would take half of the time.
@njit(cache=True, nogil=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]
def read_plain_lines(
    text: IntArray, at: int, separator: int, slots: IntArray, width: int, values: FloatArray, spans: IntArray
) -> tuple[int, int]:
    """Fill rows of `values` and `spans` from the lines at `at`. Returns how many, and where the next starts.

    `text` ends with a line break. Column c is a number for `values[:, slots[c]]`, or is `UNUSED`, or is text
    whose start and end go to `spans[:, -2 - slots[c]]`. A plain line has `width` cells or more, none quoted.
    """
    for row in range(len(values)):
        line, column, has_content = at, 0, False
        if at >= len(text):
            return row, line
        while True:
            slot = slots[column] if column < len(slots) else UNUSED
            while _byte(text, at) == SPACE:
                at += 1
            if column == 0 and _byte(text, at) == HASH:
                return row, line
            start = at
            if slot >= 0:
                values[row, slot], at = _decimal(text, at, separator)
                has_content |= at > start
            else:
                while _byte(text, at) != separator and _byte(text, at) >= SPACE and _byte(text, at) != QUOTE:
                    at += 1
                if slot != UNUSED:
                    spans[row, -2 - slot, 0], spans[row, -2 - slot, 1] = start, at
                elif column >= len(slots) and at > start:
                    return row, line
            column += 1
            if _byte(text, at) != separator:
                break
            at += 1
        if _byte(text, at) not in (NEWLINE, RETURN) or column < width or not has_content:
            return row, line
        at += 1 + (_byte(text, at) == RETURN and at + 1 < len(text) and _byte(text, at + 1) == NEWLINE)
    return len(values), at
