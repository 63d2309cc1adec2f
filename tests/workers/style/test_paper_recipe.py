from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from tests.support.recipes import fit_and_test
from workers.errors import InputError
from workers.motion.motion import Motion, Skeleton
from workers.motion.skeletons import both
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.style.classifiers import CLASSIFIERS
from workers.style.paper_recipe import PaperRecipe, ballots, seven_joints

DANCE = synthetic_dance("Sway", 0, 0, seconds=3)


def figure(frames=4, **paths):
    """Hips at the origin, at two frames a second. The joints not given stand still."""
    still = [(1, 0, 0), (-1, 0, 0), (1, 5, 1), (-1, 5, 1), (3, 4, 0), (-3, 4, 0), (0, -8, 0), (-3, -8, 0)]
    joints = dict(zip(both("hip", "shoulder", "wrist", "ankle"), still, strict=True)) | paths
    positions = np.stack([np.broadcast_to(path, (frames, 3)) for path in joints.values()], axis=1)
    return Motion(positions.astype(float), Skeleton(tuple(joints)), fps=2)


def named(motion, **options):
    features = PaperRecipe(**{"segments": 1} | options).features(motion)
    return dict(zip(np.char.decode(features["names"]), features["values"][0], strict=True))


def test_distances_by_hand():
    features = named(figure())
    assert features["left wrist to hips, average"] == 5
    assert features["hand to hand, average"] == 6
    assert features["foot to foot, average"] == 3
    assert features["hand to opposite foot, average"] == pytest.approx((153**0.5 + 180**0.5) / 2)


def test_velocity_acceleration_and_spectrum_by_hand():
    features = named(figure(left_wrist=[(0, height, 0) for height in (1, 2, 4, 9)]))
    # Less their mean the distances are -3, -2, 0, 5, whose transform is 0, -3 + 7i, -6, -3 - 7i.
    series = {
        "": [1, 2, 4, 9],
        "speed of ": [2, 4, 10],
        "acceleration of ": [4, 12],
        "rhythm of ": np.array([0, 58**0.5, 6, 58**0.5]) / 4,
    }
    for kind, values in series.items():
        assert features[f"{kind}left wrist to hips, average"] == pytest.approx(np.mean(values))
        assert features[f"{kind}left wrist to hips, variation"] == pytest.approx(np.std(values))


def test_yaw_is_unwrapped_even_across_a_gap():
    angles = np.array([1, 2, 3, np.nan, 5, 6, 7])
    chest = np.column_stack([np.sin(angles), np.full(7, 5), np.cos(angles)])
    features = named(figure(7, left_shoulder=chest, right_shoulder=chest))
    assert features["direction of lean, average"] == pytest.approx(4)
    assert features["speed of direction of lean, average"] == pytest.approx(2)


def test_known_units_become_centimetres():
    assert named(replace(figure(), units="m"))["hand to hand, average"] == 600


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({}, (10, 168)),
        ({"segments": 5, "fft": False}, (5, 126)),
        ({"dimensions": 2}, (10, 160)),
        ({"joints": "seven"}, (10, 88)),
        ({"inputs": "keypoints"}, (10, 204)),
    ],
)
def test_each_variant_has_its_own_features_and_cache_key(options, shape):
    recipe = PaperRecipe(**options)
    assert recipe.features(DANCE)["values"].shape == shape
    assert (recipe.feature_key == PaperRecipe("nn", combine="integrate").feature_key) == (not options)


def test_too_few_frames_for_the_segments():
    with pytest.raises(InputError, match="4 frames, and 10 segments need 30"):
        PaperRecipe().features(replace(figure(), fps=30))


def test_the_majority_wins_and_confidence_only_breaks_ties():
    def winner(segments):
        return ballots(np.array(segments), voters=len(segments)).sum(axis=0).argmax()

    assert winner([[0.51, 0.49], [0.51, 0.49], [0, 1]]) == 0
    assert winner([[0.51, 0.49], [0, 1]]) == 1


@cache
def dances(dancers):
    return [synthetic_dance(style, dancer, dancer, seconds=4) for style in STYLES[:2] for dancer in dancers]


def cross_validate(recipe, change=lambda motion: motion, **arguments):
    """Classes 0 and 2 of three: XGBoost itself refuses labels that skip one."""
    train = [recipe.features(motion) for motion in dances(range(6))]
    test = [recipe.features(change(motion)) for motion in dances(range(6, 8))]
    return fit_and_test(recipe, train, np.repeat([0, 2], 6), test, **arguments)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_classifier_learns_the_same_on_any_number_of_threads(classifier):
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(cross_validate(PaperRecipe(classifier, segments=2)))
    first, second = results
    assert first.predicted.tolist() == [0, 0, 2, 2]
    assert sum(first.importance.values()) == pytest.approx(1)
    np.testing.assert_allclose(first.probabilities, second.probabilities, atol=1e-6)


@pytest.mark.parametrize("classifier", ["rf", "gb", "nn"])
def test_a_fit_can_be_cancelled(classifier):
    def cancel(share):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        cross_validate(PaperRecipe(classifier), progress=cancel)


def with_gaps(motion):
    positions = motion.positions.copy()
    positions[:65] = positions[:, 0] = positions[70:80, 9] = np.nan
    return replace(motion, positions=positions)


@pytest.mark.parametrize("change", [with_gaps, seven_joints])
@pytest.mark.parametrize("combine", ["vote", "integrate"])
def test_gaps_and_other_skeletons_are_classified(change, combine):
    def in_metres(motion):
        return replace(change(motion), units="m")

    result = cross_validate(PaperRecipe("lr", segments=2, combine=combine), in_metres)
    assert result.predicted.tolist() == [0, 0, 2, 2]
