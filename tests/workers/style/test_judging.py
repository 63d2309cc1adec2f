from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from tests.support.everyday import ACTIVITIES, everyday_motion
from workers.errors import InputError
from workers.evaluation.folds import make_folds
from workers.evaluation.sample import Sample
from workers.model_files import ModelFile
from workers.motion.reading import read_motions
from workers.motion.skeletons import COCO
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.style import laban, retraining, training
from workers.style.body import standard_body
from workers.style.default_recipe import DefaultRecipe, sharpened
from workers.style.descriptors import FIRST_VERSION, width
from workers.style.judging import judge
from workers.style.model import StyleModel
from workers.style.visibility import only_part

KNOWN = sorted(STYLES[:3])
DANCE = synthetic_dance("Sway", dancer=2, choreography=20)


def trained(motions, labels, dimensions=(3, 2), body="all"):
    features = {d: [DefaultRecipe(d, body).features(motion) for motion in motions] for d in dimensions}
    sample = Sample(labels)
    clips = training.TrainingSet(sample, features, make_folds(sample, count=2), sample.recordings, body)
    return StyleModel.from_bytes(training.train_model(clips).to_bytes())


def dances(count):
    clips = list(product(KNOWN, range(count)))
    return [synthetic_dance(style, n, n, seconds=4) for style, n in clips], [style for style, _ in clips]


@pytest.fixture(scope="module")
def model():
    return trained(*dances(8))


@pytest.mark.parametrize(
    ("motion", "dimensions"),
    [
        (DANCE, 3),
        (replace(DANCE, hip_centred=True), 3),
        (replace(DANCE, positions=DANCE.positions[..., :2]), 2),
        (replace(DANCE, positions=DANCE.positions[..., :2] * [-300, 300]), 2),
        (replace(DANCE, skeleton=replace(COCO, scheme="MediaPipe-33")), 2),
    ],
    ids=["capture", "hip-centred", "flat", "from behind", "guessed depth"],
)
def test_each_kind_of_recording_is_answered(model, motion, dimensions):
    judgement = judge(model, motion)
    assert (judgement.label, judgement.answered, judgement.details["dimensions"]) == (
        "Sway",
        True,
        dimensions,
    )
    assert sum(judgement.probabilities.values()) == pytest.approx(1, abs=2e-4)
    assert any("as is usual in Sway" in reason for reason in judgement.details["reasons"])
    assert {each["measure"]["category"] for each in judgement.details["laban"]} == {
        "Body",
        "Effort",
        "Shape",
        "Space",
    }


@pytest.mark.parametrize("part", ["legs", "arms"])
def test_a_part_of_the_body_is_judged_by_a_head_of_its_own(model, part):
    judgement = judge(model, only_part(DANCE, part))
    assert (judgement.label, judgement.answered) == ("Sway", True)


def test_a_clip_of_one_second_has_a_timeline_of_one_second(model):
    judgement = judge(model, replace(DANCE, positions=DANCE.positions[:30]))
    assert [(entry["start"], entry["end"]) for entry in judgement.details["timeline"]] == [(0, 1)]


def test_a_model_learns_from_clips_that_show_only_legs_and_judges_a_whole_body_by_them():
    motions, labels = dances(4)
    legs = trained([only_part(motion, "legs") for motion in motions], labels)
    assert [judge(legs, each).label for each in (only_part(DANCE, "legs"), DANCE)] == ["Sway", "Sway"]


def test_feedback_on_the_first_features_teaches_a_model_of_later_ones(model):
    first = replace(model, feature_version=FIRST_VERSION)
    stored = np.array([retraining.summary_of(first, synthetic_dance(name, 2, 20)).ravel() for name in KNOWN])
    assert stored.shape[1] == retraining.WINDOWS * (width(2, FIRST_VERSION) + width(3, FIRST_VERSION))
    flat = replace(model, heads=[head for head in model.heads if head.dimensions == 2])
    for target in (model, flat):
        chances = retraining.StyleLearner().probabilities(target, retraining.translate(stored, first, target))
        assert chances.argmax(axis=1).tolist() == [0, 1, 2]


def test_a_model_of_the_legs_ignores_the_arms_and_says_when_it_sees_no_legs():
    legs = trained(*dances(4), body="legs")
    assert judge(legs, DANCE).probabilities == judge(legs, only_part(DANCE, "legs")).probabilities
    assert "does not show the legs" in judge(legs, only_part(DANCE, "arms")).message


def test_a_clip_that_no_head_can_judge_is_told_what_it_shows(model):
    judgement = judge(model, only_part(DANCE, "trunk"))
    assert (judgement.label, "shows only the shoulders and hips" in judgement.message) == (None, True)


def test_standing_is_too_still_for_a_model_of_lively_dances(model):
    assert "moves less" in judge(model, everyday_motion("standing", np.random.default_rng(99))).message


@pytest.mark.parametrize("activity", ACTIVITIES)
def test_everyday_movement_is_refused(model, activity):
    motion = everyday_motion(activity, np.random.default_rng(99))
    assert "more like everyday movement" in judge(ModelFile.starter("motion").model, motion).message
    for shown in (motion, only_part(motion, "legs"), replace(motion, positions=motion.positions[..., :2])):
        assert not judge(model, shown).answered


def test_a_model_whose_own_classes_are_everyday_movement_names_them():
    random, labels = np.random.default_rng(98), list(ACTIVITIES[1:]) * 10
    gym = trained([everyday_motion(label, random) for label in labels], labels, dimensions=[2])
    judged = [(label, judge(gym, everyday_motion(label, random))) for label in labels]
    assert sum(each.answered and each.label == label for label, each in judged) >= 16


def test_real_walks_and_gestures_are_refused_by_a_small_model(model, samples):
    paths = [samples / "motion_formats/walk.bvh", *sorted(samples.glob("everyday/*.bvh"))[::5]]
    assert [path.name for path in paths if judge(model, read_motions(path)[0].motion).answered] == []


def test_a_clip_that_was_taken_for_another_style_does_not_loosen_the_check_for_everyday_movement(model):
    sample = Sample(KNOWN * 2)
    clips = training.TrainingSet(sample, {}, make_folds(sample, count=2), sample.recordings)
    tested = [
        training.Tested(label=label, probabilities=[0.8, 0.1, 0.1], strangeness=1, drift=drift)
        for label, drift in ((0, 0.2), (0, 1.5), (1, 3))
    ]
    (head,) = training.calibrated(clips, model.heads[:1], [[tested]])
    assert head.limits.drift == 1.5


def test_a_threshold_replaces_the_usual_least_confidence(model):
    assert judge(model, DANCE, {"threshold": 0, "by_class": {"Sway": 2}}).message.startswith(
        "Not sure enough"
    )
    assert judge(model, DANCE, {"threshold": 2, "by_class": {"Sway": 0}}).answered


def test_the_timeline_follows_a_change_of_style_and_leaves_gaps(model):
    bounce = synthetic_dance("Bounce", dancer=2, choreography=20).positions
    positions = np.concatenate([DANCE.positions, bounce, bounce * np.nan, bounce])
    timeline = judge(model, replace(DANCE, positions=positions)).details["timeline"]
    assert [entry["style"] for entry in timeline] == ["Sway", "Bounce", "Bounce"]
    edges = [entry[edge] for entry in timeline for edge in ("start", "end")]
    assert edges == pytest.approx([0, 8, 8, 16, 24, 32], abs=1)


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    honest = random.dirichlet(np.ones(4), size=3000)
    truth = (honest.cumsum(axis=1) < random.random((3000, 1))).sum(axis=1)
    assert training.calibrating_power(sharpened(honest, 4), truth) == pytest.approx(1 / 4, rel=0.1)


def test_a_few_right_answers_do_not_prove_certainty():
    probabilities = np.array([[0.9, 0.1]] * 8)
    power = training.calibrating_power(probabilities, np.zeros(8, int))
    assert sharpened(probabilities[0], power)[0] == pytest.approx(0.95, abs=0.01)


def test_a_model_outlives_added_features_but_one_of_later_features_is_refused(model, monkeypatch):
    stored = model.to_bytes()
    monkeypatch.setattr("workers.style.model.FEATURE_VERSION", 1000)
    assert judge(StyleModel.from_bytes(stored), DANCE) == judge(model, DANCE)
    monkeypatch.setattr("workers.style.model.FEATURE_VERSION", 0)
    with pytest.raises(InputError, match="update Dancesite"):
        StyleModel.from_bytes(stored)


def test_laban_measures_move_as_their_words_say():
    def profile(motion):
        points = standard_body(motion).points
        values = laban.profile(points, np.ones(points.shape[2], bool))
        return {measure.name: value for measure, value in zip(laban.MEASURES, values, strict=True)}

    sway, kick, twirl = (profile(synthetic_dance(style, 0, 0)) for style in ("Sway", "Kick", "Twirl"))
    assert sway["Hand level"] > kick["Hand level"]
    assert kick["Foot lift"] > 2 * sway["Foot lift"]
    assert twirl["Turning"] > 2 * sway["Turning"]
    hurried = profile(replace(synthetic_dance("Sway", 0, 0), fps=60))
    assert hurried["Arm work"] == pytest.approx(2 * sway["Arm work"], rel=0.1)
    assert hurried["Reach"] == pytest.approx(sway["Reach"], rel=0.01)
