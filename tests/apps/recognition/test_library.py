"""A folder becomes a table, playlists and a dataset, and a set becomes a track list."""

import csv
import io
import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from apps.datasets.models import Dataset, UploadedFile
from apps.feedback.models import Feedback
from apps.jobs.foreground import perform_here
from apps.recognition.models import Library, Prediction
from apps.recognition.versions import add_by_name
from dancesite import storage
from tests.support.app import import_files, work
from tests.support.files import dance_file, write_files
from tests.support.songs import song_file, song_files
from workers.audio.sound import Sound, sound_to_wav
from workers.model_files import STARTERS, starter_card
from workers.motion.exports import csv_lines
from workers.motion.synthetic import synthetic_dance
from workers.music.model import MusicModel
from workers.music.synthetic import synthetic_song

FROM_A_MAC = "Ball/Disc\u30001/Cafe\u0301.wav"
ONLY = "waltz,samba,jive"


def folder():
    return {
        FROM_A_MAC: song_file("waltz"),
        "Ball/=<b>one.wav": song_file("samba"),
        "Ball/two.wav": song_file("jive"),
        "Ball/quiet.wav": sound_to_wav(Sound(np.zeros(64_000, np.float32), 16_000)),
        "Ball/torn.mp3": b"ID3",
        "Ball/cover.jpg": b"JFIF",
        "Ball/.DS_Store": b"",
    }


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return file.getvalue()


def tagged(api, files, **options):
    sent = {"file": [SimpleUploadedFile("file", content) for content in files.values()], "path": list(files)}
    pk = api.post("/api/v1/libraries/", sent | options).json()["id"]
    work()
    return f"/api/v1/libraries/{pk}/"


def rows_of(api, library):
    return {row["file"]: row for row in api.get(f"{library}rows/").json()["results"]}


def model_of(user, waltz="waltz"):
    """The starter as theirs, with this label for its waltz."""
    model = MusicModel.from_bytes(STARTERS["audio"].read_bytes())
    labels = [waltz if label == "waltz" else label for label in model.labels]
    weights, card = replace(model, labels=labels).to_bytes(), replace(starter_card("audio"), classes=labels)
    return add_by_name(user, "Ours", "audio", weights, card).model


def read_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def playlists_of(api, library):
    archive = zipfile.ZipFile(io.BytesIO(api.get(f"{library}playlists/").content))
    lines = {name: archive.read(name).decode().splitlines() for name in archive.namelist()}
    return {name: [line for line in each if not line.startswith("#")] for name, each in lines.items()}


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_folder_becomes_a_table_playlists_and_a_dataset(api, pages, as_zip):
    library = tagged(api, {"Ball.zip": zipped(folder())} if as_zip else folder(), dances=ONLY)
    told = api.get(library).json()
    assert (told["name"], *map(told["result"].get, ("files", "failed", "left_out"))) == ("Ball", 5, 1, 1)
    rows = rows_of(api, library)
    assert {path: row["dance"] for path, row in rows.items() if row["dance"]} == {
        FROM_A_MAC: "Waltz",
        "Ball/=<b>one.wav": "Samba",
        "Ball/two.wav": "Jive",
    }
    waltz, jive = rows[FROM_A_MAC], rows["Ball/two.wav"]
    assert waltz["bars_per_minute"] == pytest.approx(waltz["beats_per_minute"] / 3, abs=0.1)
    page = f"/libraries/{told['id']}/"
    assert pages.get(f"{page}{waltz['number']}/sound").getvalue() == song_file("waltz")
    fastest_first = pages.get(f"{page}?sort=-tempo")
    assert [row.dance for row in fastest_first.context["page"]] == ["Jive", "Samba", "Waltz", "", ""]
    assert "<b>one" not in fastest_first.text

    api.post(f"{library}correct/", {"number": jive["number"], "dance": "../Lindy hop"})
    assert playlists_of(api, library) == {
        "___Lindy hop.m3u8": ["Ball/two.wav"],
        "Samba.m3u8": ["Ball/=<b>one.wav"],
        "Waltz.m3u8": [FROM_A_MAC],
    }
    table = {row["file"]: row for row in read_csv(api.get(f"{library}csv/").content)}
    assert [table["Ball/two.wav"][name] for name in ("dance", "best_guess")] == ["../Lindy hop", "Jive"]
    assert "No music" in table["Ball/quiet.wav"]["note"]

    assert api.post(f"{library}dataset/").status_code == 201
    assert "still being copied" in api.delete(library).text
    work()
    assert api.delete(library).status_code == 204
    clips = Dataset.objects.get(name="Ball").clips.all()
    assert {(clip.label, clip.fields["labelled_by"]) for clip in clips} == {
        ("../Lindy hop", "person"),
        ("Samba", "model"),
        ("Waltz", "model"),
    }
    assert pages.get(f"/clips/{clips.get(label='Waltz').pk}/original").getvalue() == song_file("waltz")
    assert not [*storage.walk("jobs"), *UploadedFile.objects.all()]


def test_judging_again_keeps_corrections_and_a_correction_counts_the_tempo_its_own_way(api, pages):
    library = tagged(api, {"a.wav": song_file("samba"), "b.wav": song_file("waltz")}, dances=ONLY)
    slow = rows_of(api, library)["b.wav"]["beats_per_minute"]
    corrected = api.post(f"{library}correct/", {"number": 2, "dance": "viennese_waltz"}).json()
    assert (corrected["dance"], corrected["beats_per_minute"] > 1.5 * slow) == ("Viennese waltz", True)
    pages.post(Library.objects.get().get_absolute_url(), {"dances": ["waltz"]})
    work()
    rows = rows_of(api, library)
    assert (rows["a.wav"]["guess"], rows["b.wav"]["dance"]) == ("Waltz", "Viennese waltz")
    refused = api.post("/api/v1/libraries/", {"draft": True, "dances": "tarantella"})
    assert (refused.status_code, "tarantella" in refused.text) == (400, True)


def test_judging_again_still_lists_what_was_left_out_and_leaves_no_song_behind(api, pages):
    library = tagged(api, {"a.wav": song_file("samba"), "cover.jpg": b"JFIF"})
    page, before = Library.objects.get().get_absolute_url(), api.get(library).json()["result"]
    pages.post(f"{page}1/details/")
    assert Prediction.objects.get().keeps_file
    pages.post(page)
    work()
    after = api.get(library).json()["result"]
    pages.post(f"{page}delete/")
    assert (after, before["left_out"], list(storage.walk("jobs"))) == (before, 1, [])


def test_a_ticked_label_may_have_a_comma(api, owner):
    model, ticked = model_of(owner, "Waltz, slow"), ["Waltz, slow", "samba, jive"]
    library = tagged(api, {"a.wav": song_file("waltz")}, model=model.pk, dances=ticked)
    assert api.get(library).json()["dances"] == ["Waltz, slow", "samba", "jive"]


def test_a_model_that_is_no_longer_shared_judges_nothing_more(api, pages, owner, django_user_model):
    model = model_of(django_user_model.objects.create(username="teacher"))
    model.viewers.add(owner)
    tagged(api, {"a.wav": song_file("waltz"), "b.wav": song_file("jive")}, model=model.pk)
    page = Library.objects.get().get_absolute_url()
    details = pages.post(f"{page}1/details/").url
    model.viewers.clear()
    for address in (f"{page}2/details/", details, page):
        pages.post(address, {"fps": ""})
    assert (Prediction.objects.filter(version__model=model).count(), Library.objects.get().is_done) == (
        1,
        True,
    )


def test_a_folder_of_motion_asks_for_a_missing_rate_and_plays(api, pages):
    np.save(bare := io.BytesIO(), synthetic_dance("Sway", 0, 0, seconds=4).positions)
    library = tagged(
        api, {"Takes/a.npz": dance_file(), "Takes/b.npy": bare.getvalue(), "Takes/labels.csv": b"a,b"}
    )
    page = Library.objects.get().get_absolute_url()
    assert "how many frames a second" in pages.get(page).text
    before = rows_of(api, library)["Takes/a.npz"]["seconds"]
    pages.post(page, {"fps": 15})
    work()
    assert [bool(row["guess"]) for row in rows_of(api, library).values()] == [True, True]
    assert [row["seconds"] for row in rows_of(api, library).values()] == pytest.approx([before, 8], abs=0.1)
    for number in (1, 2):
        pages.post(f"{page}{number}/correct/", {"dance": "Sway"})
    pages.post(f"{page}dataset/")
    work()
    assert [clip.seconds for clip in Dataset.objects.get().clips.ready()] == pytest.approx(
        [before, 8], abs=0.1
    )
    assert pages.get(f"{page}2/motion.json").status_code == 200
    assert "Laban profile" in pages.post(f"{page}1/details/", follow=True).text
    pages.post(f"{page}delete/")
    assert not Prediction.objects.exists()


def test_the_command_tags_a_folder_and_writes_over_nothing(owner, tmp_path, monkeypatch):
    monkeypatch.setattr("apps.recognition.management.commands.predict.run_in_foreground", perform_here)
    write_files(tmp_path / "Music", given := folder() | {"Lists/Waltz.m3u8": b"Mine"})
    music, printed = tmp_path / "Music", io.StringIO()
    options = {"output": music / "Lists", "user": "owner", "dances": ONLY, "stdout": printed}
    with pytest.raises(CommandError, match=r"torn\.mp3: The file is cut short"):
        call_command("predict", music / "Ball", "--json", **options)
    labels = {each["file"]: each["label"] for each in map(json.loads, printed.getvalue().splitlines())}
    assert (len(labels), labels[str(music / FROM_A_MAC)]) == (4, "waltz")
    assert (music / "Lists/Waltz 2.m3u8").read_text().splitlines()[-1] == f"../{FROM_A_MAC}"
    assert all((music / path).read_bytes() == content for path, content in given.items())
    assert not [*Library.objects.all(), *storage.walk("jobs")]


def test_the_command_carries_on_past_a_file_that_it_may_not_read(owner, tmp_path, monkeypatch):
    def open_unless_locked(path, *arguments, open_file=Path.open, **options):
        if path.name == "locked.wav":
            raise PermissionError(13, "Permission denied")
        return open_file(path, *arguments, **options)

    monkeypatch.setattr("apps.recognition.management.commands.predict.run_in_foreground", perform_here)
    write_files(tmp_path, {"Ball/locked.wav": song_file("jive"), "Ball/open.wav": song_file("waltz")})
    monkeypatch.setattr(Path, "open", open_unless_locked)
    with pytest.raises(CommandError, match=r"locked\.wav: .*Permission denied"):
        call_command(
            "predict", tmp_path / "Ball", user="owner", dances=ONLY, stdout=(printed := io.StringIO())
        )
    assert "open.wav: Waltz" in printed.getvalue()


def test_a_set_has_a_track_list_and_no_dance_of_its_own(api, pages):
    songs = [synthetic_song(rhythm, seconds=19, seed=3).samples for rhythm in ("samba", "waltz", "jive")]
    evening = np.concatenate([part for song in songs for part in (np.zeros(32_000, np.float32), song)])
    file = SimpleUploadedFile("Our ball.wav", sound_to_wav(Sound(evening, 16_000)))
    told = api.post("/api/v1/predictions/", {"file": file, "dances": ONLY}).json()
    assert (told["result"]["label"], told["result"]["message"]) == (None, "A set of 3 songs, in 3 dances.")
    tracks = read_csv(api.get(f"/api/v1/predictions/{told['id']}/tracks/").content)
    assert [track["dance"] for track in tracks] == ["Samba", "Waltz", "Jive"]
    assert [float(track["start_seconds"]) for track in tracks] == pytest.approx([2, 23, 44], abs=0.5)
    cue = pages.get(f"/classify/{told['id']}/tracks.cue").text.splitlines()
    assert (cue[1], cue[-3]) == ('FILE "Our ball.wav" WAVE', "  TRACK 03 AUDIO")
    assert cue[-1].startswith(("    INDEX 01 00:44:", "    INDEX 01 00:43:"))
    assert "Track list" in pages.get(f"/classify/{told['id']}/").text
    assert not Feedback.objects.exists()  # or it would count as a recording that failed


def test_a_long_pose_table_is_answered_at_once_without_numba(api, monkeypatch):
    monkeypatch.setitem(sys.modules, "workers.motion.readers.table_kernel", None)
    table = "".join(csv_lines(synthetic_dance("Sway", 0, 0, seconds=10))).encode()
    told = api.post("/api/v1/predictions/", {"file": SimpleUploadedFile("take.csv", table)}).json()
    assert (len(table) > 50_000, told["status"]) == (True, "done")


def test_a_music_dataset_lists_tempi_and_doubts_a_wrong_label(dataset, pages):
    stray = sound_to_wav(synthetic_song("waltz", seconds=9.5, seed=5, tempo=87))
    import_files(dataset, song_files() | {"Samba/stray.wav": stray})
    assert "Measuring the tempi" in pages.get(dataset.get_absolute_url()).text
    work()
    findings = pages.get(dataset.get_absolute_url()).context["findings"]
    assert [(song.clip.name, song.likelier) for song in findings.doubtful()] == [("stray", "Slow Waltz")]

    clip = dataset.clips.get(name="stray")
    pages.post(
        f"/datasets/{dataset.pk}/edit-clips/", {"clip": clip.pk, "field": "label", "value": "Slow Waltz"}
    )
    assert "Sounds like" not in pages.get(dataset.get_absolute_url()).text
    work()
    assert "(29 bars)" in pages.get(f"/datasets/{dataset.pk}/song-findings/?clips={clip.pk}").text
    assert dataset.songchecks.count() == 1
