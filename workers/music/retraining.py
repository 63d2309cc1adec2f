"""How a music model learns from feedback: its linear layer moves, and the rest stays."""

from collections.abc import Sequence
from dataclasses import replace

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
        from workers.music.adaptation import holds, regress

        # The bias is told how rare each class is only while it learns, so that rarity is not learnt.
        rarity = np.zeros_like(model.weights)
        rarity[-1] = np.log(examples.masses(len(model.labels)) + 1e-9)
        told = replace(model, weights=model.weights + rarity)
        # Leaning on what varies within a dance would learn songs rather than dances.
        scatter = Sketch.of(examples.features, examples.labels, examples.weights).scatter
        stiffness = STIFFNESS * firmness * (holds(model) + np.pad(scatter, (0, 1)))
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
    return not set(source.labels).isdisjoint(target.labels)


def translate(features: FloatArray, source: MusicModel, target: MusicModel) -> FloatArray:
    """One model's feature vectors as another would have made them, where `can_translate` allows.

    The evidence for a class or a rhythm of both stays as the source weighed it, which is close to the
    target's. That for one which the source lacks is estimated from the rest. No label plays a part.
    """
    *given, texture = _parts(features, source)
    names = [(source.labels, target.labels), (source.ear.rhythms, target.ear.rhythms)]
    shared = [np.isin(wanted, had) for had, wanted in names]
    known = [
        evidence[:, [had.index(name) for name in wanted if name in had]]
        for evidence, (had, wanted) in zip(given, names, strict=True)
    ]
    known = [evidence - _log_total(evidence) for evidence in known]
    parts = []
    for part, (had, wanted) in enumerate(names):
        if had == wanted:
            parts.append(given[part])
            continue
        odds = np.empty((len(features), len(wanted)))
        odds[:, shared[part]] = known[part]
        if not shared[part].all():
            odds[:, ~shared[part]] = _estimated_odds(np.hstack([*known, texture]), part, shared, target)
        # The evidence is shared out, so what one gains the others lose.
        parts.append(np.maximum(odds - _log_total(odds) + _log_total(given[part]), np.log(LEAST_SHARE)))
    return (np.hstack([*parts, texture]) - target.centre) / target.scale


def excerpt(sound: Sound, start: float, end: float) -> Sound:
    """What a reviewer hears of a song that lasts from `start` to `end` seconds."""
    song = Sound(sound.samples[int(start * sound.rate) : int(end * sound.rate)], sound.rate)
    return Sound(song.middle(EXCERPT_SECONDS), sound.rate)


def _parts(features: FloatArray, model: MusicModel) -> list[FloatArray]:
    """The evidence for each class, that for each rhythm, and the texture, as `raw_features` gave them."""
    ends = np.cumsum([len(model.labels), len(model.ear.rhythms)])
    return np.hsplit(features * model.scale + model.centre, ends)


def _estimated_odds(
    known: FloatArray, part: int, shared: Sequence[BoolArray], model: MusicModel
) -> FloatArray:
    """The log odds of the other classes or rhythms against the shared ones, by regression on the sketch."""
    from sklearn.linear_model import Ridge

    *recalled, texture = _parts(MusicLearner().recall(model).features, model)
    odds = [evidence - _log_total(evidence[:, both]) for evidence, both in zip(recalled, shared, strict=True)]
    inputs = np.hstack([*(each[:, both] for each, both in zip(odds, shared, strict=True)), texture])
    fitted = Ridge(SHRINKAGE * len(inputs)).fit(inputs, odds[part][:, ~shared[part]])
    return fitted.predict(known).reshape(len(known), -1)


def _log_total(evidence: FloatArray) -> FloatArray:
    return np.logaddexp.reduce(evidence, axis=1, keepdims=True)
