"""How a music model learns from feedback: its linear layer moves, and the rest stays."""

from dataclasses import replace

import numpy as np

from workers.music.model import MusicModel
from workers.retraining.examples import Examples
from workers.types import FloatArray

STIFFNESS = 0.1


class MusicLearner:
    def probabilities(self, model: MusicModel, features: FloatArray) -> FloatArray:
        return model.probabilities(features, after_a_phrase=True)

    def adapt(self, model: MusicModel, examples: Examples, firmness: float) -> MusicModel:
        from workers.music.adaptation import adapt

        # Classes without examples stay out of it, or the model would learn that they never occur.
        present, labels = np.unique(examples.labels, return_inverse=True)
        among_present = replace(model, weights=model.weights[:, present])
        weights = model.weights.copy()
        weights[:, present] = adapt(
            among_present, examples.features, labels, examples.weights, STIFFNESS * firmness
        ).weights
        return replace(model, weights=weights)

    def refit(self, model: MusicModel, examples: Examples) -> MusicModel:
        from workers.music.adaptation import adapt
        from workers.music.default_recipe import TRUST

        untrained = replace(model, weights=TRUST * np.eye(*model.weights.shape, dtype=np.float32))
        return adapt(untrained, examples.features, examples.labels, examples.weights)


def translate(features: FloatArray, source: MusicModel, target: MusicModel) -> FloatArray | None:
    """One model's feature vectors on another's scale. None unless they have the same classes and ear.

    The evidence for each class stays as the source's priors weighed it, which is close to the target's.
    """
    same_ear = all(map(np.array_equal, source.ear.rhythm.weights, target.ear.rhythm.weights))
    if not (same_ear and source.labels == target.labels):
        return None
    return (features * source.scale + source.centre - target.centre) / target.scale
