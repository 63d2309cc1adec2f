import io
import json

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test import Client

from apps.datasets.models import Dataset, Span
from apps.datasets.unused_files import remove_unused_files_soon
from apps.search import index
from dancesite import storage
from tests.support.app import import_files, work
from tests.support.files import dance_file
from workers.motion.synthetic import STYLES

OWN, TWIN = f"{STYLES[0]}-d0-c0", f"{STYLES[0]}-d1-c0"


@pytest.fixture(autouse=True)
def fresh_memory(monkeypatch):
    monkeypatch.setattr(index, "_remembered", {})


def searched(api, **asked):
    response = api.post("/api/v1/searches/", asked, format="multipart" if "file" in asked else "json")
    assert response.status_code == 201, response.json()
    work()
    return api.get(f"/api/v1/searches/{response.json()['id']}/").json()


def names(search):
    return [match["clip_name"] for match in search["matches"]]


def test_a_clip_finds_the_other_dancer_and_the_second_search_needs_no_worker(api, dances):
    clip = dances.clips.get(name=OWN)
    first = searched(api, clip=clip.pk, limit=3)
    assert names(first)[0] == TWIN
    assert OWN not in names(first)
    second = api.post("/api/v1/searches/", {"clip": clip.pk, "limit": 3}, format="json").json()
    assert (second["status"], second["matches"]) == ("done", first["matches"])


def test_a_dropped_file_is_found_played_and_labelled(api, pages, dances):
    file = SimpleUploadedFile("mine.npz", dance_file(STYLES[0], 0, 0))
    search = searched(api, file=file, start_seconds=1, stop_seconds=3)
    best = search["matches"][0]
    assert (best["clip_name"], best["start_seconds"], best["stop_seconds"]) == (OWN, 1, 3)
    page = f"/searches/{search['id']}/"
    assert pages.get(f"{page}motion.json").json()["bodies"][0]["name"] == "mine.npz"
    assert OWN in pages.get(f"{page}matches.csv").text

    asked = {"numbers": [1], "label": "Sway"}
    for added in (1, 0):
        assert api.post(f"/api/v1{page}label/", asked, format="json").json()["added"] == added
    span = Span.objects.get().shown()
    assert (span.start_seconds, span.stop_seconds, span.label) == (1, 3, "Sway")


def test_a_search_follows_imports_and_deletions(api, dances):
    clip = dances.clips.get(name=OWN)
    earlier = searched(api, clip=clip.pk)
    import_files(dances, {"longer.npz": dance_file(STYLES[0], 0, 0, seconds=4.5)})
    assert names(searched(api, clip=clip.pk))[0] == "longer"
    dances.clips.filter(name__in=[TWIN, "longer"]).delete()
    remove_unused_files_soon(dances)
    assert not any("/search-3d" in name for name in storage.walk(dances.folder))
    for search in (api.get(f"/api/v1/searches/{earlier['id']}/").json(), searched(api, clip=clip.pk)):
        assert names(search)
        assert not {TWIN, "longer"} & set(names(search))


def test_only_what_is_shared_is_searched_shown_and_labelled(api, pages, dances, django_user_model):
    theirs = Dataset.objects.create(owner=django_user_model.objects.create_user("other"), name="Theirs")
    import_files(theirs, {"secret.npz": dance_file(STYLES[0], 0, 0, seconds=4.5)})
    clip, secret = dances.clips.get(name=OWN), theirs.clips.get()
    assert "secret" not in names(searched(api, clip=clip.pk))
    for asked in ({"clip": secret.pk}, {"clip": clip.pk, "datasets": [theirs.pk]}):
        assert api.post("/api/v1/searches/", asked, format="json").status_code == 400
    assert pages.get(f"/searches/?clip={secret.pk}").status_code == 404

    theirs.viewers.add(dances.owner)
    search, from_theirs = searched(api, clip=clip.pk), searched(api, clip=secret.pk)
    address = f"/api/v1/searches/{search['id']}/"
    assert names(search)[0] == "secret"
    refused = api.post(f"{address}label/", {"numbers": [2, 1], "label": "Sway"}, format="json")
    assert (refused.status_code, Span.objects.count()) == (400, 0)

    theirs.viewers.clear()
    assert "secret" not in api.get(address).text + pages.get(f"/searches/{search['id']}/").text
    assert api.get(f"/api/v1/searches/{from_theirs['id']}/").status_code == 404


def test_a_bad_example_gets_a_reason(api, dances):
    clip = dances.clips.first()
    for asked, reason in [({}, "either a clip or a file"), ({"clip": clip.pk, "start_seconds": 9}, "4.0 s")]:
        assert reason in api.post("/api/v1/searches/", asked, format="json").json()["detail"]
    failed = searched(api, file=SimpleUploadedFile("a.npz", b"nothing"))
    assert (failed["status"], failed["matches"]) == ("failed", [])
    api.delete(f"/api/v1/searches/{failed['id']}/")
    assert not default_storage.exists(f"jobs/{failed['id']}/original.npz")


def test_a_search_that_failed_is_changed_without_sending_its_file_again(
    api, pages, dances, django_user_model
):
    file = SimpleUploadedFile("mine.npz", dance_file(STYLES[0], 0, 0))
    failed = searched(api, file=file, start_seconds=9, mirrored=True, datasets=[dances.pk])
    address = f"/searches/?earlier={failed['id']}"
    assert address in pages.get(f"/searches/{failed['id']}/").text
    stranger = Client()
    stranger.force_login(django_user_model.objects.create_user("other"))
    assert stranger.get(address).status_code == 404

    offered = {field.name: field.value() for field in pages.get(address).context["form"] if field.value()}
    assert (offered["start_seconds"], offered["mirrored"], offered["dataset"]) == (9, True, dances.pk)
    page = pages.post(address, offered | {"start_seconds": 1}).url
    work()
    assert names(api.get(f"/api/v1{page}").json())[0] == OWN
    assert api.get(f"/api/v1/searches/{failed['id']}/").status_code == 404


def test_a_song_is_refused_as_an_example_at_once(api, dances):
    refused = api.post("/api/v1/searches/", {"file": SimpleUploadedFile("a.mp3", b"ID3")}, format="multipart")
    assert "must be a motion file or a video" in refused.json()["detail"]


def test_the_command_prints_a_line_for_each_match(dances, tmp_path):
    file, output = tmp_path / "mine.npz", io.StringIO()
    file.write_bytes(dance_file(STYLES[0], 0, 0))
    arguments = ["--dataset=Studio", "--user=owner", "--limit=2", "--json"]
    with pytest.raises(CommandError, match=r"gone\.npz: There is no such file"):
        call_command("search_movement", tmp_path / "gone.npz", file, *arguments, stdout=output)
    first, second = map(json.loads, output.getvalue().splitlines())
    assert (first["file"], first["clip"], second["clip"]) == (str(file), OWN, TWIN)
    assert (first["start_seconds"], first["stop_seconds"], first["score"]) == pytest.approx(
        (0, 4, 1), abs=0.01
    )
