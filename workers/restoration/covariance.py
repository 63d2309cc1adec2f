"""How alike the hidden joints should be in two frames, given what is visible in both.

Each cue has three weights. By "always" the hidden joints follow it in proportion throughout the performance,
by "lately" they do so for a few seconds, and by "likeness" moments that agree in it agree in them too.
"""

from pathlib import Path

import numpy as np
import orjson

from workers.restoration.cues import TrunkView
from workers.restoration.evidence import Evidence
from workers.types import FloatArray, IntArray

Weights = dict[str, float]
WEIGHTS: Weights = orjson.loads(Path(__file__).with_name("weights.json").read_bytes())
"""`workers.restoration.fitting` fits them."""


class Covariance:
    def __init__(
        self, evidence: Evidence, frames: IntArray, view: TrunkView, known: int, weights: Weights
    ) -> None:
        self.cues, self.known, self.weights = view.cues, known, weights
        cues, widths = np.hstack(list(view.cues.values())), [cue.shape[1] for cue in view.cues.values()]

        def products(term: str) -> FloatArray:
            weighted = cues * np.repeat([weights[f"{name} {term}"] for name in view.cues], widths)
            return weighted @ weighted.T  # NumPy sees the symmetry, and does half the work

        likeness = products("likeness")
        norms = likeness.diagonal()
        self.unlikeness = np.sqrt(np.maximum(norms[:, None] + norms[:known] - 2 * likeness[:, :known], 0))
        self.apart = np.abs(frames[:, None] - frames[:known]) / evidence.fps
        mirrored = frames >= evidence.frames
        self.unmirrored = mirrored[:, None] == mirrored[:known]
        self.fading = _fall(self.apart / weights["lately_seconds"])
        self.recent = products("lately")[:, :known] * self.fading
        self.momentum = weights["momentum"] * _matern(self.apart / weights["momentum_seconds"])
        self.kinship = weights["likeness"] + weights["unmirrored_likeness"] * self.unmirrored
        self.matrix = (
            products("always")[:, :known]
            + _matern(self.unlikeness) * self.kinship
            + self.unmirrored * (self.momentum + self.recent)
        )
        """Between every frame and the first `known`, whose own variances include the noise."""
        self.matrix[np.diag_indices(known)] += weights["noise"]

    def slopes(self, pull: FloatArray) -> Weights:
        """The gradient of `(pull * matrix).sum()` by the logarithm of each weight."""
        weights, known = self.weights, self.known
        own, alike = pull * self.unmirrored, pull * _matern(self.unlikeness)
        beats = self.apart / weights["momentum_seconds"]
        slopes = {
            "likeness": weights["likeness"] * alike.sum(),
            "unmirrored_likeness": weights["unmirrored_likeness"] * alike[self.unmirrored].sum(),
            "momentum": (own * self.momentum).sum(),
            "noise": weights["noise"] * np.trace(pull),
            "lately_seconds": (own * self.recent * self.apart).sum() / weights["lately_seconds"],
            "momentum_seconds": (own * self.momentum * beats**2 / (1 + beats)).sum(),
        }
        nearer = pull * self.kinship * np.exp(-self.unlikeness)
        for term, share in {"always": pull, "lately": own * self.fading, "likeness": nearer}.items():
            for name, cue in self.cues.items():
                slope = 2 * (share @ cue[:known] * cue).sum()
                if term == "likeness":  # a squared distance, where the others are products
                    norms = (cue**2).sum(axis=1)
                    slope -= norms @ share.sum(axis=1) + norms[:known] @ share.sum(axis=0)
                slopes[f"{name} {term}"] = weights[f"{name} {term}"] ** 2 * slope
        return slopes


def _matern(distances: FloatArray) -> FloatArray:
    return (1 + distances) * _fall(distances)


def _fall(distances: FloatArray) -> FloatArray:
    """Numbers that underflow are very slow, and most frames of a long clip are that far apart."""
    return np.exp(-np.minimum(distances, 50))
