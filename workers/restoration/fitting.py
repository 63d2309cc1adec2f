"""Fit the covariance's weights, so that limbs hidden on purpose come back as near as they can.

python -m workers.restoration.fitting FILE... --output weights.json
"""

from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from workers.errors import InputError
from workers.motion.motion import Motion
from workers.motion.performance import Performance
from workers.motion.reading import read_motions
from workers.restoration.covariance import WEIGHTS, Covariance, Weights
from workers.restoration.cues import TrunkView
from workers.restoration.evidence import Evidence
from workers.restoration.inference import choose_examples
from workers.restoration.rehearsal import hidden_with, hiding_places
from workers.restoration.settings import LIMBS
from workers.types import FloatArray, IntArray

NEUTRAL = dict.fromkeys(WEIGHTS, 0.2) | {"likeness": 1.0, "noise": 1e-3, "lately_seconds": 2.0}
BOUNDS = (1e-4, 10.0)
RESTRAINT = 1e-3  # towards the start, or a weight that hardly matters would drift to a bound


@dataclass(frozen=True)
class Exercise:
    """A hidden limb, and the frames that it is to be inferred from."""

    evidence: Evidence
    frames: IntArray
    """The examples, then the gap."""
    known: int
    view: TrunkView
    truth: FloatArray
    """Shape (frames, joints, dimensions) in the view, about the examples' mean, in the dancer's heights."""

    def error(self, weights: Weights) -> tuple[float, Weights]:
        """The mean distance of the Gaussian process's estimate, and its gradient by the weights' logs."""
        known, flat = self.known, self.truth.reshape(len(self.frames), -1)
        covariance = Covariance(self.evidence, self.frames, self.view, known, weights)
        factor, asked = cho_factor(covariance.matrix[:known]), covariance.matrix[known:]
        solved = cho_solve(factor, flat[:known])
        misses = (asked @ solved - flat[known:]).reshape(self.truth[known:].shape)
        distances = np.linalg.norm(misses, axis=2, keepdims=True) + 1e-12
        directions = (misses / distances / distances.size).reshape(len(asked), -1)
        pull = np.vstack([-cho_solve(factor, asked.T @ directions), directions]) @ solved.T
        return float(distances.mean()), covariance.slopes(pull)


def exercises(motion: Motion, rounds: int, rng: np.random.Generator) -> Iterator[Exercise]:
    height, whole = Performance.of(motion).height, Evidence.of(motion)
    for limb, joints in LIMBS.items():
        for start, stop in hiding_places(motion, limb, rounds, rng):
            gap, scored = (
                np.arange(start, stop),
                np.array([motion.skeleton.joints.index(joint) for joint in joints]),
            )
            with whole.hiding(slice(start, stop), hidden_with(motion, limb)) as evidence:
                visible = np.flatnonzero(evidence.observed[gap].all(axis=0))
                examples = choose_examples(evidence, gap, scored, visible)
                frames, known = np.r_[examples, gap], len(examples)
                view = TrunkView.of(evidence, evidence.kinematics(frames), scored, visible)
            truth = (whole.positions(frames)[:, scored] - view.origins) @ view.rotations / height
            yield Exercise(whole, frames, known, view, truth - truth[:known].mean(axis=0))


def fit_weights(motions: Iterable[Motion], rounds: int = 1, steps: int = 30, seed: int = 0) -> Weights:
    """From neutral weights, on `rounds` hidden seconds of each limb of each clip."""
    rng = np.random.default_rng(seed)
    practice = [exercise for motion in motions for exercise in exercises(motion, rounds, rng)]
    if not practice:
        raise InputError("No clip shows a named arm or leg for three seconds; choose others.")
    start = np.log(list(NEUTRAL.values()))

    def loss(logs: FloatArray) -> tuple[float, FloatArray]:
        weights = dict(zip(NEUTRAL, np.exp(logs), strict=True))
        errors, slopes = zip(*(exercise.error(weights) for exercise in practice), strict=True)
        gradient = np.array([sum(slope[name] for slope in slopes) for name in NEUTRAL]) / sum(errors)
        drift = logs - start
        return float(np.log(sum(errors)) + RESTRAINT * drift @ drift / 2), gradient + RESTRAINT * drift

    bounds = [tuple(np.log(BOUNDS))] * len(start)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": steps})
    return {name: float(f"{weight:.2g}") for name, weight in zip(NEUTRAL, np.exp(best.x), strict=True)}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description="Fit the weights of restoration's covariance on clean captures.")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument(
        "--output", type=Path, required=True, help="those in use are in workers/restoration/weights.json"
    )
    parser.add_argument("--rounds", type=int, default=1, help="how often each limb of each clip is hidden")
    parser.add_argument("--steps", type=int, default=30, help="of L-BFGS, at most")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args(arguments)
    motions = (reading.motion for path in given.files for reading in read_motions(path))
    try:
        weights = fit_weights(motions, given.rounds, given.steps, given.seed)
    except (InputError, OSError) as error:
        parser.error(str(error))
    given.output.write_bytes(orjson.dumps(weights, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    main()
