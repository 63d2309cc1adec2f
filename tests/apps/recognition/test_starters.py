import shutil
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import call_command

from apps.recognition import versions
from apps.recognition.methods import loaded
from apps.recognition.operating_points import set_threshold
from apps.recognition.versions import add_version, promote, starter_for
from tests.support.files import write_files
from tests.support.songs import song_file
from workers.cards import Card
from workers.music.ear import KINDS, Ear


@pytest.fixture
def starter(owner):
    owner.is_superuser = True
    owner.save()
    return starter_for(owner, "audio")


@pytest.fixture
def upgrade(starter, owner, tmp_path, monkeypatch):
    """Ships other weights, and returns the starter as it then is."""

    def upgrade():
        music = loaded(starter.champion)
        (tmp_path / "audio.npz").write_bytes(replace(music, weights=2 * music.weights).to_bytes())
        shutil.copy(versions.STARTERS["audio"].with_suffix(".json"), tmp_path / "audio.json")
        monkeypatch.setitem(versions.STARTERS, "audio", tmp_path / "audio.npz")
        versions.shipped.cache_clear()
        return starter_for(owner, "audio")

    yield upgrade
    versions.shipped.cache_clear()


def test_an_untouched_starter_becomes_the_new_one_and_can_go_back(starter, upgrade, owner):
    set_threshold(starter.champion, 0.7)
    champion = upgrade().champion
    assert (champion.number, champion.operating_point) == (2, {"threshold": 0.7})
    promote(starter.versions.get(number=1))
    assert starter_for(owner, "audio").champion.number == 1


def test_a_retrained_starter_stays_and_its_page_offers_the_new_one(starter, upgrade, pages):
    first = starter.champion
    promote(add_version(starter, bytes(first.weights), Card.from_json(first.card)))
    assert upgrade().champion.number == 2
    assert "A newer starter came with Dancesite" in pages.get(starter.get_absolute_url()).text


def test_an_installed_starter_keeps_its_version_and_gets_the_newer_card(starter, owner):
    card = starter.champion.card
    assert starter.champion.checksum == "94b5d6490fa8fd3cf2b3feb9f79f166c6c3b03e6e181a0b02c6134ba0d1a9163"
    starter.versions.update(card=card | {"scores": [["Clean, 3 s", "74.6% ± 1"]]})
    champion = starter_for(owner, "audio").champion
    assert (champion.number, champion.card) == (1, card)


def test_building_the_starter_from_itself_changes_nothing(starter, tmp_path):
    call_command("build_starter", starter.name, into=tmp_path)
    for name in ("starter.npz", "starter.json"):
        assert (tmp_path / name).read_bytes() == versions.STARTERS["audio"].with_name(name).read_bytes()


def test_a_small_ear_can_be_pretrained_into_another_folder(site, tmp_path):
    sounds = str(write_files(tmp_path / "sounds", {"a.wav": song_file("jive", seconds=3)}))
    folders = [f"--{name}={sounds}" for name in ("music", "rooms", "crowds", "other")]
    call_command("pretrain_ear", *folders, songs=45, into=tmp_path)
    assert len(Ear.from_arrays(np.load(tmp_path / "ear.npz")).kind.biases[-1]) == len(KINDS)
