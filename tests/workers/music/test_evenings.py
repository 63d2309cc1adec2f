"""Shared music, tonight's dances, music that is refused, and models whose ear is an earlier one."""

import sqlite3
import tarfile
from pathlib import Path

import numpy as np
import pytest

import dancesite
from workers.errors import InputError
from workers.evaluation.recipe import Example
from workers.music.dances import DANCES, SHARED_MUSIC, Repertoire, find_dance, share_music
from workers.music.default_recipe import DefaultRecipe, train_model
from workers.music.listening import Reply, listen
from workers.music.model import MusicModel
from workers.music.retraining import original_songs, translate
from workers.music.synthetic import synthetic_song


@pytest.fixture(scope="module")
def starter():
    return dancesite.MusicClassifier.starter()


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """The model of a jive and a waltz that release 0.1.0 stored."""
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).parents[2] / "upgrades" / "0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    database = sqlite3.connect(folder / "data" / "dancesite.sqlite3")
    (weights,) = database.execute(
        "SELECT weights FROM recognition_modelversion WHERE model_id = "
        "(SELECT id FROM recognition_trainedmodel WHERE name = 'Music')"
    ).fetchone()
    database.close()
    return MusicModel.from_bytes(weights)


def last_answer(model, rhythm, **options):
    return listen(synthetic_song(rhythm, seconds=9, **options), model, [0.5] * len(model.labels))[-1]


def test_the_table_of_shared_music_goes_by_the_dance_however_it_is_spelt():
    assert {key for row in SHARED_MUSIC for key in row} <= DANCES.keys()
    assert share_music(find_dance("Джайв"), find_dance("ECS"))
    assert not share_music(DANCES["salsa"], DANCES["samba"])
    assert not share_music(DANCES["jive"], DANCES["jive"])


@pytest.mark.parametrize("dance", ["salsa", "bachata", "merengue", "cumbia"])
def test_the_starter_names_the_social_dances(starter, dance):
    assert starter.judge(synthetic_song(dance, seconds=9, seed=2)).label == dance


def test_dances_that_share_music_are_named_together_with_the_confidence_of_both(starter):
    song = synthetic_song("shuffle", seconds=9, tempo=124, seed=2)
    judgement = starter.judge(song)
    assert judgement.message.startswith(("Foxtrot, or East Coast swing", "East Coast swing, or Foxtrot"))
    both = judgement.probabilities["foxtrot"] + judgement.probabilities["east_coast_swing"]
    assert judgement.confidence == pytest.approx(both, abs=1e-3)
    assert starter.only(["Slowfox", "waltz"]).judge(song).message.startswith("Foxtrot, at 31 bars")


def test_a_dance_that_is_not_ticked_is_refused_and_not_taken_for_the_nearest(starter):
    judgement = starter.only(["samba", "waltz"]).judge(synthetic_song("salsa", seconds=9))
    assert (judgement.label, judgement.answered, judgement.probabilities["salsa"]) == ("samba", False, 0)
    assert judgement.message.startswith("None of the dances")
    with pytest.raises(InputError, match="no dance called “polonaise”; choose from bachata, chacha"):
        starter.only(["polonaise"])


def test_a_model_refuses_a_dance_that_it_lacks_however_sure_it_is_of_the_nearest(model):
    salsa = last_answer(MusicModel.from_bytes(model.to_bytes()), "salsa", tempo=200)
    assert (salsa.outcome, salsa.guess.label) == (Reply.NOT_SURE, "samba")
    assert salsa.guess.confidence > 0.5
    assert last_answer(model, "samba", seed=7).outcome == Reply.DANCE


@pytest.mark.parametrize("name", ["Samba", "Our own dance"])
def test_a_model_answers_what_its_songs_are_like_however_unusual_for_their_label(name):
    repertoire = Repertoire(["odd", "waltz"], [find_dance(name), DANCES["waltz"]], np.arange(2))
    describe = DefaultRecipe(repertoire).features
    songs = [
        Example(describe(synthetic_song(rhythm, seconds=10, seed=seed)), label, f"{rhythm} {seed}")
        for label, rhythm in enumerate(["salsa", "waltz"])
        for seed in range(3)
    ]
    answer = last_answer(train_model(songs, repertoire), "salsa", seed=7)
    assert (answer.outcome, answer.guess.label) == (Reply.DANCE, "odd")


def test_an_earlier_model_refuses_nothing_and_is_retrained_through_its_own_ear(earlier, describe):
    assert last_answer(earlier, "salsa").guess.is_known
    repertoire = Repertoire(earlier.labels, earlier.dances, earlier.classes)
    songs = describe(DefaultRecipe(repertoire, ear=earlier.ear), [0], seconds=3)[:2]
    assert original_songs(earlier, songs, repertoire, []).examples.features.shape[1] == len(earlier.centre)


@pytest.mark.parametrize("dance", ["jive", "waltz"])
def test_feedback_on_an_earlier_ear_means_the_same_to_todays(earlier, starter, dance):
    today = starter.model_
    then, now = (last_answer(each, dance, seed=3).guess.features for each in (earlier, today))
    (moved,) = translate(then[None], earlier, today)
    assert moved[-70:] == pytest.approx(now[-70:], abs=1e-3)
    assert np.corrcoef(moved[:-70], now[:-70])[0, 1] > 0.7
    assert today.labels[today.probabilities(moved).argmax()] == dance
