"""The loops around the pose networks that NumPy cannot do quickly."""

import math

import numpy as np
from numba import njit

from workers.types import FloatArray, IntArray

PEAK_REACH = 3
LEAST_PEAK = 0.5
CELL = 4
REACH = 1.6
"""In a limb's radii: how far from it a place of the same colour is taken for that limb."""
COLOUR_RADIUS, MOST_UNLIKE = 0.1, 3.0
"""The difference in colour that counts as much as 1.4 radii of distance, and the most that colour counts."""


@njit(cache=True, nogil=True, fastmath=True)
def resample(
    pixels: IntArray, corner: FloatArray, steps: FloatArray, black: float, target: FloatArray
) -> None:
    """Fill `target` by bilinear interpolation, with white at 1. What is outside the picture is black.

    Its pixel (column, row) comes from `corner + (column, row) @ steps`, where pixels' centres are whole.
    """
    height, width, _ = pixels.shape
    given, columns = pixels.reshape(-1), target.shape[1]
    gain, dark = np.float32((1 - black) / 255), np.float32(black)  # single precision is quicker
    starts, weights = np.empty(columns, np.uint32), np.empty((4, columns), np.float32)
    right, below = np.uint64(3), np.uint64(3 * width)  # unsigned indices are not checked for their sign
    for row in range(len(target)):
        first_x, first_y = (
            np.float32(corner[0] + row * steps[1, 0]),
            np.float32(corner[1] + row * steps[1, 1]),
        )
        step_x, step_y = np.float32(steps[0, 0]), np.float32(steps[0, 1])
        for column in range(columns):  # a loop of its own, which the compiler can vectorise
            x, y = first_x + np.float32(column) * step_x, first_y + np.float32(column) * step_y
            left, top = np.int32(x), np.int32(y)
            is_inside = (x >= 0) & (left < width - 1) & (y >= 0) & (top < height - 1)
            starts[column] = 3 * (top * width + left) * is_inside
            across, whole = x - np.float32(left), gain * np.float32(is_inside)
            lower = whole * (y - np.float32(top))
            weights[1, column], weights[3, column] = (whole - lower) * across, lower * across
            weights[0, column], weights[2, column] = (
                whole - lower - weights[1, column],
                lower - lower * across,
            )
        for column in range(columns):
            one, two, three, four = (
                weights[0, column],
                weights[1, column],
                weights[2, column],
                weights[3, column],
            )
            for colour in range(3):
                at = np.uint64(starts[column]) + np.uint64(colour)
                upper = one * np.float32(given[at]) + two * np.float32(given[at + right])
                under = three * np.float32(given[at + below]) + four * np.float32(given[at + below + right])
                target[row, column, colour] = dark + upper + under


@njit(cache=True, nogil=True)
def move_to_peaks(points: FloatArray, heatmaps: FloatArray) -> None:
    """Move each point, a share of its heatmap's side, to the centre of the heat around it if there is any."""
    side = len(heatmaps)
    for point in range(len(points)):
        column, row = int(points[point, 0] * side), int(points[point, 1] * side)
        if not (0 <= column < side and 0 <= row < side):
            continue
        total = across = down = peak = 0.0
        for y in range(max(0, row - PEAK_REACH), min(side, row + PEAK_REACH + 1)):
            for x in range(max(0, column - PEAK_REACH), min(side, column + PEAK_REACH + 1)):
                heat = 1 / (1 + math.exp(-heatmaps[y, x, point]))
                total, across, down, peak = total + heat, across + x * heat, down + y * heat, max(peak, heat)
        if peak >= LEAST_PEAK:
            points[point, 0], points[point, 1] = across / total / side, down / total / side


@njit(cache=True, nogil=True, fastmath=True)
def paint_out(target: FloatArray, own: FloatArray, others: FloatArray, opponents: FloatArray) -> None:
    """Cover with the colour of the background whatever is likelier to be another body than the one we want.

    Bodies have a row for each limb: (x, y, x, y, radius) in the target's pixels, and two of its colours.
    """
    cells = len(target) // CELL
    covered = np.zeros((cells, cells), np.bool_)
    background, count, seen = np.zeros(3), 0, np.zeros(3)
    for row in range(cells):
        for column in range(cells):
            x, y = column * CELL + CELL // 2, row * CELL + CELL // 2
            seen[:] = 0
            for colour in range(3):
                for opponent in range(3):
                    seen[opponent] += math.sqrt(target[y, x, colour]) * opponents[colour, opponent]
            from_others, as_others = _misfit(x, y, seen, others)
            if from_others > 2 * REACH:
                continue
            from_own, as_own = _misfit(x, y, seen, own)
            covered[row, column] = as_others < as_own and (from_others < 1 or as_others < REACH**2)
            if from_own > 1 and from_others > REACH:
                count += 1
                for colour in range(3):
                    background[colour] += target[y, x, colour]
    for row in range(len(target)):
        for column in range(len(target)):
            if covered[row // CELL, column // CELL]:
                for colour in range(3):
                    target[row, column, colour] = background[colour] / max(count, 1)


@njit(forceinline=True, fastmath=True)
def _misfit(x: float, y: float, seen: FloatArray, limbs: FloatArray) -> tuple[float, float]:
    """The distance to the nearest limb in its radii, and the least square of distance and colour together."""
    nearest = likest = 1e9
    for limb in range(len(limbs)):
        across, down = x - limbs[limb, 0], y - limbs[limb, 1]
        width, height = limbs[limb, 2] - limbs[limb, 0], limbs[limb, 3] - limbs[limb, 1]
        along = min(1.0, max(0.0, (across * width + down * height) / (width**2 + height**2 + 1e-9)))
        apart = ((across - along * width) ** 2 + (down - along * height) ** 2) / limbs[limb, 4] ** 2
        nearest = min(nearest, apart)
        for worn in (5, 8):
            unlike = 0.0
            for colour in range(3):
                unlike += (seen[colour] - limbs[limb, worn + colour]) ** 2
            likest = min(likest, 0.5 * apart + min(unlike / COLOUR_RADIUS**2, MOST_UNLIKE))
    return math.sqrt(nearest), likest
