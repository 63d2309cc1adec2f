from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from tests.support.recipes import fit_and_test
from workers.errors import InputError
from workers.evaluation.folds import make_folds
from workers.evaluation.sample import Sample
from workers.motion.motion import Motion, Skeleton
from workers.motion.skeletons import LIMB_JOINTS
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.style import camera, descriptors, discriminant, prior
from workers.style.body import RATE, resample, standard_body
from workers.style.default_recipe import DefaultRecipe
from workers.style.learning_curve import learning_plot, size_of, thinned
from workers.style.signals import facing

DANCE = synthetic_dance("Kick", dancer=9, choreography=9, seconds=6, fps=60)
RECIPE = DefaultRecipe()


def moved(motion, positions, **changes):
    return replace(motion, positions=positions, **changes)


def resampled(motion, fps):
    spline = CubicSpline(np.arange(motion.frames) / motion.fps, motion.positions)
    return moved(motion, spline(np.arange(round(motion.seconds * fps)) / fps), fps=fps)


def mirrored(motion):
    swap = {"left": "right", "right": "left"}
    joints = tuple("_".join(swap.get(word, word) for word in j.split("_")) for j in motion.skeleton.joints)
    return moved(motion, motion.positions * [-1, 1, 1], skeleton=Skeleton(joints))


def long_armed(motion):
    positions = motion.positions.copy()
    positions[:, 9:11] += 0.3 * (positions[:, 9:11] - positions[:, 7:9])
    return moved(motion, positions)


SAME_DANCE = {
    "scaled": moved(DANCE, DANCE.positions * 1000, units="mm"),
    "moved": moved(DANCE, DANCE.positions + np.array([30, 2, -50])),
    "turned": moved(DANCE, DANCE.positions @ Rotation.from_euler("y", 130, degrees=True).as_matrix()),
    "mirrored": mirrored(DANCE),
    "long-armed": long_armed(DANCE),
}


@pytest.fixture(scope="module")
def school():
    clips = list(product(range(len(STYLES)), range(4), range(3)))
    features = [RECIPE.features(synthetic_dance(STYLES[s], d, 3 * d + c, seconds=4)) for s, d, c in clips]
    return features, np.array([style for style, _, _ in clips])


@pytest.mark.parametrize("change", SAME_DANCE)
@pytest.mark.parametrize("dimensions", [3, 2])
def test_features_ignore_size_place_facing_side_and_build(change, dimensions):
    recipe = DefaultRecipe(dimensions)
    changed, original = (recipe.features(m, for_training=False) for m in (SAME_DANCE[change], DANCE))
    np.testing.assert_allclose(changed["windows"], original["windows"], atol=0.01)
    np.testing.assert_allclose(changed["profile"], original["profile"], atol=0.01)


def test_the_answer_ignores_frame_rate_length_and_skeleton(school):
    limbs = Motion(
        np.stack([DANCE[joint] for joint in LIMB_JOINTS], axis=1), Skeleton(LIMB_JOINTS), DANCE.fps
    )
    alike = [DANCE, *SAME_DANCE.values(), *(resampled(DANCE, fps) for fps in (24, 29.97, 120))]
    result = fit_and_test(RECIPE, *school, [RECIPE.features(motion) for motion in alike])
    np.testing.assert_allclose(result.probabilities, result.probabilities[[0] * len(alike)], atol=0.01)
    cut = [moved(DANCE, DANCE.positions[:130]), limbs, replace(DANCE, hip_centred=True)]
    result = fit_and_test(RECIPE, *school, [RECIPE.features(motion) for motion in [DANCE, *cut]])
    assert [STYLES[label] for label in result.predicted] == ["Kick"] * 4


def test_true_labels_are_learnt_and_shuffled_ones_score_at_chance(school):
    features, labels = school

    def accuracy(labels):
        right = []
        for fold in make_folds(Sample(labels.astype(str)), count=2):
            train, test = ([features[clip] for clip in side] for side in (fold.train, fold.test))
            right += list(
                fit_and_test(RECIPE, train, labels[fold.train], test).predicted == labels[fold.test]
            )
        return np.mean(right)

    assert accuracy(labels) > 0.9
    shuffled = [accuracy(np.random.default_rng(seed).permutation(labels)) for seed in range(3)]
    assert np.mean(shuffled) == pytest.approx(0.25, abs=0.1)


def test_windows_cover_the_clip_but_not_its_long_gaps():
    positions = DANCE.positions.copy()
    positions[10:20, 9] = positions[200:260, 15] = np.nan
    assert RECIPE.features(DANCE)["starts"].tolist() == [0, 30, 60, 90, 120]
    features = RECIPE.features(moved(DANCE, positions))
    assert features["starts"].tolist() == [0, 30, 60, 120]
    assert np.isfinite(features["windows"][:, descriptors.essential_columns(3)]).all()


def test_a_long_clip_is_described_alike_in_passages_and_at_once(monkeypatch):
    whole = RECIPE.features(DANCE)["windows"]
    monkeypatch.setattr(descriptors, "WINDOWS_AT_ONCE", 2)
    np.testing.assert_allclose(RECIPE.features(DANCE)["windows"], whole, atol=0.01)
    assert len(descriptors.feature_names(3)) == whole.shape[1]


@pytest.mark.parametrize("fps", [25, 60, 120])
def test_resampling_keeps_a_beat_and_drops_jitter(fps):
    seconds = np.arange(4 * fps) / fps
    beat, jitter = np.sin(2 * np.pi * 3 * seconds), np.cos(np.pi * fps * seconds)
    result = resample((beat + 0.1 * jitter)[None, None], np.arange(4 * RATE) * fps / RATE, fps)[0, 0]
    np.testing.assert_allclose(
        result[9:-9], np.sin(2 * np.pi * 3 * np.arange(4 * RATE) / RATE)[9:-9], atol=0.03
    )


def test_a_frozen_pose_has_finite_features():
    frozen = moved(DANCE, DANCE.positions[[0] * 200])
    still, moving = RECIPE.features(frozen), RECIPE.features(DANCE)
    assert np.isfinite(still["profile"]).all()
    assert (np.isfinite(still["windows"]) == np.isfinite(moving["windows"][0])).all()
    assert np.ptp(standard_body(frozen).points, axis=2).max() < 1e-5


@pytest.mark.parametrize(
    ("positions", "message"),
    [
        (DANCE.positions[:45], "lasts 0.7 s, which is too short"),
        (DANCE.positions[..., :2], "no depth"),
        (np.where(np.arange(17)[:, None] < 13, np.nan, DANCE.positions), "takes the hips and knees"),
        (DANCE.positions * 0, "in the same place"),
        (
            np.where(np.arange(360)[:, None, None] > 60, np.nan, DANCE.positions),
            "never shows enough of the body for 2 s",
        ),
    ],
)
def test_an_unusable_clip_says_why(positions, message):
    with pytest.raises(InputError, match=message):
        RECIPE.features(moved(DANCE, positions))


def test_a_wrong_frame_rate_cannot_fill_the_memory():
    with pytest.raises(InputError, match="360,000 seconds of movement"):
        RECIPE.features(replace(DANCE, fps=0.001))


def test_one_window_of_each_style_is_enough_to_fit():
    first, second = (RECIPE.features(synthetic_dance(style, 0, 0, seconds=2)) for style in STYLES[:2])
    result = fit_and_test(RECIPE, [first, second, second], np.arange(3), [first, second])
    assert result.predicted[0] == 0
    assert result.probabilities[1, 1:] == pytest.approx([0.5, 0.5], abs=0.05)


def test_pairwise_weights_match_a_direct_solution(monkeypatch):
    monkeypatch.setattr(discriminant, "shrinkage", lambda clips: 0.01)
    random = np.random.default_rng(0)
    clips = [
        random.normal(size=(200, 12)) @ (np.eye(12) + 0.2 * random.normal(size=(12, 12))) + n
        for n in range(4)
    ]
    fitted = discriminant.fit_discriminant(clips, np.arange(4), np.arange(12))
    means = np.mean(clips, axis=1)
    covariances = np.array([np.cov(clip.T, bias=True) for clip in clips])
    pooled, own = covariances.mean(axis=0), discriminant.OWN_COVARIANCE
    ridge = np.diag(0.01 * (np.diag(pooled) + means.var(axis=0)))
    for weights, first, second in zip(fitted.weights, *fitted.pairs, strict=True):
        covariance = own * covariances[[first, second]].mean(axis=0) + (1 - own) * pooled + ridge
        np.testing.assert_allclose(
            weights, np.linalg.solve(covariance, means[first] - means[second]), atol=2e-3
        )


def test_a_picture_tells_which_way_the_dancer_faces():
    points = standard_body(synthetic_dance("Bounce", 0, 0, seconds=3)).points

    def seen_from(degrees):
        azimuth = camera.heading(points) + np.radians(degrees)
        return np.mean(facing(camera.project(points, azimuth=azimuth, elevation=0, distance=np.inf)), (1, 2))

    assert seen_from(0) == pytest.approx([0, 1], abs=0.15)
    # From there, what lies ahead of her is on the picture's right.
    assert seen_from(90)[0] > 0.5 > -0.5 > seen_from(-90)[0]


def test_each_camera_sees_another_build_doing_the_same():
    points = standard_body(DANCE).points
    thigh, other = (
        each[:, 8] - each[:, 6] for each in (points, camera.rebuilt(points, np.random.default_rng(0)))
    )
    scale = np.linalg.norm(other) / np.linalg.norm(thigh)
    assert 0.02 < abs(scale - 1) < 0.2
    np.testing.assert_allclose(other, scale * thigh, atol=1e-5)
    assert len(DefaultRecipe(2, cameras=2).features(DANCE)["views"]) == 2


def test_the_prior_doubts_what_varies_within_styles_and_only_few_clips_heed_it(monkeypatch):
    random, names = np.random.default_rng(0), np.array(descriptors.feature_names(3))
    labels, telling = np.arange(40) % 4, names == "usual knee bend"
    clips = random.normal(size=(40, len(names))) + 3 * np.outer(labels, telling)
    doubts = prior.learn_doubts(clips, labels, 3)
    assert min(doubts, key=doubts.get) == "usual knee bend"

    def weights(doubts):
        return discriminant.fit_discriminant(
            list(clips[:, None]), labels, np.arange(40), doubts=doubts
        ).weights

    doubts = np.r_[100, np.ones(39)]
    assert np.abs(weights(doubts)[:, 0]).sum() < np.abs(weights(None)[:, 0]).sum() / 5
    monkeypatch.setattr(discriminant, "FEW_CLIPS", 40)
    np.testing.assert_array_equal(weights(doubts), weights(None))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_shipped_prior_names_todays_features(dimensions):
    assert np.mean(prior.usual_doubts(dimensions)[descriptors.essential_columns(dimensions)] == 1) < 0.01


def test_a_learning_curve_leaves_out_whole_dancers_and_reads_its_last_step():
    labels, dancers, train = np.arange(32) // 16, np.arange(32) // 4, np.arange(32)
    quarter, half = (thinned(train, labels, dancers, share, seed=0) for share in (1 / 4, 1 / 2))
    assert set(quarter) < set(half)
    sizes = [size_of([part], labels, dancers) for part in (half, train)]
    assert sizes == [{"clips": 8, "groups": 2}, {"clips": 16, "groups": 4}]
    for scores, outlook in {(0.6, 0.7): "are likely to help", (0.7, 0.7): "change little"}.items():
        curve = [size | {"accuracy": score} for size, score in zip(sizes, scores, strict=True)]
        assert outlook in learning_plot(curve, 0.5, "clip", by_dancer=True).caption


def test_views_that_are_described_together_get_the_features_of_each_alone():
    _, starts, _, body = DefaultRecipe().view(DANCE)
    views = camera.training_views(body.points, np.random.default_rng(0), cameras=3)
    alone = np.stack([descriptors.describe(view, starts) for view in views], axis=1)
    together = descriptors.describe(np.stack(views, axis=2), starts)
    assert together == pytest.approx(alone, abs=0.05, nan_ok=True)
