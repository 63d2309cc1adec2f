from unicodedata import normalize

import pytest

from workers.music.dance_names import OTHER_NAMES
from workers.music.dances import DANCES, Dance, dance_key, find_dance
from workers.music.rhythms import RHYTHMS


@pytest.mark.parametrize(
    ("label", "key"),
    [
        ("ChaChaCha", "chacha"),
        ("Cha Cha", "chacha"),
        ("Rumba-American", "rumba"),
        ("VienneseWaltz", "viennese_waltz"),
        ("Slowwaltz", "waltz"),
        ("03 Paso Doble", "paso_doble"),
        ("Wcswing", "west_coast_swing"),
        ("Vals vienes", "viennese_waltz"),
        ("華爾茲", "waltz"),
        ("ワルツ", "waltz"),
        ("ﾜﾙﾂ", "waltz"),
        (normalize("NFD", "비엔나 왈츠"), "viennese_waltz"),
        ("02 ВЕНСКИЙ ВАЛЬС", "viennese_waltz"),
        ("Valčík", "viennese_waltz"),
        ("Tango 探戈", "tango"),
        ("盆踊り", None),
        ("2024", None),
    ],
)
def test_labels_are_recognised_as_people_spell_them(label, key):
    assert dance_key(label) == key


def test_an_unknown_dance_keeps_its_name_and_claims_no_metre_tempo_or_count():
    assert find_dance("Ländler") == Dance("Ländler", beats_per_bar=None, bars_per_minute=None, hint="")


def test_no_name_stands_for_two_dances():
    for key, names in OTHER_NAMES.items():
        assert {dance_key(name) for name in names.split(",")} == {key}


@pytest.mark.parametrize("label", ["Walzer", "Вальс", "Valse"])
def test_a_word_for_either_waltz_is_in_three_at_either_tempo(label):
    dance = find_dance(label)
    assert (dance.name, dance.beats_per_bar, dance.bars_per_minute) == (label, 3, (28, 61))


def test_each_dance_is_counted_like_its_rhythm():
    for dance in DANCES.values():
        assert all(RHYTHMS[name].beats_per_bar == dance.beats_per_bar for name in dance.rhythms)


def test_every_pattern_fills_whole_bars():
    for rhythm in RHYTHMS.values():
        parts = (
            rhythm.kick,
            rhythm.snare,
            rhythm.cymbal,
            rhythm.percussion,
            rhythm.bass,
            rhythm.chords,
            rhythm.bell,
        )
        assert all(
            each == "." or len(each) % (4 * rhythm.beats_per_bar) == 0 for each in " ".join(parts).split()
        )
