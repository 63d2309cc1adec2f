import numpy as np

from workers.audio.halls import Hall
from workers.music.ear import KINDS, rhythm_prior
from workers.music.periodicity import bar_patterns
from workers.music.pretraining import rhythm_examples, train_kind_network, train_rhythm_network


def test_training_learns_its_examples():
    rng = np.random.default_rng(0)
    examples = rhythm_examples({}, Hall(), 11, rng)
    network = train_rhythm_network(examples, 70, rng)
    songs = examples.rhythms >= 0
    scores = network(np.array([bar_patterns(each) for each in examples.correlations[songs]])) + np.log(
        rhythm_prior()
    )
    assert np.mean(scores.max(axis=1).argmax(axis=1) == examples.rhythms[songs]) > 0.9
    assert np.mean(np.abs(scores.max(axis=2).argmax(axis=1) - examples.tempi[songs]) <= 1) > 0.9
    assert len(train_kind_network(network, {}, Hall(), 20, rng).biases[-1]) == len(KINDS)
