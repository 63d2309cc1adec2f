"""Style features, search and motifs take nothing across a cut."""

from dataclasses import replace

import numpy as np
import pytest

from workers.errors import InputError
from workers.motion.synthetic import synthetic_dance
from workers.spans.excerpts import excerpt
from workers.steps.motifs.moments import stretches_of
from workers.steps.search import Example, search
from workers.steps.shelves import entry
from workers.style.default_recipe import DefaultRecipe
from workers.style.feature_table import features
from workers.style.paper_features import segment_features

DANCE = synthetic_dance("Kick", 0, 0, seconds=9, fps=25)


def stills(frames, hidden=0):
    """Two held poses, between which only the cut moves anything. A wrist may be hidden just before it."""
    positions = DANCE.positions[[0, 40]].repeat(frames, axis=0)
    positions[frames[0] - hidden : frames[0], DANCE.skeleton.joints.index("left_wrist")] = np.nan
    return replace(DANCE, positions=positions, cuts=(frames[0],))


def test_style_windows_lie_within_the_shots_that_are_long_enough():
    starts = DefaultRecipe().features(replace(DANCE, cuts=(75, 100)))["starts"]
    assert starts.tolist() == [0, 30, 120, 150, 180, 210]
    brief = features(replace(DANCE, cuts=(45, 90, 100, 135, 180)))
    assert brief["start_seconds"] == pytest.approx([0, 1.8, 4, 5.4, 7.2], abs=0.04)
    assert brief["stop_seconds"] == pytest.approx([1.8, 3.6, 5.4, 7.2, 9], abs=0.04)
    with pytest.raises(InputError, match="fewer cuts"):
        DefaultRecipe().features(replace(DANCE, cuts=tuple(range(15, DANCE.frames, 15))))


def test_a_span_takes_its_own_cuts_with_it():
    assert excerpt(replace(DANCE, cuts=(20, 50, 110, 200)), 50, 200).cuts == (60,)


def test_a_cut_is_not_taken_for_movement():
    edited = stills([75, 75], hidden=4)
    table = features(edited)
    assert table["laban_arm_work"].max() < 1e-3 < features(replace(edited, cuts=()))["laban_arm_work"].max()
    described = DefaultRecipe().features(edited)
    assert described["profile"][:3].max() < 1e-3
    assert described["windows"][[0, 2]] == pytest.approx(described["windows"][[1, 3]], abs=0.02, nan_ok=True)
    names, values = segment_features(edited, segments=3, fft=False)
    assert values[:, [name.startswith(("speed", "acceleration")) for name in names]].max() == 0


def test_search_sees_each_shot_alone():
    edited = stills([125, 100])
    shelved = entry(edited, 3)
    for rows in (*np.split(shelved["manners"], [5]), *np.split(np.vstack(shelved["tracks"]), [50])):
        assert np.ptp(rows, axis=0).max() < 0.01
    assert np.ptp(Example.of(edited, 4, 5, 3, mirror=False).tracks[0], axis=0).max() < 1e-3


def test_no_match_crosses_a_cut():
    assert search(DANCE, [replace(DANCE)], start=3, stop=5)[0].place == pytest.approx((3, 5))
    places = [match.place for match in search(DANCE, [replace(DANCE, cuts=(101,))], start=3, stop=5)]
    assert places
    assert not any(start < 4.04 < stop for start, stop in places)


def test_motifs_are_sought_shot_by_shot():
    stretches = stretches_of(replace(DANCE, cuts=(75, 90)), 0)
    assert [(each.first, each.points.shape[2]) for each in stretches] == [(0, 90), (108, 162)]
