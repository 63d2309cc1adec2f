"""Style classification as a scikit-learn estimator."""

import hashlib
from collections.abc import Sequence

import numpy as np

from workers.cards import Source, style_card
from workers.evaluation.design import Design
from workers.evaluation.estimator import Classifier, Clips
from workers.evaluation.recipe import Example
from workers.evaluation.results import Intake
from workers.judgement import Judgement
from workers.motion.motion import Motion
from workers.motion.storage import motion_from_bytes, motion_to_bytes
from workers.style.classifiers import CLASSIFIERS
from workers.style.default_recipe import DefaultRecipe, has_guessed_depth
from workers.style.judging import judge, style_probabilities
from workers.style.paper_recipe import PaperRecipe
from workers.style.training import TrainingSet, train_model
from workers.style.validation import StyleResult, StyleValidation, evaluate_fold, recipe_of
from workers.style.visibility import PARTS
from workers.types import FloatArray


class StyleClassifier(Classifier):
    """Tells dance styles apart, from a list of `Motion`s. Its options are those of a style run.

    `recipe` is "default" or "paper". `dimensions` is 3, 2, or "auto" for 3 if every clip has depth.
    `body` is "all", or limits either recipe to the "legs", the "arms" or the "trunk". The
    options from `classifier` to `inputs` are the paper's, and the default recipe ignores them.
    """

    clip_type = Motion
    medium = "motion"

    def __init__(
        self,
        recipe: str = "default",
        *,
        dimensions: int | str = "auto",
        body: str = "all",
        classifier: str = "gb",
        segments: int = 10,
        combine: str = "vote",
        fft: bool = True,
        joints: str = "all",
        inputs: str = "features",
        seed: int = 0,
    ) -> None:
        self.recipe = recipe
        self.dimensions = dimensions
        self.body = body
        self.classifier = classifier
        self.segments = segments
        self.combine = combine
        self.fft = fft
        self.joints = joints
        self.inputs = inputs
        self.seed = seed

    def _stored(self, clip: Motion) -> tuple[Motion, str]:
        data = motion_to_bytes(clip)
        return motion_from_bytes(data), hashlib.sha256(data).hexdigest()

    def _recipe(self, clips: Clips) -> DefaultRecipe | PaperRecipe:
        self._check_options(
            recipe=("default", "paper"),
            dimensions=("auto", 3, 2),
            body=("all", *PARTS),
            classifier=list(CLASSIFIERS),
            combine=("vote", "integrate"),
            joints=("all", "seven"),
            inputs=("features", "keypoints"),
        )
        least = min(clip.dimensions for clip in clips.clips)
        return recipe_of(self.get_params() | ({"dimensions": least} if self.dimensions == "auto" else {}))

    def _design(self, clips: Clips, **dealing: int) -> Design:
        return Design(list(clips.sample.fields), seed=self.seed, **dealing)  # type: ignore[arg-type]

    def _fit(self, clips: Clips) -> None:
        sample, recipe = clips.sample, self._recipe(clips)
        if isinstance(recipe, PaperRecipe):
            train = [Example(clips.features(n, recipe), label) for n, label in enumerate(sample.truth)]
            self.paper_ = recipe, recipe.fit(train), sample.classes
            return
        validation = StyleValidation(sample, self._design(clips), Intake())
        training = TrainingSet.of(validation, recipe, clips.features)
        guessed_depth = any(map(has_guessed_depth, clips.clips))
        self.model_ = train_model(training, guessed_depth=guessed_depth)
        seconds = [clip.seconds for clip in clips.clips]
        result = self._result_for_card(clips)
        self.card_ = style_card(self.model_, training.sample, seconds, Source(), result)

    def _judge(self, clip: Motion) -> Judgement:
        return judge(self.model_, clip, self.operating_point_)

    def _probabilities(self, clips: Sequence[Motion]) -> tuple[list[str], FloatArray]:
        if self.recipe == "paper":
            recipe, fit, classes = self.paper_
            estimates = fit.estimate(list(map(recipe.features, clips)))
            return classes, np.array([each.probabilities for each in estimates])
        return self.model_.styles, np.array([style_probabilities(self.model_, clip) for clip in clips])

    def _cross_validate(self, clips: Clips, **dealing: int) -> StyleResult:
        sample, recipe, design = clips.sample, self._recipe(clips), self._design(clips, **dealing)
        validation = StyleValidation(sample, design, clips.intake(recipe))
        tested = [
            evaluate_fold(recipe, fold, sample.labels, validation.classes, clips.features, smaller=smaller)
            for fold, smaller in zip(validation.folds, validation.smaller_by_fold(recipe), strict=True)
        ]
        return StyleResult(sample, validation.numbers(tested), design)
