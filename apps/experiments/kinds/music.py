"""Which dance fits this music? Cross-validation of a music recipe, clean and in a hall."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models import QuerySet

from apps.datasets.dances import ROOM, TEST_ROOM, dance_of, hall_role
from apps.datasets.models import Clip, Dataset, Medium
from apps.datasets.summary import summarise
from apps.experiments.classification import Classification, Featuriser, Prediction, fields_of
from apps.experiments.experiment import ClipRecord, Headline
from apps.experiments.music.describer import Describer
from apps.experiments.music.options import MusicOptions
from apps.experiments.music.repertoire import find_labels, repertoire_of, unwanted_labels
from apps.experiments.music.report import CONDITIONS, SPANS, music_report, trial_name
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from dancesite import storage
from workers.errors import InputError
from workers.evaluation import folds as folding
from workers.evaluation import metrics
from workers.evaluation.thresholds import Guesses
from workers.music.dances import Repertoire
from workers.music.held_out import HeldOut, fold_arrays
from workers.types import Progress

if TYPE_CHECKING:
    from workers.music.recipe import Recipe, Track

TRAINING_ONLY_WEIGHT = 0.5
LONGEST_ROOM_SECONDS = 15
MOST_HALL_CLIPS = 60


def is_training_only(clip: ClipRecord) -> bool:
    return clip.fields.get("use", "").casefold() in ("train", "training")


def song_of(clip: ClipRecord) -> str:
    return clip.value_of("song").casefold() or clip.content


@register
class Music(Classification):
    kind = "music"
    title = "Music recognition"
    question = "Which dance fits this music, at home and in a noisy hall?"
    media = (Medium.AUDIO,)
    options_form = MusicOptions
    rank = 0

    @classmethod
    def choose_clips(cls, dataset: Dataset, options: dict[str, Any]) -> QuerySet[Clip]:
        labels = list(summarise(dataset).classes)
        options["leave_out"] = find_labels(options["leave_out"], labels)
        unwanted = unwanted_labels(labels, options)
        return super().choose_clips(dataset, options).exclude(label__in=unwanted)

    def default_name(self) -> str:
        five = ", the paper's five dances" if self.options["dances"] == "paper" else ""
        return f"{self.options['recipe'].capitalize()} recipe{five}"

    def settle(self) -> None:
        if len(self.recordings) > MOST_HALL_CLIPS:
            raise InputError(f"A run takes at most {MOST_HALL_CLIPS} room and crowd recordings; delete some.")
        for clip in self.recordings:
            if hall_role(clip.label) in (ROOM, TEST_ROOM) and clip.seconds > LONGEST_ROOM_SECONDS:
                raise InputError(
                    f"“{clip.name}” is too long for a room, which is one clap or an impulse response "
                    f"of up to {LONGEST_ROOM_SECONDS} s; label a recording of people “crowd”."
                )
        dances = {label: asdict(dance_of(self.job.dataset.dances, label)) for label in self.labels}
        self.job.inputs.setdefault("dances", dances)
        self.make_folds(self.songs, self.options["seed"])

    # What the run works on

    @cached_property
    def recordings(self) -> list[ClipRecord]:
        return [clip for clip in self.clips if hall_role(clip.label)]

    @cached_property
    def labels(self) -> list[str]:
        return sorted(
            {clip.label for clip in self.clips if not (hall_role(clip.label) or is_training_only(clip))}
        )

    @cached_property
    def songs(self) -> list[int]:
        """The positions of the clips that are learnt from."""
        return [
            position
            for position, clip in enumerate(self.clips)
            if clip.label in self.labels and (self.options["training_only"] or not is_training_only(clip))
        ]

    @cached_property
    def repertoire(self) -> Repertoire:
        dances = self.job.inputs.get("dances", {})
        return repertoire_of({label: dance_of(dances, label) for label in self.labels}, self.options)

    def class_of(self, position: int) -> int:
        return int(self.repertoire.classes[self.labels.index(self.clips[position].label)])

    def tracks(self, positions: list[int]) -> list["Track"]:
        from workers.music.recipe import Track

        return [
            Track(
                self.features(clip),
                self.labels.index(clip.label),
                song_of(clip),
                TRAINING_ONLY_WEIGHT if is_training_only(clip) else 1,
            )
            for clip in map(self.clips.__getitem__, positions)
        ]

    def usable_tracks(self, progress: Progress) -> list["Track"]:
        """Every song that the finished run learnt from."""
        usable, tracks = self.job.result["usable"], []
        for position in usable:
            tracks += self.tracks([position])
            progress(len(tracks) / len(usable))
        return tracks

    @cached_property
    def variants(self) -> dict[str, "Recipe"]:
        """The recipe as set, then those of its study by name. They all share its features."""
        if self.options["recipe"] == "default":
            from workers.music.default_recipe import DefaultRecipe

            return {"": DefaultRecipe()}
        from workers.music.paper_recipe import STUDIES, PaperRecipe

        recipe = PaperRecipe(int(self.options["window"]), self.options["cost"])
        return {"": recipe, **STUDIES[self.options["study"]](recipe)}

    @cached_property
    def recipe(self) -> Describer:
        return Describer(self.variants[""], self.recordings, self.files)

    def make_folds(self, positions: list[int], seed: int) -> list[folding.Fold]:
        """Folds of clip positions. A training-only clip joins every fold that does not test its song."""
        songs = np.array([song_of(clip) for clip in self.clips])
        tested = np.array(
            [position for position in positions if not is_training_only(self.clips[position])], int
        )
        labels = [self.repertoire.labels[self.class_of(position)] for position in tested]
        dealt = folding.make_folds(
            labels, {"song": songs[tested].tolist()}, ["song"], count=self.options["folds"], seed=seed
        )
        tests, learnt = [tested[fold.test] for fold in dealt], np.array(positions)
        return [folding.Fold(learnt[~np.isin(songs[learnt], songs[test])], test) for test in tests]

    # Its steps

    def plan(self) -> Plan:
        unusable = yield from self.extracting(until=0.7)
        usable = [position for position in self.songs if position not in unusable]
        left_out = self.left_out(unusable)
        seeds = range(self.options["seed"], self.options["seed"] + self.options["repeats"])
        try:
            deals = [self.make_folds(usable, seed) for seed in seeds]
        except InputError as error:
            raise InputError(f"Too few clips can be used. {left_out[0]}") from error
        calls = [
            Call(self.test_fold, number=number, train=fold.train.tolist(), test=fold.test.tolist())
            for number, fold in enumerate(fold for deal in deals for fold in deal)
        ]
        yield Stage(f"Training and testing on {len(calls)} folds", calls, until=0.97)
        scoring = Call(self.score, folds=len(deals[0]), steps=len(calls))
        (scores,) = yield Stage("Scoring", [scoring], until=1)
        shared = folding.shared_fields(deals[0], fields_of(self.clips))
        return scores | {
            "classes": self.repertoire.labels,
            "folds": len(deals[0]),
            "usable": usable,
            "training_only": sum(is_training_only(self.clips[position]) for position in usable),
            "recorded": sorted({str(hall_role(clip.label)) for clip in self.recordings}),
            "shared": {field: share for field, share in shared.items() if field != "use"},
            "left_out": left_out,
        }

    def extract(
        self, positions: Sequence[int], featurisers: Sequence[Featuriser] = ()
    ) -> list[tuple[int, str]]:
        return super().extract(sorted(set(positions) & set(self.songs)), featurisers)

    def test_fold(self, number: int, train: list[int], test: list[int]) -> None:
        training, testing = self.tracks(train), self.tracks(test)
        verdicts = []
        for recipe in self.variants.values():
            verdicts.append(recipe.test_fold(training, testing, self.repertoire))
            self.progress(len(verdicts) / len(self.variants))
        storage.write_arrays(f"{self.job.folder}/fold-{number}.npz", fold_arrays(test, verdicts))

    def held_out(self, steps: int) -> HeldOut:
        folds = [storage.read_arrays(f"{self.job.folder}/fold-{number}.npz") for number in range(steps)]
        classes = np.zeros(len(self.clips), int)
        classes[self.songs] = [self.class_of(position) for position in self.songs]
        return HeldOut(folds, classes, np.array([song_of(clip) for clip in self.clips]))

    def score(self, folds: int, steps: int) -> dict[str, Any]:
        repertoire, recipe, held_out = self.repertoire, self.variants[""], self.held_out(steps)
        seconds = dict(zip(SPANS, (recipe.window_seconds, recipe.phrase_seconds), strict=True))
        tests = [
            (condition, span)
            for span in SPANS
            for condition in CONDITIONS
            if len(held_out.trial(condition, span).truth)
            and (span == "windows" or seconds[span] > seconds["windows"])
        ]
        predictions = held_out.whole_songs(folds)
        truth, predicted = (
            held_out.classes[[row[0] for row in predictions]],
            np.array([row[2] for row in predictions]),
        )
        return {
            "trials": [
                {"condition": condition, "span": span, "seconds": seconds[span]}
                | held_out.trial(condition, span).scores()
                for condition, span in tests
            ],
            "variants": [
                [name, *(held_out.trial(*test, variant).balanced_accuracy() for test in tests)]
                for variant, name in enumerate(self.variants)
                if variant
            ],
            "predictions": predictions,
            "whole_songs": {
                "confusion": metrics.confusion_matrix(truth, predicted, len(repertoire.labels)).tolist()
            },
        }

    # Its result

    @cached_property
    def predictions(self) -> list[Prediction]:
        """With each clip under its class, which for merged labels is not its own label."""
        repertoire = self.repertoire
        names = dict(zip(self.labels, np.take(repertoire.labels, repertoire.classes).tolist(), strict=True))
        return [
            replace(each, clip=replace(each.clip, label=names[each.clip.label]))
            for each in super().predictions
        ]

    def stored_trials(self) -> HeldOut:
        return self.held_out(self.job.result["folds"] * self.options["repeats"])

    def tests_to_sweep(self, span: str) -> dict[str, tuple[Guesses, np.ndarray]]:
        every, held_out = self.job.result["trials"], self.stored_trials()
        chosen = [each for each in every if each["span"] == span] or every
        trials = {trial_name(each): held_out.trial(each["condition"], each["span"]) for each in chosen}
        return {name: (trial.guesses(), trial.songs) for name, trial in trials.items()}

    def headline(self, result: Any) -> Headline:
        first = result["trials"][0]
        listed = ("condition", "seconds", "accuracy", "balanced_accuracy", "interval")
        summary = {
            "accuracy": first["accuracy"],
            "balanced_accuracy": first["balanced_accuracy"],
            "chance": 1 / len(result["classes"]),
            "classes": result["classes"],
            "folds": result["folds"],
            "tested": len(result["predictions"]),
            "left_out": len(result["left_out"]),
            "tests": [{name: each[name] for name in listed} for each in result["trials"]],
            "study": result["variants"],
        }
        return Headline(
            first["balanced_accuracy"], f"{first['balanced_accuracy']:.1%} balanced accuracy", summary
        )

    def report(self) -> Report:
        return music_report(self.job, self.repertoire.names, self.has_mistakes)
