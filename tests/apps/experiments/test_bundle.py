"""A bundle must give the same result in a dataset that has nothing but the files."""

import io
from itertools import product

import numpy as np
import orjson
import pytest
from django.core.management import CommandError, call_command

from apps.datasets.dances import edit_dance
from apps.datasets.files import DatasetFiles
from apps.datasets.labelling import delete_clips
from apps.datasets.models import Dataset
from apps.datasets.unused_files import remove_all_unused_files
from apps.experiments.bundle import bundle_of, repeat_run
from apps.jobs import lifecycle
from apps.jobs.foreground import perform_here
from apps.recognition.training import create_training
from tests.support.app import finished_run, import_files, work
from tests.support.corrections import change
from tests.support.files import dance_file, dance_files
from tests.support.songs import song_files
from workers.errors import InputError
from workers.motion.synthetic import STYLES, synthetic_dance

SMALL_SEARCH = {"repeats": 1, "population": 3, "generations": 2, "max_states": 4, "max_mixtures": 2}


def elsewhere(owner, files):
    """The same files in another order, under other names and with no labels."""
    dataset = Dataset.objects.create(owner=owner, name="Elsewhere")
    clips = [(path[-4:], content) for path, content in reversed(files.items()) if path != "manifest.csv"]
    import_files(dataset, {f"{number}{suffix}": content for number, (suffix, content) in enumerate(clips)})
    return dataset


def repeated(run, dataset, **edits):
    repeat = repeat_run(run.owner, dataset, io.BytesIO(orjson.dumps(bundle_of(run) | edits)))
    lifecycle.start(repeat)
    work()
    repeat.refresh_from_db()
    assert repeat.is_done, repeat.error
    return repeat


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("style", {"hold_out": "none", "seed": 3}),
        ("style", {"classifier": "lr", "fold_field": "dancer"}),
        ("style_study", {"grid": "classifier=lr; segments=2,3"}),
        ("reconstruction", SMALL_SEARCH | {"checks": False}),
        ("restoration", {"rehearsals": 1}),
    ],
)
def test_a_run_on_motion(dances, kind, options):
    run = finished_run(dances, kind, **options)
    repeat = repeated(run, elsewhere(run.owner, dance_files()))
    assert (repeat.options, repeat.summary) == (run.options, run.summary)


def test_a_comparison_of_namesakes_keeps_its_order(dataset):
    files = {"a/solo.npz": dance_file(dancer=1), "b/solo.npz": dance_file(dancer=2, seconds=5)}
    import_files(dataset, files)
    other = elsewhere(dataset.owner, files)
    for clip in dataset.clips.all():
        run = finished_run(dataset, "comparison", clip=str(clip.pk))
        assert repeated(run, other).result == run.result


def test_a_music_run_keeps_its_edited_dances_and_needs_no_song_that_it_left_out(dataset):
    import_files(dataset, song_files())
    edit_dance(dataset, "Jive", "Slow jive", beats_per_bar=4, slowest=20, fastest=22, hint="")
    run = finished_run(dataset, "music", leave_out="waltz")
    other = elsewhere(run.owner, song_files({"Samba": "samba", "Jive": "jive"}))
    assert repeated(run, other).result == run.result
    assert repeated(run, other, inputs={}).result != run.result
    with pytest.raises(InputError, match="not a run's bundle"):
        repeated(run, other, inputs={"dances": {"Jive": 7}})


def test_a_sweep_finds_the_repeat_of_its_run_and_no_other(run):
    sweep, other = finished_run(run.dataset, "thresholds"), elsewhere(run.owner, dance_files())
    unrelated = repeated(run, other, options=run.options | {"segments": 2})
    with pytest.raises(InputError, match="first repeat the run that it swept"):
        repeated(sweep, other, options=sweep.options | {"run": unrelated.pk})
    source, repeat = repeated(run, other), repeated(sweep, other)
    assert (repeat.options["run"], repeat.summary) == (source.pk, sweep.summary)


def test_the_command_saves_a_bundle_and_overwrites_nothing(dances, tmp_path, monkeypatch):
    monkeypatch.setattr("apps.experiments.management.commands.run_experiment.run_in_foreground", perform_here)
    first, second, shared = tmp_path / "first", tmp_path / "second", {"dataset": "Studio", "user": "owner"}
    call_command("run_experiment", "style", output=first, **shared)
    call_command("repeat_run", first / "bundle.json", output=second, **shared)
    assert (first / "predictions.csv").read_bytes() == (second / "predictions.csv").read_bytes()
    with pytest.raises(CommandError, match="is not empty"):
        call_command("run_experiment", "style", output=first, **shared)


@pytest.mark.parametrize(
    ("kind", "options"), [("restoration", {"rehearsals": 1}), ("style", {"hold_out": "none"})]
)
def test_a_bundle_brings_its_answers_and_leaves_the_clips_alone(dataset, kind, options):
    files = {}
    for style, dancer in product(STYLES[:2], range(3)):
        np.save(file := io.BytesIO(), synthetic_dance(style, dancer, 1, seconds=5).positions)
        files[f"{style}/{style}{dancer}.npy"] = file.getvalue()
    import_files(dataset, files)
    for clip in dataset.clips.all():
        change(clip, fps=25, trim=[10, 140])
    run, other = finished_run(dataset, kind, **options), elsewhere(dataset.owner, files)
    change(other.clips.get(checksum=run.clips[0]["checksum"]), fps=50)
    before = list(other.clips.values())
    assert other.clips.waiting().count() == 5

    repeat = repeated(run, other)
    assert repeat.summary == run.summary
    assert [(clip["content"], clip["seconds"]) for clip in repeat.clips] == [
        (clip["content"], 5.2) for clip in run.clips
    ]
    assert list(other.clips.values()) == before


def test_a_repeats_own_readings_last_as_long_as_their_files(dances):
    dataset, files, run = dances, DatasetFiles(dances), finished_run(dances, "style")
    clips = [clip | {"corrections": {"trim": [0, 90]}} for clip in bundle_of(run)["clips"]]
    repeat = repeat_run(run.owner, dataset, io.BytesIO(orjson.dumps(bundle_of(run) | {"clips": clips})))
    lifecycle.start(repeat)
    lifecycle.cancel(repeat)
    change(dataset.clips.first(), mirror=True)
    remove_all_unused_files()
    lifecycle.retry(repeat)
    work()
    repeat.refresh_from_db()
    assert repeat.is_done, repeat.error
    training = create_training(run.owner, repeat, "Repeated")
    lifecycle.start(training)
    work()
    training.refresh_from_db()
    assert training.is_done, training.error

    deleted, other = repeat.clips[:2]
    delete_clips(dataset, dataset.clips.filter(pk=deleted["id"]))
    remove_all_unused_files()
    assert len(files.motion(other["content"]).positions) == 90
    with pytest.raises(InputError, match="has been deleted"):
        files.motion(deleted["content"])


@pytest.mark.parametrize("corrections", [{"fps": -1}, {"trim": [9000, 9001]}, {"speed": 2}])
def test_a_bundle_with_impossible_answers_names_the_clip(run, corrections):
    clips = [clip | {"corrections": corrections} for clip in bundle_of(run)["clips"]]
    with pytest.raises(InputError, match=f"“{clips[0]['name']}” cannot be read as the bundle says"):
        repeated(run, run.dataset, clips=clips)
