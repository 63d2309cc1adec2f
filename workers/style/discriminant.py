"""A linear discriminant for each pair of styles.

Two close styles, such as ballet jazz and street jazz, are told apart best by how those two vary, so each
pair leans on its own covariance. All of it is a few matrix products, and the result is a table of weights.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from workers.errors import InputError
from workers.types import FloatArray, IntArray, Progress, ignore_progress

OWN_COVARIANCE = 0.7
"""How much of a pair's covariance is its own; the rest is that of all styles."""
SOFTNESS = 15
"""Divides the log odds, which are far too sure of dancers whom training has not seen."""
SOLVER_STEPS = 8
MOST_CLASSES = 100
FEW_CLIPS = 200
"""From this many on, the clips speak for themselves, and no prior is used."""
WINDOWS_AT_ONCE = 2000
RANDOM_AXES = 32
"""Enough to tell how far a window reaches along all the axes that divide no classes."""
BEARING = 4
"""How much a clip's direction adds to its strangeness, beside its distance."""


@dataclass(frozen=True, eq=False)
class Discriminant:
    classes: IntArray
    """The labels that training saw."""
    columns: IntArray
    """The features that it uses."""
    weights: FloatArray
    """Shape (pairs, columns), where positive speaks for the pair's first class."""
    means: FloatArray
    """Shape (classes, columns)."""
    axes: FloatArray = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """Shape (axes, columns). Along them, a style varies alike in every direction. Early models have none."""

    def probabilities(self, windows: FloatArray) -> FloatArray:
        """Shape (windows, classes): a style is likely when it wins against every other."""
        first, second = self.pairs
        margins = (windows[:, self.columns] @ self.weights.T - self._midpoints) / SOFTNESS
        against = np.zeros((len(windows), len(self.classes), len(self.classes)))
        against[:, first, second], against[:, second, first] = -margins, margins
        likelihoods = 1 / np.exp(against.clip(-30, 30)).sum(axis=2)
        return likelihoods / likelihoods.sum(axis=1, keepdims=True)

    def strangeness(self, windows: FloatArray, style: int) -> float:
        """Grows as a clip lies further from a class's mean, and as it points elsewhere than the class."""
        return self._distance(windows, style) + (
            BEARING * self._bearing(windows, style) if self.axes.size else 0
        )

    def _bearing(self, windows: FloatArray, style: int) -> float:
        """One less the mean cosine between the windows and the class, seen from the middle of all classes.

        Unlike `_distance`, it notices what no class does, which matters most where the classes are few.
        """
        middle = self.means.mean(axis=0)
        places = (np.vstack([self.means[style], windows[:, self.columns]]) - middle) @ self.axes.T
        places /= np.linalg.norm(places, axis=1, keepdims=True) + 1e-9
        return 1 - float(np.mean(places[1:] @ places[0]))

    def _distance(self, windows: FloatArray, style: int) -> float:
        """1 is halfway to another class. The pairs with this class count as much as all pairs together."""
        offset = windows.mean(axis=0)[self.columns] - self.means[style]
        squares = (2 * (self.weights @ offset) / self._distances) ** 2
        own = np.any(np.equal(self.pairs, style), axis=0)
        return float(np.sqrt(squares[own].mean()) + np.sqrt(squares.mean())) / 2

    def evidence(self, windows: FloatArray, style: int, rival: int) -> FloatArray:
        """Each feature's part in the margin by which a clip is `style` and not `rival`."""
        first, second = self.pairs
        (weights,) = self.weights[(first == min(style, rival)) & (second == max(style, rival))]
        offset = windows.mean(axis=0)[self.columns] - self.means[[style, rival]].mean(axis=0)
        return weights * offset * np.sign(rival - style)

    def separation(self) -> FloatArray:
        """Each feature's part in the distance between the styles. Correlated features can cancel."""
        first, second = self.pairs
        parts = self.weights * (self.means[first] - self.means[second])
        return np.mean(parts / self._distances[:, None], axis=0)

    @cached_property
    def pairs(self) -> tuple[IntArray, IntArray]:
        return np.triu_indices(len(self.classes), 1)

    @cached_property
    def _midpoints(self) -> FloatArray:
        first, second = self.pairs
        return np.vecdot(self.weights, self.means[first] + self.means[second]) / 2

    @cached_property
    def _distances(self) -> FloatArray:
        first, second = self.pairs
        return np.vecdot(self.weights, self.means[first] - self.means[second]) + 1e-9


@dataclass(frozen=True, eq=False)
class Moments:
    """All that a discriminant needs of its clips. Its size does not grow with their number."""

    classes: IntArray
    columns: IntArray
    means: FloatArray
    """Shape (classes, columns)."""
    covariances: FloatArray
    """Shape (classes, columns, columns)."""
    clips: int

    @classmethod
    def of(
        cls,
        clips: Sequence[FloatArray],
        labels: IntArray,
        columns: IntArray,
        progress: Progress = ignore_progress,
    ) -> Self:
        """From each clip's windows, of shape (windows, features), which are asked for once and not kept."""
        classes = np.unique(labels)
        if len(classes) > MOST_CLASSES:
            raise InputError(
                f"There are {len(classes)} labels, and the default recipe learns at most {MOST_CLASSES}; "
                "check that the labels are styles."
            )
        means = np.empty((len(classes), len(columns)), np.float32)
        covariances = np.empty((len(classes), len(columns), len(columns)), np.float32)
        for index, label in enumerate(classes):
            members = (clips[member] for member in np.flatnonzero(labels == label).tolist())
            means[index] = _class_moments(members, columns, out=covariances[index])
            progress((index + 1) / (len(classes) + 1))
        return cls(classes, columns, means, covariances, len(clips))

    def only(self, columns: IntArray) -> "Moments":
        if len(columns) == len(self.columns):
            return self
        kept = np.searchsorted(self.columns, columns)
        covariances = np.empty((len(self.classes), len(kept), len(kept)), np.float32)
        for whole, part in zip(self.covariances, covariances, strict=True):
            whole.take(kept, axis=0).take(kept, axis=1, out=part, mode="clip")
        return Moments(self.classes, columns, self.means[:, kept], covariances, self.clips)


def fit_discriminant(
    clips: Sequence[FloatArray],
    labels: IntArray,
    columns: IntArray,
    progress: Progress = ignore_progress,
    doubts: FloatArray | None = None,
) -> Discriminant:
    """Learn from each clip's windows, of shape (windows, features). Every class counts the same."""
    return solve(Moments.of(clips, labels, columns, progress), doubts)


def solve(moments: Moments, doubts: FloatArray | None = None) -> Discriminant:
    """`doubts` has a number for every feature, used or not. Few clips lean less on those with a high one."""
    from scipy.linalg import cholesky  # here, because applying a model needs NumPy alone

    means, covariances = moments.means, moments.covariances
    pooled = covariances.mean(axis=0)
    ridge = shrinkage(moments.clips) * (pooled.diagonal() + means.var(axis=0)) + 1e-6
    if doubts is not None and moments.clips < FEW_CLIPS:
        ridge *= doubts[moments.columns]
    root = cholesky((pooled + np.diag(ridge)).T, lower=True, overwrite_a=True, check_finite=False)
    weights = _solve_pairs(means, covariances, pooled, ridge, root)
    return Discriminant(moments.classes, moments.columns, weights, means, _axes(means, root))


def shrinkage(clips: int) -> float:
    """Few clips cannot tell how a thousand features vary together."""
    return max(0.002, (25 / clips) ** 2)


def _class_moments(clips: Iterable[FloatArray], columns: IntArray, out: FloatArray) -> FloatArray:
    """The windows' mean, with their covariance in `out`. A long clip counts for more, but not in full."""
    mean, mass = np.zeros(len(columns), np.float32), 0.0
    for batch in _batches(clips):
        counts = np.array([len(clip) for clip in batch])
        weights = np.repeat(counts**-0.25, counts).astype(np.float32)
        windows = np.concatenate(batch, dtype=np.float32).take(columns, axis=1)
        added = float(weights.sum())
        own_mean = weights @ windows / added
        windows -= own_mean
        windows *= np.sqrt(weights)[:, None]
        if mass:  # the gap between the two means is part of the scatter too
            windows = np.vstack([windows, (own_mean - mean) * (mass * added / (mass + added)) ** 0.5])
            out += windows.T @ windows
        else:
            np.matmul(windows.T, windows, out=out)
        mass += added
        mean += (own_mean - mean) * (added / mass)
    out /= mass
    return mean


def _batches(clips: Iterable[FloatArray]) -> Iterator[list[FloatArray]]:
    batch: list[FloatArray] = []
    windows = 0
    for clip in clips:
        if windows >= WINDOWS_AT_ONCE:
            yield batch
            batch, windows = [], 0
        batch.append(clip)
        windows += len(clip)
    yield batch


def _axes(means: FloatArray, root: FloatArray) -> FloatArray:
    """Those on which the classes differ, and a random sample of the rest, scaled to stand for them all."""
    from scipy.linalg import solve_triangular

    offsets = solve_triangular(root, (means[1:] - means[0]).T, lower=True, check_finite=False)
    dividing = np.linalg.qr(offsets)[0]
    others = np.random.default_rng(0).standard_normal((len(root), RANDOM_AXES), np.float32) / RANDOM_AXES**0.5
    whitened = np.hstack([dividing, others - dividing @ (dividing.T @ others)])
    return solve_triangular(root, whitened, lower=True, trans="T", check_finite=False).T


def _solve_pairs(
    means: FloatArray, covariances: FloatArray, pooled: FloatArray, ridge: FloatArray, root: FloatArray
) -> FloatArray:
    """Each pair's covariance⁻¹ × difference of means, by conjugate gradients on all the pairs at once.

    The pooled covariance is close to every pair's, so with its Cholesky `root` as preconditioner a few steps
    suffice.
    """
    from scipy.linalg import cho_solve

    first, second = np.triu_indices(len(means), 1)

    def times_covariance(vectors: FloatArray) -> FloatArray:
        product = (1 - OWN_COVARIANCE) * vectors @ pooled + vectors * ridge
        for index, covariance in enumerate(covariances):
            pairs = (first == index) | (second == index)
            product[pairs] += OWN_COVARIANCE / 2 * vectors[pairs] @ covariance
        return product

    residual = means[first] - means[second]
    weights, direction = np.zeros_like(residual), np.zeros_like(residual)
    previous = np.ones((len(residual), 1), np.float32)
    for _ in range(SOLVER_STEPS):
        gradient = cho_solve((root, True), residual.T, check_finite=False).T
        size = np.vecdot(residual, gradient)[:, None]
        direction = gradient + size / previous * direction
        bent = times_covariance(direction)
        step = size / (np.vecdot(direction, bent)[:, None] + 1e-20)
        weights += step * direction
        residual -= step * bent
        previous = size + 1e-20
    return weights
