"""Which dance fits this music? Cross-validation of a music recipe, clean and in a hall."""

import hashlib
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from django import forms
from django.db.models import QuerySet

from apps.datasets.dances import CROWD, ROOM, TEST_CROWD, TEST_ROOM, dance_of, hall_role
from apps.datasets.files import DatasetFiles
from apps.datasets.models import Clip, Dataset, Medium
from apps.datasets.summary import summarise
from apps.experiments.classification import Classification, Prediction, fields_of
from apps.experiments.experiment import ClipRecord, Headline
from apps.experiments.music_report import CONDITIONS, SPANS, music_report
from apps.experiments.options import Choice, Names, Options, Suggesting, Switch
from apps.experiments.repertoire import find_labels, repertoire_of, unwanted_labels
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from dancesite import storage
from workers.audio.sound import Sound
from workers.errors import InputError
from workers.evaluation import folds as folding
from workers.evaluation import metrics
from workers.music.dances import Dance, Repertoire
from workers.music.held_out import HeldOut, fold_arrays

if TYPE_CHECKING:
    from workers.music.recipe import Arrays, Halls, Recipe, Track

TRAINING_ONLY_WEIGHT = 0.5
LONGEST_ROOM_SECONDS = 15
CROWD_SECONDS = 300
MOST_HALL_CLIPS = 60


class MusicOptions(Options):
    everyday = ("recipe", "dances", "leave_out", "merge")
    only_with = dict.fromkeys(["study", "window", "cost"], ("recipe", "paper"))

    recipe = Choice(
        {"default": "Default: built for the hall", "paper": "The paper's"},
        help_text="Only the default recipe can become a model.",
    )
    dances = Choice(
        {"all": "All in the dataset", "paper": "The paper's five"},
        help_text="The five are cha-cha, jive, samba, tango and the two waltzes as one.",
    )
    leave_out = Names(help_text="Labels, with commas between them.")
    merge = Names(help_text="Labels to take as one class, such as “waltz + viennese waltz, jive + boogie”.")
    study = Choice(
        {"none": "None", "features": "Feature subsets", "cost": "Cost search"},
        help_text="Adds one of the paper's comparisons, on the same folds.",
    )
    window = Choice({"3": "3 s", "5": "5 s", "30": "30 s"}, help_text="How much is heard for one answer.")
    cost = forms.FloatField(
        initial=1,
        min_value=1e-4,
        max_value=1e4,
        help_text="The SVM's cost: higher fits the songs more closely.",
    )
    folds = forms.IntegerField(
        initial=10, min_value=2, max_value=20, help_text="Fewer are used where a dance has too few songs."
    )
    repeats = forms.IntegerField(
        initial=1,
        min_value=1,
        max_value=10,
        help_text="How often the songs are dealt into folds, with the next seed.",
    )
    training_only = Switch(
        initial=True,
        help_text="Also learn from clips whose field “use” is “training”. They are never tested.",
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        self.labels = list(summarise(dataset).classes)
        self.fields["leave_out"].widget = Suggesting(self.labels)

    def clean_leave_out(self) -> list[str]:
        try:
            return find_labels(self.cleaned_data["leave_out"], self.labels)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


def is_training_only(clip: ClipRecord) -> bool:
    return clip.fields.get("use", "").casefold() in ("train", "training")


def song_of(clip: ClipRecord) -> str:
    return clip.fields.get("song", "").casefold() or clip.content


@dataclass
class Describer:
    """A recipe with the run's hall recordings, as `Classification` caches it."""

    recipe: "Recipe"
    recordings: list[ClipRecord]
    files: DatasetFiles

    @cached_property
    def feature_key(self) -> str:
        used = repr([(hall_role(clip.label), clip.content) for clip in self.recordings])
        return f"{self.recipe.key}-{hashlib.sha256(used.encode()).hexdigest()[:16]}"

    def features(self, sound: Sound, /) -> "Arrays":
        if sound.seconds < self.recipe.window_seconds:
            raise InputError(f"It is shorter than one window of {self.recipe.window_seconds} s.")
        return self.recipe.describe(sound, self.halls)

    @cached_property
    def halls(self) -> "Halls":
        from workers.audio.halls import Hall, impulse_response
        from workers.music.recipe import Halls

        def sounds(role: str) -> list[np.ndarray]:
            chosen = (clip for clip in self.recordings if hall_role(clip.label) == role)
            return [self.files.sound(clip.content).middle(CROWD_SECONDS).copy() for clip in chosen]

        def hall(rooms: str, crowds: str) -> Hall:
            return Hall([impulse_response(clap) for clap in sounds(rooms)], sounds(crowds))

        return Halls(hall(ROOM, CROWD), hall(TEST_ROOM, TEST_CROWD))


@register
class Music(Classification):
    kind = "music"
    title = "Music recognition"
    question = "Which dance fits this music, at home and in a noisy hall?"
    media = (Medium.AUDIO,)
    options_form = MusicOptions
    demos = ({},)

    @classmethod
    def choose_clips(cls, dataset: Dataset, options: dict[str, Any]) -> QuerySet[Clip]:
        unwanted = unwanted_labels(list(summarise(dataset).classes), options)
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
        self.make_folds(self.songs, self.repertoire(self.current_dances()), self.options["seed"])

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

    def current_dances(self) -> list[dict[str, Any]]:
        return [asdict(dance_of(self.job.dataset, label)) for label in self.labels]

    def repertoire(self, dances: list[dict[str, Any]]) -> Repertoire:
        return repertoire_of(dict(zip(self.labels, map(Dance.from_json, dances), strict=True)), self.options)

    def class_of(self, position: int, repertoire: Repertoire) -> int:
        return int(repertoire.classes[self.labels.index(self.clips[position].label)])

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

    def make_folds(self, positions: list[int], repertoire: Repertoire, seed: int) -> list[folding.Fold]:
        """Folds of clip positions. A training-only clip joins every fold that does not test its song."""
        songs = np.array([song_of(clip) for clip in self.clips])
        tested = np.array(
            [position for position in positions if not is_training_only(self.clips[position])], int
        )
        labels = [repertoire.labels[self.class_of(position, repertoire)] for position in tested]
        dealt = folding.make_folds(
            labels, {"song": songs[tested].tolist()}, ["song"], count=self.options["folds"], seed=seed
        )
        tests, learnt = [tested[fold.test] for fold in dealt], np.array(positions)
        return [folding.Fold(learnt[~np.isin(songs[learnt], songs[test])], test) for test in tests]

    # Its steps

    def plan(self) -> Plan:
        # The dances can be edited at any time, so a step records them as they were.
        (dances,) = yield Stage("Reading the dances", [Call(self.current_dances)], until=0.01)
        unusable = yield from self.extracting(until=0.7)
        usable = [position for position in self.songs if position not in unusable]
        left_out = [f"“{self.clips[position].name}”: {reason}" for position, reason in unusable.items()]
        repertoire = self.repertoire(dances)
        seeds = range(self.options["seed"], self.options["seed"] + self.options["repeats"])
        try:
            deals = [self.make_folds(usable, repertoire, seed) for seed in seeds]
        except InputError as error:
            raise InputError(f"Too few clips can be used. {left_out[0]}") from error
        calls = [
            Call(
                self.test_fold,
                number=number,
                train=fold.train.tolist(),
                test=fold.test.tolist(),
                dances=dances,
            )
            for number, fold in enumerate(fold for deal in deals for fold in deal)
        ]
        yield Stage(f"Training and testing on {len(calls)} folds", calls, until=0.97)
        scoring = Call(self.score, folds=len(deals[0]), steps=len(calls), dances=dances)
        (scores,) = yield Stage("Scoring", [scoring], until=1)
        shared = folding.shared_fields(deals[0], fields_of(self.clips))
        return scores | {
            "classes": repertoire.labels,
            "dances": dances,
            "folds": len(deals[0]),
            "usable": usable,
            "training_only": sum(is_training_only(self.clips[position]) for position in usable),
            "recorded": sorted({str(hall_role(clip.label)) for clip in self.recordings}),
            "shared": {field: share for field, share in shared.items() if field != "use"},
            "left_out": left_out,
        }

    def extract(self, positions: list[int]) -> list[tuple[int, str]]:
        return super().extract(sorted(set(positions) & set(self.songs)))

    def test_fold(self, number: int, train: list[int], test: list[int], dances: list[dict[str, Any]]) -> None:
        repertoire, training, testing = self.repertoire(dances), self.tracks(train), self.tracks(test)
        verdicts = []
        for recipe in self.variants.values():
            verdicts.append(recipe.test_fold(training, testing, repertoire))
            self.progress(len(verdicts) / len(self.variants))
        storage.write_arrays(f"{self.job.folder}/fold-{number}.npz", fold_arrays(test, verdicts))

    def held_out(self, steps: int, repertoire: Repertoire) -> HeldOut:
        folds = [storage.read_arrays(f"{self.job.folder}/fold-{number}.npz") for number in range(steps)]
        classes = np.zeros(len(self.clips), int)
        classes[self.songs] = [self.class_of(position, repertoire) for position in self.songs]
        return HeldOut(folds, classes, np.array([song_of(clip) for clip in self.clips]))

    def score(self, folds: int, steps: int, dances: list[dict[str, Any]]) -> dict[str, Any]:
        repertoire, recipe = self.repertoire(dances), self.variants[""]
        held_out = self.held_out(steps, repertoire)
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
        repertoire = self.repertoire(self.job.result["dances"])
        names = dict(zip(self.labels, np.take(repertoire.labels, repertoire.classes).tolist(), strict=True))
        return [
            replace(each, clip=replace(each.clip, label=names[each.clip.label]))
            for each in super().predictions
        ]

    def stored_trials(self) -> HeldOut:
        result = self.job.result
        return self.held_out(result["folds"] * self.options["repeats"], self.repertoire(result["dances"]))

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
        return music_report(self.job)
