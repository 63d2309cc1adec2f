"""Clips that an earlier release read, and that would now be read differently."""

import numpy as np
import pytest
from django.core.management import call_command

from apps.datasets.dancers import Dancers
from apps.datasets.files import DatasetFiles
from apps.datasets.models import Clip, ReadingCheck
from apps.jobs.foreground import perform_here
from tests.support.app import import_files, work
from tests.support.corrections import change
from tests.support.files import dance_file
from workers.motion import interpretation, people, recognition
from workers.motion.plausibility import CheckedNames

NEWER_DETAILS = ("people_names", "doubt", "calibration_frames", "reading_version")


@pytest.fixture
def stored_earlier(dataset, monkeypatch):
    """A clip as release 0.1.0 stored it, which believed every name and knew no calibration or ensemble."""

    def store(name, content, **corrections):
        with monkeypatch.context() as earlier:
            earlier.setattr(interpretation, "calibration_frames", lambda *_: 0)
            earlier.setattr(people, "members", lambda _: {})
            earlier.setattr(recognition, "checked_names", lambda _, names, *__: CheckedNames(names))
            clip = import_files(dataset, {name: content}).clips.get()
            change(clip, **corrections)
        clip.details = {key: value for key, value in clip.details.items() if key not in NEWER_DETAILS}
        clip.save()
        return clip

    return store


def motion_of(clip):
    clip.refresh_from_db()
    return DatasetFiles(clip.dataset).motion(clip.content)


def notice(pages, clip):
    address = f"/clips/{clip.pk}/reading-check/"
    assert address in pages.get(clip.get_absolute_url()).text
    assert address in pages.get(address).text  # it asks again until a worker has answered
    work()
    return pages.get(address).text


def read_again(pages, clip):
    pages.post(f"/clips/{clip.pk}/read-again/")
    work()
    return motion_of(clip)


def test_a_new_clip_is_not_checked(pages, dataset):
    clip = import_files(dataset, {"a.npz": dance_file()}).clips.get()
    assert "reading-check" not in pages.get(clip.get_absolute_url()).text


def test_a_clip_that_reads_the_same_gets_no_notice_and_is_checked_once(pages, stored_earlier):
    marks = [{"start": 20, "stop": 40, "joints": ["left_wrist"]}]
    clip = stored_earlier("a.npz", dance_file(), trim=[5, 100], missing=marks, restore_seconds=1)
    assert not notice(pages, clip).strip()
    assert ReadingCheck.objects.count() == 1


def test_the_page_offers_the_new_reading_and_changes_nothing_until_asked(pages, stored_earlier, samples):
    clip = stored_earlier("a.bvh", (samples / "reported" / "t_pose.bvh").read_bytes())
    before = Clip.objects.values().get()
    said = notice(pages, clip)
    assert "It would have 479 frames instead of 480" in said
    assert "Left out the calibration pose" in said
    assert Clip.objects.values().get() == before
    assert read_again(pages, clip).frames == 479
    assert clip.was_reread_since(clip.created_at)
    assert "reading-check" not in pages.get(clip.get_absolute_url()).text


@pytest.mark.parametrize("by", ["reading again", "another correction"])
def test_trim_marks_and_spans_keep_their_place(pages, stored_earlier, samples, by):
    marks = [{"start": 0, "stop": 1, "joints": []}, {"start": 100, "stop": 200, "joints": ["left_wrist"]}]
    content = (samples / "reported" / "t_pose.bvh").read_bytes()
    clip = stored_earlier("a.bvh", content, trim=[50, 300], missing=marks)
    span = clip.spans.create(label="turn", start=60, stop=90)
    before = motion_of(clip)
    if by == "reading again":
        read_again(pages, clip)
    change(clip, fps=100)
    np.testing.assert_array_equal(motion_of(clip).positions, before.positions)
    assert clip.corrections["missing"] == [{"start": 99, "stop": 199, "joints": ["left_wrist"]}]
    span.refresh_from_db()
    assert (clip.corrections["trim"], span.start, span.stop) == ([49, 299], 59, 89)


def test_a_mark_stays_on_its_point_when_the_names_move(pages, stored_earlier, samples):
    content = (samples / "long_captures" / "bharatanatyam_dancer_b.bvh").read_bytes()
    clip = stored_earlier("a.bvh", content, missing=[{"start": 9, "stop": 90, "joints": ["left_elbow"]}])
    before = motion_of(clip)
    assert "Moved the names along the arms" in notice(pages, clip)
    np.testing.assert_array_equal(read_again(pages, clip).positions, before.positions)
    assert clip.corrections["missing"][0]["joints"] == ["left_wrist"]


def test_two_dancers_who_were_one_body_can_each_be_chosen(pages, stored_earlier, samples):
    content = (samples / "reported" / "two_dancers.c3d").read_bytes()
    marks = [{"start": 9, "stop": 90, "joints": [joint]} for joint in ("Lead:LFIN", "left_arm")]
    clip = stored_earlier("a.c3d", content, joint_names={"84": "left_shoulder"}, missing=marks)
    assert "people would be 2 instead of 1" in notice(pages, clip)
    read_again(pages, clip)
    assert [mark["joints"] for mark in clip.corrections["missing"]] == [["LFIN"], ["left_arm"]]
    assert [dancer.name for dancer in Dancers(clip).listed] == ["Lead", "Follow"]
    assert 'name="person" value="1"' in pages.get(clip.get_absolute_url()).text


def test_a_clip_that_the_file_no_longer_has_is_kept(pages, stored_earlier):
    clip = stored_earlier("a.npz", dance_file())
    Clip.objects.update(part="gone")
    assert "delete the clip and import the file again" in notice(pages, clip)
    assert read_again(pages, clip).frames == 120


@pytest.mark.parametrize("through", ["API", "command"])
def test_a_whole_dataset_is_read_again_and_what_was_right_stays_the_same(
    api, stored_earlier, monkeypatch, through
):
    clips = [stored_earlier(f"{dancer}.npz", dance_file(dancer=dancer)) for dancer in (1, 2)]
    dataset = clips[0].dataset
    if through == "API":
        api.post("/api/v1/corrections/", {"dataset": dataset.pk, "changes": {"read_again": True}}, "json")
        work()
    else:
        monkeypatch.setattr("apps.datasets.management.commands.correct_clips.run_in_foreground", perform_here)
        call_command(
            "correct_clips", "--dataset", dataset.name, "--user", "owner", "--set", "read_again=true"
        )
    for then, now in zip(clips, dataset.clips.all(), strict=True):
        assert (now.content, now.corrections, now.has_earlier_reading) == (then.content, {}, False)
        assert not now.was_reread_since(then.created_at)
