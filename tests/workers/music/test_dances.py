import pytest

from workers.music.dances import DANCES, dance_key, find_dance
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
        ("華爾茲", None),
    ],
)
def test_labels_are_recognised_as_people_spell_them(label, key):
    assert dance_key(label) == key


def test_an_unknown_dance_keeps_its_name_and_claims_no_tempo():
    assert (find_dance("Ländler").name, find_dance("Ländler").beats_per_minute) == ("Ländler", None)


def test_each_dance_is_counted_like_its_rhythm():
    for dance in DANCES.values():
        assert all(RHYTHMS[name].beats_per_bar == dance.beats_per_bar for name in dance.rhythms)


def test_every_pattern_fills_whole_bars():
    for rhythm in RHYTHMS.values():
        parts = (rhythm.kick, rhythm.snare, rhythm.cymbal, rhythm.percussion, rhythm.bass, rhythm.chords)
        assert all(
            each == "." or len(each) % (4 * rhythm.beats_per_bar) == 0 for each in " ".join(parts).split()
        )
