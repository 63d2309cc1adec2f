from dataclasses import astuple, replace

import numpy as np
import pytest

from workers.errors import InputError
from workers.motion.performance import Performance
from workers.motion.synthetic import synthetic_dance
from workers.reconstruction.assessment import (
    Accuracy,
    Metrics,
    Rivals,
    apply_protocol,
    check_fold,
    sweep_components,
    try_candidates,
)
from workers.reconstruction.coding import generate, path_bits
from workers.reconstruction.procedure import Tasks
from workers.reconstruction.recipes import make_recipe
from workers.reconstruction.settings import PUBLISHED_BEST, Candidate, ModelSettings
from workers.reconstruction.space import PoseSpace

DANCE = synthetic_dance("Kick", 0, 0, seconds=20)
CANDIDATES = [Candidate("gaussian", 5, 1), Candidate("gmm", 4, 6), Candidate("multinomial", 5, 12)]
both_recipes = pytest.mark.parametrize("name", ["paper", "default"])


def prepare(motion, name, **settings):
    performance = Performance.of(motion)
    split = performance.split()
    return make_recipe(performance, split.training, ModelSettings(name, **settings)), split


def trials(motion, name, candidates=CANDIDATES):
    recipe, split = prepare(motion, name)
    return list(try_candidates(recipe, candidates, split.validation))


@both_recipes
def test_every_family_beats_the_mean_pose_in_any_order_of_fitting(name):
    results = trials(DANCE, name)
    assert all(0 < trial.fitness < 0.9 for trial in results)
    assert results == trials(DANCE, name, CANDIDATES[::-1])[::-1]


@both_recipes
def test_the_test_frames_have_no_say_in_the_search(name):
    positions = DANCE.positions.copy()
    positions[510:] *= 3
    assert trials(replace(DANCE, positions=positions), name) == trials(DANCE, name)


@both_recipes
def test_units_and_travel_do_not_matter(name):
    travel = np.linspace(0, 500, DANCE.frames)[:, None, None]
    moved = replace(DANCE, positions=100 * DANCE.positions.astype(float) + travel)
    (plain,), (other,) = (trials(motion, name, CANDIDATES[:1]) for motion in (DANCE, moved))
    assert (other.fitness, other.joint_error) == pytest.approx(
        (plain.fitness, 100 * plain.joint_error), rel=1e-3
    )


def accuracy_of(recipe, candidate, part):
    model = recipe.fit(candidate)
    return Accuracy.of(recipe, model, Rivals(recipe, model), part)


def test_the_default_recipe_gives_back_nothing_but_its_codes():
    recipe, split = prepare(DANCE, "default")
    model = recipe.fit(CANDIDATES[1])
    rebuilt = recipe.reconstruct(model, split.test)
    codes = recipe.decode(model, split.test).codes
    np.testing.assert_array_equal(rebuilt.latent, generate(model.codebook[codes], 30))
    assert rebuilt.coded.bits == path_bits(codes, 24)


def test_a_model_of_one_code_does_no_better_than_the_mean_pose():
    recipe, split = prepare(DANCE, "default")
    trivial, full = (
        accuracy_of(recipe, each, split.test) for each in (Candidate("gaussian", 1, 1), CANDIDATES[1])
    )
    assert trivial.joint_error == pytest.approx(trivial.mean_pose, rel=0.1)
    assert trivial.kmeans.joint_error == pytest.approx(trivial.joint_error, rel=1e-3)
    for coding in (full.coded, full.one_state, full.kmeans, full.published):
        assert full.pca_limit < coding.joint_error < 0.8 * trivial.joint_error


def test_expected_centroids_move_between_the_states():
    recipe, split = prepare(DANCE, "paper")
    model = recipe.fit(CANDIDATES[2])
    decoding = recipe.decode(model, split.training)
    steps = [np.abs(np.diff(path, axis=0)) for path in (decoding.expected, model.codebook[decoding.codes])]
    assert (steps[0] ** 2).sum() < (steps[1] ** 2).sum()


def test_fitness_weighs_each_metric_as_a_share_of_the_baseline():
    assert Metrics(1, 50, 3).fitness(Metrics(2, 200, 3), (2, 1, 0)) == pytest.approx((2 * 0.5 + 0.25) / 3)


def test_the_protocol_forgives_scale_offset_and_delay():
    time = np.linspace(0, 8 * np.pi, 600)[:, None]
    truth, estimate = np.sin(time), 5 + 0.1 * np.sin(time - 0.4 * np.sin(time / 8))
    assert np.abs(apply_protocol(truth, estimate, 30) - truth).mean() < 0.03


def test_a_variance_share_keeps_just_enough_components():
    poses = Performance.of(DANCE).poses
    space = PoseSpace.fit(poses, ModelSettings(variance_share=0.95), min_max=True)
    assert space.explained[: space.components - 1].sum() < 0.95 <= space.explained[: space.components].sum()
    whole = PoseSpace.fit(poses, ModelSettings(components=500), min_max=True)
    np.testing.assert_allclose(whole.poses(whole.project(poses)), poses, atol=1e-6)


def test_folds_and_sweep():
    performance, settings = Performance.of(DANCE), ModelSettings("paper")
    fold = check_fold(performance, settings, PUBLISHED_BEST, 0)
    assert fold.fitted < fold.held_out
    assert [frames for _, frames in fold.phases["held_out"]] == [120, 0, 0]
    limits = [point.pca_limit for point in sweep_components(performance, settings, CANDIDATES[0])]
    assert limits == sorted(limits, reverse=True)


@both_recipes
@pytest.mark.parametrize("case", ["tiny", "flat", "gaps", "held at the end", "slow"])
def test_awkward_clips_give_finite_figures(name, case):
    positions = DANCE.positions[: 20 if case == "tiny" else 200, :, : 2 if case == "flat" else 3].copy()
    if case == "gaps":
        positions[30:60] = positions[:, 3] = positions[150:, 9] = np.nan
    if case == "held at the end":
        positions[100:] = positions[100]
    recipe, split = prepare(replace(DANCE, positions=positions, fps=1 if case == "slow" else 30), name)
    for candidate in [*CANDIDATES, PUBLISHED_BEST]:
        accuracy = accuracy_of(recipe, candidate, split.test)
        assert np.isfinite([accuracy.joint_error, *astuple(accuracy.metrics), *astuple(accuracy.coded)]).all()


@both_recipes
@pytest.mark.parametrize(
    ("positions", "message"),
    [
        (DANCE.positions[:5], "in 5 frames"),
        (DANCE.positions * np.nan, "in 0 frames"),
        (DANCE.positions[[0] * 100], "holds one pose"),
    ],
)
def test_clips_with_nothing_to_model_are_refused(name, positions, message):
    with pytest.raises(InputError, match=message):
        prepare(replace(DANCE, positions=positions), name)


def test_subsequences_break_where_the_dancer_is_absent():
    positions = DANCE.positions[:300].copy()
    positions[50:60] = np.nan
    performance = Performance.of(replace(DANCE, positions=positions))
    assert performance.subsequences(np.arange(290)).tolist() == [50, 120, 120]
    assert np.isnan(performance.as_motion(performance.poses, "").positions[50:60]).all()


def test_a_model_that_would_not_fit_in_memory_is_refused():
    with pytest.raises(InputError, match="too large"):
        trials(DANCE, "paper", [Candidate("gmm", 1000, 1000)])


def test_a_long_clip_at_a_high_rate_is_modelled_on_fewer_frames_and_rebuilt_at_all(monkeypatch):
    fine = synthetic_dance("Kick", 0, 0, seconds=20, fps=120)
    fine.positions[1000:1200] = np.nan
    whole = Tasks(fine, ModelSettings()).rebuild(CANDIDATES[1])["motion"]
    monkeypatch.setattr("workers.reconstruction.settings.MOST_MODELLED_FRAMES", 600)
    rebuilt = Tasks(fine, ModelSettings()).rebuild(CANDIDATES[1])
    assert (rebuilt["modelled_fps"], rebuilt["motion"].fps) == (30, 120)
    np.testing.assert_array_equal(np.isnan(rebuilt["motion"].positions), np.isnan(fine.positions))
    thinned, full = (
        np.nanmean(np.abs(each.positions - fine.positions)) for each in (rebuilt["motion"], whole)
    )
    assert thinned < 1.15 * full
