"""Naming the dance that fits some music, as a scikit-learn estimator."""

import hashlib
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import soxr

from workers.audio.decoding import SAMPLE_RATE
from workers.audio.sound import Sound, sound_from_bytes, sound_to_bytes
from workers.cards import Source, music_card
from workers.errors import InputError
from workers.evaluation.estimator import Classifier, Clips
from workers.judgement import Judgement
from workers.music.dances import Repertoire, find_dance
from workers.music.default_recipe import song_probabilities, train_model
from workers.music.recipe import Halls
from workers.music.recordings import judge_recording
from workers.music.results import MusicResult
from workers.music.songs import Songs
from workers.music.validation import MusicValidation, evaluate_fold, recipes_of
from workers.types import FloatArray


class MusicClassifier(Classifier):
    """Names the dance that fits a song, from a list of `Sound`s. Its options are those of a music run.

    `recipe` is "default" or "paper". `window` (3, 5 or 30 seconds) and `cost` are the paper's, and the
    default recipe ignores them. A label that names a known dance, such as "rumba", brings that dance's
    usual tempo and rhythm. `hold_out` takes one field, which says what clips are versions of one song.
    """

    clip_type = Sound
    medium = "audio"

    def __init__(self, recipe: str = "default", *, window: int = 3, cost: float = 1, seed: int = 0) -> None:
        self.recipe = recipe
        self.window = window
        self.cost = cost
        self.seed = seed

    def only(self, dances: Sequence[str]) -> Self:
        """A copy that chooses among tonight's dances alone, given by label or name. It saves as the whole."""
        self._require_model("choose among dances")
        tonight = copy(self)
        tonight.model_ = self.model_.only([dances] if isinstance(dances, str) else dances)
        return tonight

    def _stored(self, clip: Sound) -> tuple[Sound, str]:
        if clip.rate != SAMPLE_RATE:
            clip = Sound(soxr.resample(clip.samples, clip.rate, SAMPLE_RATE), SAMPLE_RATE)
        data = sound_to_bytes(clip)
        return sound_from_bytes(data), hashlib.sha256(data).hexdigest()

    def _prepare(self, clips: Clips, **dealing: Any) -> tuple[Songs, dict[str, Any]]:
        self._check_options(recipe=("default", "paper"), window=(3, 5, 30))
        if len(clips.sample.fields) > 1:
            raise InputError("Music holds out one field, such as the song or the artist; give only one.")
        sample = replace(clips.sample, fields=dict(zip(["song"], clips.sample.fields.values(), strict=False)))
        labels = sorted(sample.classes, key=str.casefold)
        repertoire = Repertoire(labels, list(map(find_dance, labels)), np.arange(len(labels)))
        songs = Songs(sample, labels, repertoire, seed=self.seed, **dealing)
        return songs, recipes_of(self.get_params(), repertoire, Halls())

    def _fit(self, clips: Clips) -> None:
        songs, recipes = self._prepare(clips)
        train = songs.examples(songs.positions, lambda position: clips.features(position, recipes[""]))
        if self.recipe == "paper":
            self.paper_ = recipes[""], recipes[""].fit(train)
        else:
            self.model_ = train_model(train, songs.repertoire)
            count, result = len({each.group for each in train}), self._result_for_card(clips)
            self.card_ = music_card(songs.repertoire, count, len(train), Source(), result)

    def _judge(self, clip: Sound) -> Judgement:
        return judge_recording(self.model_, clip, self.operating_point_)

    def _probabilities(self, clips: Sequence[Sound]) -> tuple[list[str], FloatArray]:
        if self.recipe == "paper":
            recipe, fit = self.paper_
            estimates = fit.estimate(list(map(recipe.features, clips)))
            return recipe.repertoire.labels, np.array([each.probabilities for each in estimates])
        return self.model_.labels, np.array([song_probabilities(self.model_, clip) for clip in clips])

    def _cross_validate(self, clips: Clips, **dealing: int) -> MusicResult:
        songs, recipes = self._prepare(clips, **dealing)
        validation = MusicValidation(songs, clips.intake(recipes[""]))
        tested = [evaluate_fold(recipes, fold, songs, clips.features) for fold in validation.folds]
        return MusicResult(songs.sample, validation.numbers(recipes, tested), songs, tested.copy)
