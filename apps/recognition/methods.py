"""The library's two methods, fed with what the application stores: runs, versions and classified files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage

from apps.datasets.clip_data import ClipData
from apps.datasets.dances import dance_of
from apps.datasets.models import Medium
from apps.experiments.kinds.music import record as music_record
from apps.experiments.kinds.style import record as style_record
from apps.experiments.models import Run
from apps.experiments.report import Report
from apps.recognition.models import ModelVersion, Prediction
from apps.recognition.reports import music_report, style_report
from dancesite import storage
from workers.audio.sound import Sound, open_stored, sound_to_wav
from workers.cards import Card, Source, music_card
from workers.evaluation.challenge import Learner, Original
from workers.judgement import LEAST_CONFIDENCE, Judgement
from workers.model_files import Model
from workers.motion.storage import motion_from_bytes
from workers.music import judging as music_judging
from workers.music import retraining as music_retraining
from workers.music.dances import as_told
from workers.music.model import MusicModel
from workers.music.recordings import judge_recording, tag
from workers.style import judging as style_judging
from workers.style import retraining as style_retraining
from workers.style.model import StyleModel
from workers.types import FloatArray, Progress, ignore_progress


class Method:
    kind: ClassVar[str]
    """Of the runs that become its models."""
    model_type: ClassVar[type[Model]]
    starter_name: ClassVar[str]
    learner: ClassVar[Learner[Any]]
    threshold: ClassVar[float | None] = None
    """The one that it answers from until another is chosen. None where the weights hold their own rule."""
    model_template: ClassVar[str] = ""
    """Included in the page of a model, for what only this medium offers."""

    def can_train(self, run: Run) -> bool:
        return run.kind == self.kind and run.options["recipe"] == "default"

    def judge(
        self, version: ModelVersion, clip: ClipData, progress: Progress, dances: Sequence[str]
    ) -> Judgement:
        """`dances` are tonight's."""
        raise NotImplementedError

    def report(self, prediction: Prediction) -> Report:
        raise NotImplementedError

    def features(self, prediction: Prediction, model: Any) -> FloatArray:
        """What feedback keeps to learn from."""
        raise NotImplementedError

    def recording(self, prediction: Prediction) -> bytes:
        """What a reviewer plays."""
        raise NotImplementedError

    def can_translate(self, source: Any, target: Any) -> bool:
        return True

    def translate(self, stored: FloatArray, source: Any, target: Any) -> FloatArray:
        """Rows of one model's feedback features, as another takes them."""
        raise NotImplementedError

    def original(self, run: Run, model: Any, progress: Progress) -> Original:
        raise NotImplementedError


class StyleMethod(Method):
    kind = "style"
    model_type = StyleModel
    starter_name = "Street dance starter"
    learner = style_retraining.StyleLearner()

    def judge(
        self, version: ModelVersion, clip: ClipData, progress: Progress, dances: Sequence[str]
    ) -> Judgement:
        return style_judging.judge(loaded(version), motion_from_bytes(clip.stored), version.operating_point)

    def report(self, prediction: Prediction) -> Report:
        return style_report(prediction)

    def features(self, prediction: Prediction, model: StyleModel) -> FloatArray:
        return style_retraining.summary_of(model, motion_from_bytes(self.recording(prediction)))

    def recording(self, prediction: Prediction) -> bytes:
        return storage.read_bytes(prediction.stored_clip)

    def translate(self, stored: FloatArray, source: StyleModel, target: StyleModel) -> FloatArray:
        return style_retraining.translate(stored, source, target)

    def original(self, run: Run, model: StyleModel, progress: Progress) -> Original:
        return style_retraining.original_dances(model, style_record.whole_training_set(run, progress))


class MusicMethod(Method):
    kind = "music"
    model_type = MusicModel
    starter_name = "Ballroom starter"
    learner = music_retraining.MusicLearner()
    threshold = LEAST_CONFIDENCE
    model_template = "recognition/publish.html"

    @property
    def phones_need_certificate(self) -> bool:
        return bool(settings.OWN_CERTIFICATE)

    def train(self, run: Run, progress: Progress) -> tuple[Model, Card]:
        from workers.music import default_recipe

        songs, _, examples = music_record.training_songs(run, progress)
        model = default_recipe.train_model(examples, songs.repertoire)
        # Tempo ranges must stay as they were tested, but listeners may as well read today's wording.
        known = run.inputs["dances"] | run.dataset.dances
        dances = [
            as_told(tested, dance_of(known, label), is_edited=label in run.dataset.dances)
            for label, tested in zip(songs.labels, model.dances, strict=True)
        ]
        repertoire, count = replace(songs.repertoire, dances=dances), len({each.group for each in examples})
        card = music_card(repertoire, count, len(examples), source_of(run), music_record.result_of(run))
        return replace(model, dances=dances), card

    def judge(
        self, version: ModelVersion, clip: ClipData, progress: Progress, dances: Sequence[str]
    ) -> Judgement:
        model, sound = loaded(version).only(dances), open_stored(clip.file)
        return numbered(judge_recording(model, sound, version.operating_point, progress), version)

    def report(self, prediction: Prediction) -> Report:
        return music_report(prediction)

    def features(self, prediction: Prediction, model: MusicModel) -> FloatArray:
        return np.array(prediction.result["details"]["features"])

    def recording(self, prediction: Prediction) -> bytes:
        song = prediction.result["details"]["answer"]
        with default_storage.open(prediction.stored_clip) as file:
            sound = open_stored(file)
            samples = sound.part(int(song["start"] * sound.rate), int(song["end"] * sound.rate))
        return sound_to_wav(music_retraining.excerpt(Sound(samples, sound.rate), 0, sound.seconds))

    def can_translate(self, source: MusicModel, target: MusicModel) -> bool:
        return music_retraining.can_translate(source, target)

    def translate(self, stored: FloatArray, source: MusicModel, target: MusicModel) -> FloatArray:
        return music_retraining.translate(stored, source, target)

    def original(self, run: Run, model: MusicModel, progress: Progress) -> Original:
        songs, usable, examples = music_record.training_songs(run, progress, model.ear)
        folds = music_retraining.folds_among(songs, usable)
        return music_retraining.original_songs(model, examples, songs.repertoire, folds)


METHODS: dict[str, Method] = {Medium.MOTION: StyleMethod(), Medium.AUDIO: MusicMethod()}


def source_of(run: Run) -> Source:
    return Source(run.dataset.name, run.dataset.synthetic)


def judge_sound(
    version: ModelVersion, sound: Sound, progress: Progress = ignore_progress, dances: Sequence[str] = ()
) -> Judgement:
    """As the Listen page would. `dances` are tonight's."""
    judgement = music_judging.judge(loaded(version).only(dances), sound, version.operating_point, progress)
    return numbered(judgement, version)


def tag_song(
    version: ModelVersion, path: Path, progress: Progress, dances: Sequence[str]
) -> tuple[Judgement, float]:
    """With the file's seconds."""
    judgement, seconds = tag(loaded(version).only(dances), path, version.operating_point, progress)
    return numbered(judgement, version), seconds


def numbered(judgement: Judgement, version: ModelVersion) -> Judgement:
    """With the version's number, which a listener's verdict must name."""
    return replace(judgement, details={"version": version.number, **judgement.details})


def method_of(version: ModelVersion) -> Method:
    return METHODS[version.model.medium]


def loaded(version: ModelVersion) -> Any:
    """The version's weights as its method's object, kept in memory between requests."""
    return _load(version.model.medium, version.checksum)


@lru_cache(maxsize=16)
def _load(medium: str, checksum: str) -> Any:
    weights = ModelVersion.objects.filter(checksum=checksum).values_list("weights", flat=True)[0]
    return METHODS[medium].model_type.from_bytes(bytes(weights))
