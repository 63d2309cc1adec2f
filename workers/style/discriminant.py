"""A linear discriminant for each pair of styles.

Two close styles, such as ballet jazz and street jazz, are told apart best by how those two vary, so each
pair leans on its own covariance. All of it is a few matrix products, and the result is a table of weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from workers.errors import InputError
from workers.types import FloatArray, IntArray, Progress, ignore_progress

OWN_COVARIANCE = 0.7
"""How much of a pair's covariance is its own; the rest is that of all styles."""
SOFTNESS = 15
"""Divides the log odds, which are far too sure of dancers whom training has not seen."""
SOLVER_STEPS = 8
MOST_CLASSES = 100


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

    def probabilities(self, windows: FloatArray) -> FloatArray:
        """Shape (windows, classes): a style is likely when it wins against every other."""
        first, second = self.pairs
        margins = (windows[:, self.columns] @ self.weights.T - self._midpoints) / SOFTNESS
        against = np.zeros((len(windows), len(self.classes), len(self.classes)))
        against[:, first, second], against[:, second, first] = -margins, margins
        likelihoods = 1 / np.exp(against.clip(-30, 30)).sum(axis=2)
        return likelihoods / likelihoods.sum(axis=1, keepdims=True)

    def strangeness(self, windows: FloatArray, style: int) -> float:
        """How far a clip lies from a class's mean, where 1 is halfway to another class.

        The axes that divide this class from others count as much as all the axes together.
        """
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


def fit_discriminant(
    clips: Sequence[FloatArray], labels: IntArray, columns: IntArray, progress: Progress = ignore_progress
) -> Discriminant:
    """Learn from each clip's windows, of shape (windows, features). Every class counts the same."""
    classes = np.unique(labels)
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"There are {len(classes)} labels, and the default recipe learns at most {MOST_CLASSES}; "
            "check that the labels are styles."
        )
    means = np.empty((len(classes), len(columns)), np.float32)
    covariances = np.empty((len(classes), len(columns), len(columns)), np.float32)
    for index, label in enumerate(classes):
        members = list(compress(clips, labels == label))
        means[index] = _moments(members, columns, out=covariances[index])
        progress((index + 1) / (len(classes) + 1))
    variance = covariances.diagonal(axis1=1, axis2=2).mean(axis=0) + means.var(axis=0)
    ridge = shrinkage(len(clips)) * variance + 1e-6
    return Discriminant(classes, columns, _solve_pairs(means, covariances, ridge), means)


def shrinkage(clips: int) -> float:
    """Few clips cannot tell how a thousand features vary together."""
    return max(0.002, (25 / clips) ** 2)


def _moments(clips: Sequence[FloatArray], columns: IntArray, out: FloatArray) -> FloatArray:
    """The windows' mean, with their covariance in `out`. A long clip counts for more, but not in full."""
    counts = np.array([len(clip) for clip in clips])
    weights = np.repeat(counts**-0.25 / np.sum(counts**0.75), counts).astype(np.float32)
    windows = np.concatenate(clips, dtype=np.float32).take(columns, axis=1)
    mean = weights @ windows
    windows -= mean
    windows *= np.sqrt(weights)[:, None]
    np.matmul(windows.T, windows, out=out)
    return mean


def _solve_pairs(means: FloatArray, covariances: FloatArray, ridge: FloatArray) -> FloatArray:
    """Each pair's covariance⁻¹ × difference of means, by conjugate gradients on all the pairs at once.

    The pooled covariance is close to every pair's, so with it as preconditioner a few steps suffice.
    """
    from scipy.linalg import cho_factor, cho_solve  # here, because applying a model needs NumPy alone

    first, second = np.triu_indices(len(means), 1)
    pooled = covariances.mean(axis=0)
    preconditioner = cho_factor(pooled + np.diag(ridge), overwrite_a=True, check_finite=False)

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
        gradient = cho_solve(preconditioner, residual.T, check_finite=False).T
        size = np.vecdot(residual, gradient)[:, None]
        direction = gradient + size / previous * direction
        bent = times_covariance(direction)
        step = size / (np.vecdot(direction, bent)[:, None] + 1e-20)
        weights += step * direction
        residual -= step * bent
        previous = size + 1e-20
    return weights
