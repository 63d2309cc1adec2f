"""Recordings that show only part of the body, or only a moment."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from tests.support.recipes import fit_and_test
from workers.errors import InputError
from workers.motion.motion import Motion, Skeleton
from workers.motion.skeletons import ARM, LEG, both
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.style.default_recipe import DefaultRecipe
from workers.style.descriptors import FIRST_VERSION, essential_columns, feature_names, width
from workers.style.layouts import column_choices
from workers.style.paper_recipe import PaperRecipe
from workers.style.visibility import in_words

DANCE = synthetic_dance("Kick", dancer=9, choreography=9, seconds=4)
LEGS, ARMS = both(*LEG), both(*ARM)
LABELS = np.repeat(range(len(STYLES)), 3)


def only(motion, joints):
    return Motion(np.stack([motion[joint] for joint in joints], axis=1), Skeleton(joints), motion.fps)


def hiding(motion, joints, frames=slice(None)):
    positions = motion.positions.copy()
    positions[frames, [motion.skeleton.joints.index(joint) for joint in joints]] = np.nan
    return replace(motion, positions=positions)


def with_toes(motion, pointed):
    toes = np.stack([motion[ankle] for ankle in both("ankle")], axis=1)
    toes += np.ptp(motion.positions[0, :, 1]) / 12 * np.array([0, -1, 0.1] if pointed else [0, -0.2, 1])
    joints = (*motion.skeleton.joints, *both("toe"))
    return Motion(np.hstack([motion.positions, toes]), Skeleton(joints), motion.fps)


def school(seconds=3):
    return [synthetic_dance(style, n, n, seconds=seconds) for style, n in product(STYLES, range(3))]


def strangers(seconds=3):
    return [synthetic_dance(style, 7, 7, seconds=seconds) for style in STYLES]


def named(recipe, train, labels, test):
    train, test = ([recipe.features(motion) for motion in side] for side in (train, test))
    return fit_and_test(recipe, train, labels, test).predicted.tolist()


@pytest.mark.parametrize(("part", "joints"), [("legs", LEGS), ("arms", ARMS)])
def test_a_part_is_described_alike_when_chosen_recorded_alone_or_seen_with_the_rest(part, joints):
    alone = DefaultRecipe().features(replace(only(DANCE, joints), hip_centred=True))["windows"]
    known = np.isfinite(alone[0])
    chosen, whole = (DefaultRecipe(body=body).features(DANCE)["windows"] for body in (part, "all"))
    assert 300 < known.sum() <= np.isfinite(chosen[0]).sum() < 600
    np.testing.assert_allclose(chosen[:, known], alone[:, known], atol=0.02)
    np.testing.assert_allclose(whole[:, known], alone[:, known], atol=0.02)


@pytest.mark.parametrize(
    "recipe", [DefaultRecipe(body="legs"), DefaultRecipe(2, "legs"), PaperRecipe(body="legs")]
)
def test_a_run_on_the_legs_cannot_see_the_arms(recipe):
    positions = DANCE.positions.copy()
    positions[:, :11] = np.random.default_rng(0).normal(size=positions[:, :11].shape)
    flailing, usual = (recipe.features(m) for m in (replace(DANCE, positions=positions), DANCE))
    name = "windows" if "windows" in usual else "values"
    np.testing.assert_array_equal(flailing[name], usual[name])


@pytest.mark.parametrize("recipe", [DefaultRecipe(), DefaultRecipe(2), PaperRecipe("rf")])
def test_steps_of_the_legs_alone_are_learnt_from_four_fifths_of_a_second(recipe):
    train, test = ([only(motion, LEGS) for motion in side] for side in (school(0.8), strangers(0.8)))
    assert np.equal(named(recipe, train, LABELS, test), range(4)).sum() >= 3


def test_each_clip_is_judged_by_what_it_shows_and_one_cropped_clip_blinds_no_other():
    cropped, *train = school()
    train = [only(cropped, LEGS), *train]
    test = strangers()
    test += [only(motion, LEGS) for motion in strangers()]
    assert named(DefaultRecipe(), train, LABELS, test) == [0, 1, 2, 3] * 2
    # Not every synthetic style shows without the legs, so the yardstick is a dataset of that part alone.
    for hidden, joints in ((both("knee", "ankle"), (*ARMS, *both("hip"))), (LEGS, ARMS)):
        alone = [replace(only(motion, joints), hip_centred=True) for motion in (*train[1:], *strangers())]
        covered = [hiding(motion, hidden, slice(20, None)) for motion in strangers()]
        expected = named(DefaultRecipe(), alone[:-4], LABELS[1:], alone[-4:])
        assert named(DefaultRecipe(), train, LABELS, covered) == expected
        assert len(set(expected)) >= 3
    fullest, *_ = column_choices([DefaultRecipe().features(motion) for motion in train], LABELS, 3)
    assert np.isin(essential_columns(3, FIRST_VERSION), fullest).all()


@pytest.mark.parametrize(
    ("hidden", "shown"),
    [
        (["left_wrist"], "shoulders, elbows, hips, knees and ankles"),
        (LEGS, "shoulders, elbows and wrists"),
        (both("shoulder"), "hips, knees and ankles"),
    ],
)
def test_joints_that_no_window_shows_are_left_out(hidden, shown):
    assert in_words(DefaultRecipe().features(hiding(DANCE, hidden, slice(20, None)))["shown"]) == shown


def test_styles_that_share_no_joint_are_refused():
    with pytest.raises(InputError, match="different parts of the body"):
        named(DefaultRecipe(), [only(DANCE, LEGS), only(DANCE, ARMS)], [0, 1], [DANCE])


def test_feet_are_used_only_where_every_clip_has_them():
    dances = school()[:3]
    train = [with_toes(motion, pointed) for pointed in (False, True) for motion in dances]
    labels, test = np.repeat([0, 1], 3), [with_toes(DANCE, pointed) for pointed in (False, True)]
    assert named(DefaultRecipe(), train, labels, test) == [0, 1]
    clips = [DefaultRecipe().features(motion) for motion in (dances[0], *train[1:])]
    assert "usual ankle bend" not in np.take(feature_names(3), column_choices(clips, labels, 3)[0])


@pytest.mark.parametrize(
    ("dimensions", "version", "columns", "checksum"),
    [(2, 3, 1091, -8.57), (3, 3, 1249, -9.14), (2, 4, 1957, -21.46), (3, 4, 1703, 2.09)],
)
def test_features_that_stored_models_read_keep_their_places_and_values(
    dimensions, version, columns, checksum
):
    windows = DefaultRecipe(dimensions).features(with_toes(DANCE, False), for_training=False)["windows"]
    assert width(dimensions, version) == columns
    assert np.nansum(windows.mean(axis=0)[:columns] * np.cos(np.arange(columns))) == pytest.approx(
        checksum, abs=0.1
    )
