import hashlib
import io
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from apps.datasets.files import DatasetFiles
from apps.experiments.performances.motifs import name_motifs
from tests.support.app import finished_run, import_files, work
from tests.support.files import dance_file
from workers.motion.exports import npz_bytes
from workers.motion.synthetic import synthetic_dance

TINY = {"repeats": 1, "population": 2, "generations": 1, "max_mixtures": 2, "em_steps": 2, "checks": False}


@pytest.fixture
def clip(dataset):
    """Six seconds, with the left wrist lost for the third."""
    dance = synthetic_dance("Kick", 0, 0, seconds=6)
    positions = dance.positions.copy()
    positions[60:90, 9] = np.nan
    import_files(dataset, {"Solo.npz": npz_bytes(replace(dance, positions=positions))})
    return dataset.clips.get()


@pytest.fixture
def restoration(clip):
    return finished_run(clip.dataset, "restoration", rehearsals=0)


@pytest.fixture
def named(clip):
    run = finished_run(clip.dataset, "reconstruction", **TINY)
    name_motifs(run, ["Sembah", *[""] * (run.summary["motifs"] - 1)])
    return run


def unpacked(content):
    archive = ZipFile(io.BytesIO(content))
    return {
        name.removeprefix("Solo deposit/").removeprefix("data/"): archive.read(name)
        for name in archive.namelist()
    }


def deposited(pages, clip, **query):
    return unpacked(pages.get(f"/clips/{clip.pk}/deposit.zip", query).getvalue())


def folders(files):
    return {name.partition("/")[0] for name in files if "/" in name}


def wrist(table, channel):
    return np.genfromtxt(io.BytesIO(table), delimiter=",", names=True)[f"left_wrist_{channel}"]


def correct(pages, clip, action, **data):
    pages.post(f"/clips/{clip.pk}/{action}/", data)
    work()
    clip.refresh_from_db()
    return DatasetFiles(clip.dataset).motion(clip.content)


def test_one_deposit_holds_the_original_the_restoration_and_the_named_motifs(
    clip, restoration, named, pages, api
):
    finished_run(clip.dataset, "reconstruction", seed=1, **TINY)
    credits = {"performer": "The court troupe", "place": "Surabaya", "date": "2024", "rights": "CC BY & more"}
    assert pages.post(f"/clips/{clip.pk}/deposit.zip", credits | {"label": "x"}).status_code == 200
    assert clip.dataset.clips.values_list("fields", "label").get() == (credits, "")

    files = unpacked(api.get(f"/api/v1/clips/{clip.pk}/deposit/").getvalue())
    assert hashlib.sha256(files["original/Solo.npz"]).hexdigest() == clip.checksum
    assert f"{clip.checksum}  data/original/Solo.npz" in files["manifest-sha256.txt"].decode()
    assert b"Performer: The court troupe" in files["bag-info.txt"]
    assert np.flatnonzero(np.isnan(wrist(files["observed.csv"], "x"))).tolist() == list(range(60, 90))
    assert np.flatnonzero(wrist(files["restoration/restored.csv"], "filled")).tolist() == list(range(60, 90))
    assert b"Sembah" in files["motifs/motifs.vtt"]
    account = files["README.txt"].decode()
    assert all(text in account for text in ("Rights: CC BY & more", "Gaussian process", "1. Sembah"))
    assert all(name in account for name in files if name.endswith((".csv", ".bvh", ".vtt", ".json")))


def test_a_comparison_is_deposited_only_when_chosen(clip, restoration, pages):
    import_files(clip.dataset, {"Other.npz": dance_file("Kick")})
    comparison = finished_run(clip.dataset, "comparison", clip="Solo", other="Other")
    assert folders(deposited(pages, clip)) == {"original", "restoration"}
    assert folders(deposited(pages, clip, run=[comparison.pk, ""])) == {"original", "comparison"}
    assert folders(deposited(pages, clip, run="")) == {"original"}
    assert f'"{comparison.pk}" selected' in pages.get(f"/clips/{clip.pk}/deposit/?run={comparison.pk}").text
    other = clip.dataset.clips.get(name="Other")
    assert (
        "is not a result of"
        in pages.get(f"/clips/{other.pk}/deposit.zip?run={comparison.pk}", follow=True).text
    )


def test_a_result_from_before_a_trim_says_so_and_is_deposited_only_when_chosen(clip, restoration, pages):
    correct(pages, clip, "span", first=30, last=150, trim="")
    page = pages.get(restoration.get_absolute_url()).text
    assert ("corrected since" in page, "Use the restored clip" in page) == (True, False)
    assert folders(deposited(pages, clip)) == {"original"}

    correct(pages, clip, "restore", restore_seconds=5)
    files = deposited(pages, clip, run=restoration.pk)
    assert [len(wrist(files[name], "x")) for name in ("restoration/restored.csv", "restored.csv")] == [
        180,
        121,
    ]


def test_motifs_named_before_a_trim_are_still_deposited(clip, named, pages):
    subtitles = deposited(pages, clip)["motifs/motifs.vtt"]
    correct(pages, clip, "span", first=30, last=150, trim="")
    assert "Find its motifs" in pages.get(named.get_absolute_url()).text
    finished_run(clip.dataset, "reconstruction", **TINY)
    assert named.get_absolute_url() in pages.get(f"/clips/{clip.pk}/results/").text
    assert f'"{named.pk}" selected' in pages.get(f"/clips/{clip.pk}/deposit/").text
    files = deposited(pages, clip)
    assert files["motifs/motifs.vtt"] == subtitles
    assert b"corrected since" in files["README.txt"]


def test_motifs_timed_at_another_frame_rate_are_deposited_only_when_chosen(clip, named, pages):
    correct(pages, clip, "reading", fps=60)
    assert folders(deposited(pages, clip)) == {"original"}
    assert b"Sembah" in deposited(pages, clip, run=named.pk)["motifs/motifs.vtt"]


def test_a_restored_clip_takes_its_own_place_and_can_be_undone(clip, restoration, pages):
    before = clip.content
    motion = correct(pages, clip, "restore", restore_seconds=5)
    assert clip.dataset.clips.get() == clip
    assert np.argwhere(motion.filled).tolist() == [[frame, 9] for frame in range(60, 90)]
    shown = np.load(io.BytesIO(pages.get(f"/runs/{restoration.pk}/files/restored.npz").content))
    np.testing.assert_allclose(motion.positions, shown["positions"], atol=1e-3)
    assert folders(deposited(pages, clip)) == {"original", "restoration"}
    without_run = deposited(pages, clip, run="")
    assert np.isnan(wrist(without_run["observed.csv"], "x")).sum() == 30
    assert wrist(without_run["restored.csv"], "filled").sum() == 30
    correct(pages, clip, "undo", restore_seconds="")
    assert clip.content == before


def test_the_command_line_deposits_and_overwrites_nothing(clip, restoration, tmp_path):
    command = ["deposit_clip", tmp_path / "solo.zip", "--dataset=Studio", "--clip=Solo", "--user=owner"]
    call_command(*command)
    assert folders(unpacked((tmp_path / "solo.zip").read_bytes())) == {"original", "restoration"}
    with pytest.raises(CommandError, match="exists already"):
        call_command(*command)
