"""How a music model learns from feedback: its linear layer moves, and the rest stays."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from workers.audio.sound import Sound
from workers.evaluation.challenge import Original
from workers.evaluation.examples import Examples
from workers.evaluation.folds import Fold
from workers.evaluation.intervals import EXCERPTS_LIKENESS
from workers.evaluation.recipe import Example
from workers.music.dances import Repertoire
from workers.music.model import LEAST_SHARE, MusicModel
from workers.music.sketch import Sketch
from workers.music.songs import Songs
from workers.types import BoolArray, FloatArray

EXCERPT_SECONDS = 15
STIFFNESS = 0.12
FIRMNESS_AFRESH = 0.4
"""Untrained weights are worth less than trained ones, so they are held less firmly."""
REHEARSALS = 200
"""Vectors drawn for each class, in place of its songs."""
SHRINKAGE = 0.3
"""A sketch of a few songs holds chance relations, which an estimate should not lean on."""


class MusicLearner:
    def probabilities(self, model: MusicModel, features: FloatArray) -> FloatArray:
        return model.probabilities(features, after_a_phrase=True)

    def recall(self, model: MusicModel) -> Examples:
        labels = np.repeat(range(len(model.labels)), REHEARSALS)
        features = model.sketch.draw(labels, np.random.default_rng(0))
        return Examples(features, labels, labels.astype(str), np.ones(len(labels)))

    def adapt(self, model: MusicModel, examples: Examples, firmness: float) -> MusicModel:
        from workers.music.adaptation import regress

        # The bias is told how rare each class is only while it learns, so that rarity is not learnt.
        rarity = np.zeros_like(model.weights)
        rarity[-1] = np.log(examples.masses(len(model.labels)) + 1e-9)
        told = replace(model, weights=model.weights + rarity)
        # Leaning on what varies within a dance would learn songs rather than dances.
        scatter = Sketch.of(examples.features, examples.labels, examples.weights).scatter
        stiffness = STIFFNESS * firmness * (np.eye(len(rarity)) + np.pad(scatter, (0, 1)))
        fitted = regress(told, examples.features, examples.labels, examples.weights, stiffness)
        return replace(model, weights=model.weights + (fitted.weights - told.weights))

    def retrain(self, model: MusicModel, examples: Examples) -> MusicModel:
        return self.adapt(_untrained(model), examples, FIRMNESS_AFRESH)

    def refit(self, model: MusicModel, examples: Examples) -> MusicModel:
        from workers.music.adaptation import adapt

        return adapt(_untrained(model), examples.features, examples.labels, examples.weights)


def _untrained(model: MusicModel) -> MusicModel:
    from workers.music.default_recipe import TRUST

    return replace(model, weights=TRUST * np.eye(*model.weights.shape, dtype=np.float32))


def original_songs(
    model: MusicModel, songs: Sequence[Example], repertoire: Repertoire, folds: Sequence[Fold]
) -> Original:
    """The rows that the model was trained on, as its own ear heard the songs. `folds` index into them."""
    from workers.music.default_recipe import Priors, training_rows

    priors = Priors(songs, repertoire, model.ear)
    rows = [training_rows([song], priors) for song in songs]
    features, labels, shares = map(np.concatenate, zip(*rows, strict=True))
    owners = np.repeat(range(len(songs)), [len(block) for block, _, _ in rows])
    groups = np.array([song.group for song in songs])[owners]
    return Original(
        Examples((features - model.centre) / model.scale, labels, groups, shares),
        [
            Fold(*(np.flatnonzero(np.isin(owners, side)) for side in (fold.train, fold.test)))
            for fold in folds
        ],
        EXCERPTS_LIKENESS,
    )


def folds_among(songs: Songs, usable: Sequence[int]) -> list[Fold]:
    """The run's folds, as indices into the positions of its usable songs."""
    return [
        Fold(np.searchsorted(usable, fold.train), np.searchsorted(usable, fold.test))
        for fold in songs.deal(unusable={*songs.positions} - {*usable})
    ]


def can_translate(source: MusicModel, target: MusicModel) -> bool:
    same_ear = all(map(np.array_equal, source.ear.rhythm.weights, target.ear.rhythm.weights))
    return same_ear and not set(source.labels).isdisjoint(target.labels)


def translate(features: FloatArray, source: MusicModel, target: MusicModel) -> FloatArray:
    """One model's feature vectors as another would have made them, where `can_translate` allows.

    The evidence for a class of both stays as the source's priors weighed it, which is close to the target's.
    That for a class which the source lacks is estimated from the rest. No label plays a part.
    """
    evidence, rest = np.hsplit(features * source.scale + source.centre, [len(source.labels)])
    if source.labels != target.labels:
        shared = np.isin(target.labels, source.labels)
        known = evidence[:, [source.labels.index(label) for label in compress(target.labels, shared)]]
        odds = np.empty((len(features), len(shared)))
        odds[:, shared] = known - _log_total(known)
        if not shared.all():
            odds[:, ~shared] = _estimated_odds(np.hstack([odds[:, shared], rest]), shared, target)
        # Classes share out the evidence, so what one gains the others lose.
        evidence = np.maximum(odds - _log_total(odds) + _log_total(evidence), np.log(LEAST_SHARE))
    return (np.hstack([evidence, rest]) - target.centre) / target.scale


def excerpt(sound: Sound, start: float, end: float) -> Sound:
    """What a reviewer hears of a song that lasts from `start` to `end` seconds."""
    song = Sound(sound.samples[int(start * sound.rate) : int(end * sound.rate)], sound.rate)
    return Sound(song.middle(EXCERPT_SECONDS), sound.rate)


def _estimated_odds(known: FloatArray, shared: BoolArray, model: MusicModel) -> FloatArray:
    """The log odds of the other classes against the shared ones, by regression on the model's sketch."""
    from sklearn.linear_model import Ridge

    recalled = MusicLearner().recall(model)
    evidence, rest = np.hsplit(recalled.features * model.scale + model.centre, [len(shared)])
    odds = evidence - _log_total(evidence[:, shared])
    fitted = Ridge(SHRINKAGE * len(odds)).fit(np.hstack([odds[:, shared], rest]), odds[:, ~shared])
    return fitted.predict(known).reshape(len(known), -1)


def _log_total(evidence: FloatArray) -> FloatArray:
    return np.logaddexp.reduce(evidence, axis=1, keepdims=True)
