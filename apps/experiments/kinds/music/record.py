"""A stored music run as the library's objects: its songs, its recipes and its result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from apps.datasets.dances import dance_of, hall_role
from apps.experiments.classification import RunClips
from apps.experiments.models import Run
from dancesite import storage
from workers.evaluation.recipe import Example, Features
from workers.music.ear import Ear
from workers.music.repertoire import repertoire_of
from workers.music.results import MusicResult
from workers.music.songs import Songs, is_training_only
from workers.types import Progress


def dance_labels(clips: RunClips) -> list[str]:
    """A label that only training-only clips have is no class."""
    tested = (clip for clip in clips.records if not (hall_role(clip.label) or is_training_only(clip.fields)))
    return sorted({clip.label for clip in tested})


def songs_of(run: Run, clips: RunClips, copies: Sequence[Sequence[int]] = ()) -> Songs:
    options, labels = run.options, dance_labels(clips)
    dances = {label: dance_of(run.inputs["dances"], label) for label in labels}
    return Songs(
        clips.sample(copies),
        labels,
        repertoire_of(dances, options["merge"], one_waltz=options["dances"] == "paper"),
        folds=options["folds"],
        repeats=options["repeats"],
        seed=options["seed"],
        learn_training_only=options["training_only"],
    )


def recipes_for(run: Run, clips: RunClips, songs: Songs) -> dict[str, Any]:
    from workers.music.recipe import Halls  # these load SciPy's filters, which no page needs
    from workers.music.validation import recipes_of

    recordings = [(role, clip.content) for clip in clips.records if (role := hall_role(clip.label))]
    return recipes_of(run.options, songs.repertoire, Halls(recordings, clips.files.sound))


def fold_file(run: Run, number: int) -> str:
    return f"{run.folder}/fold-{number}.npz"


def read_folds(run: Run, count: int) -> list[Features]:
    return [storage.read_arrays(fold_file(run, number)) for number in range(count)]


def result_of(run: Run) -> MusicResult:
    songs = songs_of(run, RunClips(run), run.result.get("copies", ()))
    folds = partial(read_folds, run, run.result["folds"] * songs.repeats)
    return MusicResult(songs.sample, run.result, songs, folds)


def training_songs(
    run: Run, progress: Progress, ear: Ear | None = None
) -> tuple[Songs, list[int], list[Example]]:
    """The run's songs, then the position and features of each that it could use, as `ear` hears them."""
    clips, usable, examples = RunClips(run), run.result["usable"], []
    songs = songs_of(run, clips, clips.copies(usable))
    recipe = recipes_for(run, clips, songs)[""]
    features = partial(clips.features, recipe=replace(recipe, ear=ear) if ear else recipe)
    for position in usable:
        examples += songs.examples([position], features)
        progress(len(examples) / len(usable))
    return songs, usable, examples
