import numpy as np
import pytest
from hmmlearn import hmm as stock

from workers.reconstruction.clustering import kmeans
from workers.reconstruction.hmm import GMMHMM, CategoricalHMM, GaussianHMM

LENGTHS = [70, 1, 129]
CHAIN = ["startprob_", "transmat_"]


@pytest.fixture
def frames():
    rng = np.random.default_rng(0)
    return np.repeat(rng.normal(size=(10, 4)), 20, axis=0) + rng.normal(scale=0.6, size=(200, 4))


def step_both(ours, theirs, observations, parameters):
    """Give both the same parameters, check that they read the frames alike, then take one plain EM step."""
    ours.dtype = np.float64
    ours.fit(observations, LENGTHS)
    for name in parameters:
        setattr(theirs, name, getattr(ours, name).copy())
    theirs.n_features = ours.n_features
    likelihood = theirs.score(observations, LENGTHS)
    assert ours.score(observations, LENGTHS) == pytest.approx(likelihood, rel=1e-12)
    np.testing.assert_array_equal(ours.predict(observations, LENGTHS), theirs.predict(observations, LENGTHS))
    ours.init_params, ours.n_iter, ours.pseudocount, ours.min_covar = "", 1, 0, 0
    ours.fit(observations, LENGTHS)
    theirs.fit(observations, LENGTHS)
    assert ours.monitor_.history[-1] == pytest.approx(likelihood, rel=1e-12)


def assert_same(ours, theirs, parameters):
    for name in parameters:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9, err_msg=name)


def test_gaussian_step_matches_hmmlearn(frames):
    ours = GaussianHMM(3, n_iter=2, random_state=0)
    theirs = stock.GaussianHMM(3, n_iter=1, init_params="", covars_prior=0)
    parameters = [*CHAIN, "means_", "_covars_"]
    theirs._needs_init = lambda code, name: False
    step_both(ours, theirs, frames, parameters)
    assert_same(ours, theirs, parameters)


def test_mixture_step_matches_hmmlearn_which_centres_variances_on_the_previous_means(frames):
    ours, theirs = GMMHMM(3, 2, n_iter=2, random_state=0), stock.GMMHMM(3, 2, n_iter=1, init_params="")
    previous = GMMHMM(3, 2, n_iter=2, random_state=0)
    previous.dtype = np.float64
    previous.fit(frames, LENGTHS)
    step_both(ours, theirs, frames, [*CHAIN, "weights_", "means_", "covars_"])
    assert_same(ours, theirs, [*CHAIN, "weights_", "means_"])
    np.testing.assert_allclose(ours.covars_ + (ours.means_ - previous.means_) ** 2, theirs.covars_, atol=1e-9)


def test_categorical_step_matches_hmmlearn(frames):
    symbols = kmeans(frames, 6, np.random.default_rng(0))[1][:, None]
    ours = CategoricalHMM(3, n_features=7, n_iter=4, random_state=0)
    theirs = stock.CategoricalHMM(3, n_iter=1, init_params="")
    step_both(ours, theirs, symbols, [*CHAIN, "emissionprob_"])
    assert_same(ours, theirs, [*CHAIN, "emissionprob_"])


def test_single_precision_ends_at_the_same_model(frames):
    single, double = (GMMHMM(3, 2, n_iter=15, tol=-1, random_state=0) for _ in range(2))
    double.dtype = np.float64
    np.testing.assert_allclose(single.fit(frames).means_, double.fit(frames).means_, atol=1e-3)
    assert (np.diff(double.monitor_.history) > -1e-3).all()


def test_uniform_emissions_still_tell_states_apart_and_allow_unseen_symbols():
    symbols = np.tile(np.repeat([0, 1], 30), 4)[:, None]
    model = CategoricalHMM(2, n_features=3, n_iter=50, tol=1e-3, random_state=0).fit(symbols)
    assert sorted(model.emissionprob_.argmax(axis=1)) == [0, 1]
    assert model.emissionprob_.max(axis=1).min() > 0.99
    assert np.isfinite(model.score([[2]]))


@pytest.mark.parametrize(
    "points",
    [np.ones((50, 3)), np.repeat(np.eye(3), 20, axis=0), np.arange(15.0).reshape(5, 3), np.zeros((1, 3))],
    ids=["one held pose", "three held poses", "more mixtures than frames", "one frame"],
)
def test_degenerate_frames_give_a_finite_model(points):
    model = GMMHMM(8, 25, n_iter=20, random_state=0).fit(points)
    assert model.covars_.min() >= model.min_covar
    assert np.isfinite(model.means_).all()
    assert np.isfinite(model.score(points + 100))


def test_the_seed_alone_decides_the_model(frames):
    first, again, other = (GMMHMM(8, 40, random_state=seed).fit(frames).means_ for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_lengths_must_cover_the_frames(frames):
    with pytest.raises(ValueError, match="sum to 200"):
        GaussianHMM(2).fit(frames, [150, 100])


def test_kmeans_finds_separate_clusters():
    points = np.repeat(10 * np.eye(3), 30, axis=0) + np.random.default_rng(0).normal(size=(90, 3)) / 10
    centres, labels = kmeans(points, 3, np.random.default_rng(1))
    np.testing.assert_allclose(centres[labels], np.repeat(points.reshape(3, 30, 3).mean(axis=1), 30, axis=0))
