"""The paper's three metrics, and a candidate's fitness on the validation frames."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np

from workers.reconstruction.distances import align, dtw_and_frechet
from workers.reconstruction.recipes import Recipe
from workers.reconstruction.settings import Candidate
from workers.reconstruction.trajectory import moving_average
from workers.types import FloatArray, IntArray


@dataclass(frozen=True)
class Metrics:
    """In the recipe's principal components."""

    mse: float
    dtw: float
    frechet: float

    @classmethod
    def between(cls, truth: FloatArray, estimate: FloatArray) -> "Metrics":
        return cls(float(np.mean((truth - estimate) ** 2)), *dtw_and_frechet(truth, estimate))

    def fitness(self, baseline: "Metrics", weights: tuple[float, float, float]) -> float:
        """The weighted mean of the metrics as shares of the baseline's: 0 is perfect, 1 is no better."""
        return float(
            np.average(np.divide(astuple(self), np.maximum(astuple(baseline), 1e-9)), weights=weights)
        )


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    fitness: float
    metrics: Metrics
    joint_error: float
    bits_per_second: float
    em_steps: int


def mean_pose_metrics(recipe: Recipe, part: IntArray) -> Metrics:
    return Metrics.between(recipe.latent(part), recipe.space.project(recipe.mean_poses(part)))


def try_candidates(recipe: Recipe, candidates: list[Candidate], validation: IntArray) -> Iterator[Trial]:
    truth = recipe.latent(validation)
    baseline = mean_pose_metrics(recipe, validation)
    for candidate in candidates:
        model = recipe.fit(candidate)
        reconstruction = recipe.reconstruct(model, validation)
        metrics = Metrics.between(truth, reconstruction.latent)
        yield Trial(
            candidate,
            metrics.fitness(baseline, recipe.settings.weights),
            metrics,
            recipe.joint_error(validation, reconstruction.latent),
            reconstruction.coded.bits / len(validation) * recipe.fps,
            model.hmm.monitor_.iter,
        )


def apply_protocol(truth: FloatArray, estimate: FloatArray, fps: float) -> FloatArray:
    """The paper's post-processing: the truth's mean and spread, then its timing, then smoothing.

    All of that borrows from the truth, so it is never applied to held-out frames.
    """
    spreads = estimate.std(axis=0)
    scores = (estimate - estimate.mean(axis=0)) / np.where(spreads > 1e-9, spreads, np.inf)
    scaled = scores * truth.std(axis=0) + truth.mean(axis=0)
    return moving_average(scaled[align(truth, scaled).round().astype(int)], fps)
