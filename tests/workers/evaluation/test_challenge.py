from dataclasses import replace

import numpy as np
import pytest

from tests.support.feedback import strange_hall
from workers.evaluation.challenge import Challenge, PairedScores, objection, paired_scores
from workers.evaluation.examples import Examples, merged, split
from workers.model_files import STARTERS
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.music import retraining as music
from workers.music.model import MusicModel
from workers.style import retraining as style
from workers.style.default_recipe import DefaultRecipe
from workers.style.model import StyleModel


@pytest.fixture(scope="module")
def starter():
    return MusicModel.from_bytes(STARTERS["audio"].read_bytes())


def examples(labels, groups=None, features=None):
    labels = np.array(labels)
    groups = np.arange(len(labels)) if groups is None else np.array(groups)
    return Examples(
        labels if features is None else features, labels, groups.astype(str), np.ones(len(labels))
    )


def challenger(learner, root, feedback):
    sides = split(feedback.groups, np.zeros(len(feedback), bool))
    return Challenge(learner, root, feedback, sides, None).challenger()


def test_a_keen_listener_counts_for_twice_the_usual_one_and_every_class_alike():
    capped = examples([0] * 1000 + [1] * 40, ["keen"] * 1000 + ["a", "b"] * 20).capped()
    assert np.bincount(capped.labels, capped.weights) == pytest.approx([40, 40])
    balanced = examples([0] * 90 + [1] * 30 + [2]).balanced()
    assert np.bincount(balanced.labels, balanced.weights) == pytest.approx([1, 1, 4 / 90])


def test_duplicates_merge_by_majority_and_ties_are_dropped():
    firsts, labels = merged(examples([0, 1, 1, 2, 0, 1]), "aaabcc")
    assert (firsts.tolist(), labels.tolist()) == ([0, 3], [1, 2])


def test_no_later_split_tests_on_what_an_earlier_one_learnt():
    listeners = np.random.default_rng(0).integers(40, size=1000).astype(str)
    reviewed_first = np.arange(1000) >= 600
    learnt = np.flatnonzero(reviewed_first)[split(listeners[reviewed_first], np.ones(400, bool)).training]
    sides = split(listeners, np.arange(1000) > learnt.max())
    assert sides.later.any()
    assert not (sides.strangers | sides.later)[learnt].any()
    assert not set(listeners[sides.strangers]) & set(listeners[sides.training])


def test_the_interval_covers_the_truth_when_listeners_differ():
    rng, listeners = np.random.default_rng(0), np.arange(600) % 30
    test, covered = examples([1] * 600, listeners), []
    for _ in range(300):
        old, new = (rng.random(600) < rng.uniform(0.4, 1, 30)[listeners] for _ in range(2))
        compared = paired_scores(test, old, new)
        covered.append(not (compared.is_better or compared.is_worse))
    assert 0.9 < np.mean(covered) < 0.99


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, ""),
        ({"feedback": PairedScores(19, 9, 0.5, 0.9, 0.1, 0.1)}, "Fewer than 20"),
        ({"feedback": PairedScores(900, 9, 0.1, 0.2, 0.02, 0.02)}, "chance"),
        ({"feedback": PairedScores(90, 9, 0.6, 0.65, 0.06, 0.1)}, "not clearly better"),
        ({"later": PairedScores(30, 9, 0.7, 0.5, 0.1, 0.1)}, "worse on some"),
        ({"original": PairedScores(30, 9, 0.8, 0.75, 0.1, 0.1)}, "own clips"),
    ],
)
def test_what_stops_a_promotion(changes, reason):
    found = objection({"feedback": PairedScores(90, 9, 0.5, 0.7, 0.1, 0.1)} | changes, classes=10)
    assert reason in found if reason else not found


@pytest.mark.parametrize(("heard", "promoted"), [(6, False), (7, True)])
def test_without_its_songs_it_is_promoted_only_with_feedback_on_most_dances(starter, heard, promoted):
    labels = np.arange(600) % heard
    feedback = examples(labels, features=strange_hall(starter, labels))
    challenge = Challenge(music.MusicLearner(), starter, feedback, split(feedback.groups, labels >= 0), None)
    comparisons = challenge.on_feedback(starter, challenge.challenger())
    assert comparisons["feedback"].is_better
    assert (not challenge.objection(comparisons, classes=10)) == promoted


def test_a_model_without_its_songs_rehearses_them(starter):
    labels = np.arange(1000) % len(starter.labels)
    home, hall = starter.sketch.draw(labels, np.random.default_rng(0)), strange_hall(starter, labels)

    class Forgetful(music.MusicLearner):
        def recall(self, model):
            return None

    rehearsed, forgetful = (
        challenger(learner, starter, examples(labels, features=hall))
        for learner in (music.MusicLearner(), Forgetful())
    )
    before, kept, lost = (
        np.mean(each.probabilities(home).argmax(axis=1) == labels) for each in (starter, rehearsed, forgetful)
    )
    assert lost < before - 0.03 < kept


def test_two_that_are_always_right_are_shown_with_a_margin_but_neither_wins():
    test = examples([0, 1] * 10, np.arange(20) // 4)
    scores = paired_scores(test, test.labels, test.labels)
    assert (scores.margin, scores.is_better, scores.is_worse) == (0, False, False)
    assert scores.shown_margin == pytest.approx(2.776 / 22, abs=1e-3)  # Student's t for five groups
    assert PairedScores(20, 5, 1, 1, 0, 0).shown_margin > 0.05, "as release 0.1.0 stored it"


def test_excerpts_of_one_song_are_worth_less_than_one_listeners_verdicts():
    test = examples([0] * 50 + [1] * 50, np.arange(100) // 10)
    verdicts, excerpts = (paired_scores(test, test.labels, test.labels, each).worth for each in (0.1, 0.5))
    assert excerpts < verdicts / 2


def test_slips_towards_dances_that_were_never_played_are_not_learnt(starter):
    rng, truth = np.random.default_rng(0), np.arange(600) % 3
    slipped = np.where(rng.random(600) < 0.2, rng.integers(10, size=600), truth)
    adapted = challenger(
        music.MusicLearner(), starter, examples(slipped, features=strange_hall(starter, truth))
    )
    fresh = strange_hall(starter, truth, seed=1)
    old, new = (np.mean(each.probabilities(fresh).argmax(axis=1) >= 3) for each in (starter, adapted))
    assert new < old


def test_features_move_to_another_models_scale(starter):
    other = replace(starter, centre=starter.centre + 1, scale=2 * starter.scale)
    raw = np.random.default_rng(0).normal(size=(3, len(starter.centre)))
    moved = music.translate((raw - starter.centre) / starter.scale, starter, other)
    assert moved == pytest.approx((raw - other.centre) / other.scale, abs=1e-4)
    assert not music.can_translate(starter, replace(other, labels=list("abcdefghij")))


def test_evidence_for_an_added_dance_is_estimated_and_the_rest_keeps_its_odds(starter):
    labels = np.arange(1000) % len(starter.labels)
    count, samba = len(starter.labels), starter.labels.index("samba")
    true = starter.sketch.draw(labels, np.random.default_rng(1))
    kept = np.arange(len(starter.centre)) != samba
    fewer = replace(
        starter,
        labels=np.delete(starter.labels, samba).tolist(),
        centre=starter.centre[kept],
        scale=starter.scale[kept],
    )
    moved = music.translate(true[:, kept], fewer, starter)
    assert moved[:, count:] == pytest.approx(true[:, count:], abs=1e-3)
    audible = (moved[:, :2] > -9).all(axis=1)
    assert np.diff(moved[audible, :2]) == pytest.approx(np.diff(true[audible, :2]), abs=1e-3)
    guesses = [starter.probabilities(each).argmax(axis=1) for each in (true, moved)]
    assert np.mean(guesses[0] == guesses[1]) > 0.9
    assert np.mean(guesses[1][guesses[0] == samba] == samba) > 0.7


def test_a_score_for_new_songs_counts_a_loss_but_no_gain():
    gained, lost = (PairedScores(900, 30, 0.7, new, 0.1, 0.1, worth=30).cautious for new in (0.9, 0.5))
    assert (gained, lost[0]) == (pytest.approx((0.7, 0.506, 0.853), abs=1e-3), 0.5)


def test_a_style_model_that_is_sure_and_wrong_is_corrected():
    def summary(motion):
        return style.summary(
            {d: DefaultRecipe(d).features(motion, for_training=False)["windows"] for d in (2, 3)}
        )

    def dances(dancers):
        return [synthetic_dance(STYLES[dancer % 2], dancer, dancer, seconds=3) for dancer in dancers]

    learner, labels = style.StyleLearner(), np.arange(60) % 2
    street = replace(StyleModel.from_bytes(STARTERS["motion"].read_bytes()), styles=["a", "b"])
    elsewhere = [synthetic_dance(STYLES[2 + n % 2], n, n, seconds=3) for n in range(6)]
    root = learner.refit(street, examples(labels[:6], features=np.array([*map(summary, elsewhere)])))
    features, fresh = (np.array([*map(summary, dances(some))]) for some in (range(60), range(60, 80)))
    if np.mean(learner.probabilities(root, fresh).argmax(axis=1) == labels[:20]) > 0.5:
        labels = 1 - labels
    adapted = challenger(learner, root, examples(labels, features=features))
    assert learner.probabilities(adapted, fresh).argmax(axis=1).tolist() == labels[:20].tolist()
