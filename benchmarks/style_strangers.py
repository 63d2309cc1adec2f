"""What a stored style model does with dancers, styles and movement that it has not seen.

    python -m benchmarks.style_strangers [everyday] [elsewhere] [unknown] [known]

Every model is trained and calibrated without the dancers and choreographies that test it.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

from benchmarks.everyday import Lesson, everyday_clips, learn_spaces, lessons
from benchmarks.side_by_side import SAMPLES
from benchmarks.style import aist_clips
from workers.evaluation.folds import make_folds
from workers.evaluation.recipe import Features
from workers.evaluation.sample import Sample
from workers.evaluation.thresholds import Guesses, reliability
from workers.judgement import LEAST_CONFIDENCE, Judgement
from workers.model_files import ModelFile
from workers.motion.motion import Motion, Skeleton
from workers.motion.reading import read_motions
from workers.motion.skeletons import LIMB_JOINTS
from workers.spans.excerpts import excerpt
from workers.style import training
from workers.style.body import NOSE, RATE, standard_body
from workers.style.camera import project, rebuilt, tracking_noise
from workers.style.default_recipe import DefaultRecipe, pooled, sharpened
from workers.style.judging import judge
from workers.style.model import Head, StyleModel
from workers.style.training import TrainingSet, train_model
from workers.style.visibility import only_part
from workers.types import FloatArray, IntArray

HOLD_OUT = ("dancer", "choreography")
KINDS_LEFT_OUT = (
    ("walk", "walk-turn", "bow", "call", "guide"),
    ("walk-", "raise", "punch"),
    ("run", "wave", "bye"),
)
OTHER_EVERYDAY = ("motion_formats/walk.bvh", "video/squat.mp4")
OTHER_DANCES = {
    "Bharatanatyam": "long_captures/bharatanatyam_dancer_a.bvh",
    "CMU Indian": "long_captures/cmu_indian.bvh",
    "Tracked solo": "long_captures/solo_mediapipe.csv",
    "A dance on the everyday clips' skeleton": "motion_formats/bandai_namco.bvh",
}
Tally = defaultdict[str, list[bool]]
aist = cache(aist_clips)


@cache
def features(dimensions: int) -> list[Features]:
    recipes = training.recipes_for(DefaultRecipe(), len(aist()[0]))
    return list(map(recipes[3 - dimensions].features, aist()[0]))


@cache
def taught() -> list[Lesson]:
    motions, labels, fields = aist()
    return list(lessons(motions, labels, fields["dancer"]))


def sample() -> Sample:
    return Sample(*aist()[1:])


def training_set(clips: IntArray, dimensions: Sequence[int] = (3, 2)) -> TrainingSet:
    own = sample().only(np.isin(range(len(sample())), clips))
    chosen = {each: [features(each)[clip] for clip in np.sort(clips)] for each in dimensions}
    hold_out = HOLD_OUT if len(clips) > 100 else HOLD_OUT[:1]
    return TrainingSet(own, chosen, make_folds(own, hold_out, count=2), own.recordings)


@contextmanager
def check_that_never_saw(kinds_and_dancers: set[str]) -> Iterator[None]:
    with patch("workers.style.everyday._shipped", return_value=learn_spaces(taught(), kinds_and_dancers)):
        yield


def filmed(motion: Motion, noise_cm: float, random: np.random.Generator) -> Motion:
    """At 30 frames a second, by a camera 5 m away that stands anywhere around the room."""
    points = motion.positions[:: round(motion.fps / 30)].T
    hips = [motion.skeleton.joints.index(f"{side}_hip") for side in ("left", "right")]
    points = points - points[:, hips].mean(axis=(1, 2), keepdims=True)
    azimuth, elevation = random.uniform(0, 2 * np.pi), np.radians(random.uniform(0, 10))
    picture = project(points, azimuth=azimuth, elevation=elevation, distance=500)
    return Motion((picture + tracking_noise(picture.shape, noise_cm, random)).T, motion.skeleton, fps=30)


def retargeted(motion: Motion, random: np.random.Generator) -> Motion:
    """Its limbs alone, on a body of random proportions and a torso of 50 cm."""
    points = rebuilt(standard_body(motion).points, random)[:, :NOSE]
    return Motion(50 * points.T, Skeleton(LIMB_JOINTS), RATE, hip_centred=True)


def recordings(motion: Motion, random: np.random.Generator) -> dict[str, Motion]:
    other = retargeted(motion, random)
    parts = {part: only_part(motion, part) for part in ("legs", "arms")}
    return {"3D": motion, "another body": other, "2D": filmed(other, 1, random), **parts}


def report(tally: Tally) -> None:
    for name, answers in sorted(tally.items()):
        print(f"{name}: {np.mean(answers):.1%} of {len(answers)}", flush=True)


def everyday() -> None:
    """Each round keeps some kinds of everyday movement, and the test's dancers, from the check too."""
    (motions, _, fields), truth, clips = aist(), sample().truth, everyday_clips()
    random, answered = np.random.default_rng(0), Tally(list)
    for kinds, fold in zip(KINDS_LEFT_OUT, make_folds(sample(), HOLD_OUT)[::4], strict=True):
        with check_that_never_saw({*kinds, *np.take(fields["dancer"], fold.test).tolist()}):
            unseen = [recordings(motion, random) for kind, motion in clips if kind in kinds]
            starter = ModelFile.starter("motion").model
            models: list[tuple[str, StyleModel, Sequence[int]]] = [("The starter", starter, [])]  # type: ignore[list-item]
            for styles in random.permutation(10)[:8].reshape(2, 4):
                own, test = (side[np.isin(truth[side], styles)] for side in (fold.train, fold.test))
                few = np.concatenate([random.permutation(own[truth[own] == each])[:10] for each in styles])
                for name, chosen in (("Four styles", own), ("Four styles of ten clips", few)):
                    models.append((name, train_model(training_set(chosen)), test[::3]))
            for name, model, test in models:
                dances = [recordings(motions[clip], random) for clip in test]
                for what, all_versions in (("everyday", unseen), ("own styles", dances)):
                    for versions in all_versions:
                        for way, motion in versions.items():
                            answered[f"{name} answers {what}, {way}"].append(judge(model, motion).answered)
                for path in OTHER_EVERYDAY:
                    answered[f"{name} answers {path}"].append(judge(model, read(path)).answered)
    report(answered)


@cache
def read(path: str) -> Motion:
    return read_motions(SAMPLES / path)[0].motion


def elsewhere() -> None:
    """Models of other dances, in excerpts of 4 s, and of everyday movement itself."""

    def excerpts(path: str) -> list[Motion]:
        motion = read(path)
        frames = round(4 * motion.fps)
        return [excerpt(motion, start, start + frames) for start in range(0, motion.frames - frames, frames)]

    def model_of(examples: Sequence[tuple[str, Motion]], dimensions: Sequence[int]) -> StyleModel:
        own = Sample([label for label, _ in examples])
        described = {d: [DefaultRecipe(d).features(motion) for _, motion in examples] for d in dimensions}
        return train_model(TrainingSet(own, described, make_folds(own), own.recordings))

    def tally(title: str, model: StyleModel, examples: Sequence[tuple[str, Motion]]) -> None:
        unchecked = [replace(head, limits=replace(head.limits, drift=np.inf)) for head in model.heads]
        for label, motion in examples:
            for how, each in (("", model), (", without the check", replace(model, heads=unchecked))):
                answered[f"{title} answers {label}{how}"].append(judge(each, motion).answered)

    answered, moves = Tally(list), everyday_clips()
    for dimensions in ((3, 2), (2,)):
        paths = {
            name: path for name, path in OTHER_DANCES.items() if 3 not in dimensions or "solo" not in name
        }
        dances = [(name, motion) for name, path in paths.items() for motion in excerpts(path)]
        second = [
            ("a second Bharatanatyam dancer", m)
            for m in excerpts(paths["Bharatanatyam"].replace("_a.", "_b."))
        ]
        for half in (0, 1):
            with check_that_never_saw({*KINDS_LEFT_OUT[half + 1]}):
                title, model = f"Other dances in {dimensions[0]}D", model_of(dances[half::2], dimensions)
                unseen = [("everyday", motion) for kind, motion in moves if kind in KINDS_LEFT_OUT[half + 1]]
                tally(title, model, [*dances[1 - half :: 2], *second, *unseen])
            own = [
                (kind, motion) for kind, motion in moves if kind in ("walk", "run", "wave", "raise", "bye")
            ]
            rest = [("its own", motion) for _, motion in own[1 - half :: 2]]
            tally(f"Walks and gestures in {dimensions[0]}D", model_of(own[half::2], dimensions), rest)
    report(answered)


def unknown() -> None:
    """Each style is left out of three folds. One model meets both that style and its own held-out clips."""

    def excess(head: Head, windows: FloatArray) -> list[float]:
        """How far past the limit of strangeness it is, and whether anything else refuses it."""
        chances = sharpened(pooled(head.discriminant.probabilities(windows)), head.limits.power)
        best = int(chances.argmax())
        drifts = head.everyday and head.everyday.drift(windows, head.discriminant, best) > head.limits.drift
        strangeness = head.discriminant.strangeness(windows, best) - head.limits.strangeness
        plain = replace(head.discriminant, axes=np.zeros((0, 0))).strangeness(windows, best)
        return [strangeness, bool(drifts or chances[best] < LEAST_CONFIDENCE), plain]

    truth, folds, random = sample().truth, make_folds(sample(), HOLD_OUT), np.random.default_rng(0)
    flat = [DefaultRecipe(2).features(filmed(motion, 0, random)) for motion in aist()[0]]
    for dimensions, styles, rounds in ((3, 9, 30), (3, 4, 18), (2, 9, 10)):
        seen, own, others = features(3) if dimensions == 3 else flat, [], []
        for number in range(rounds):
            fold = folds[(number + number // 10 * 3) % 9]
            learnt = np.delete(range(10), number % 10) if styles == 9 else random.permutation(10)[:styles]
            clips = training_set(fold.train[np.isin(truth[fold.train], learnt)], [dimensions])
            fullest = training.survey(clips, dimensions)[:1]
            tests = [training.try_heads(clips, dimensions, fullest, each) for each in clips.calibration_folds]
            (head,) = training.calibrated(clips, training.fit_heads(clips, dimensions, fullest), tests)
            own += [excess(head, seen[clip]["windows"]) for clip in fold.test if truth[clip] in learnt]
            strangers = random.permutation(np.flatnonzero(~np.isin(truth, learnt)))[:100]
            others += [excess(head, seen[clip]["windows"]) for clip in strangers]

        def refused(rows: list[list[float]], past: float, column: int = 0) -> float:
            return float(np.mean([row[column] > past or row[1] for row in rows]))

        shares = 1 - refused(own, 0), refused(others, 0)
        print("{} styles in {}D: answers {:.1%}, refuses {:.1%}".format(styles, dimensions, *shares))
        for name, column in (("strangeness", 0), ("distance alone", 2)):
            past = float(np.quantile([1e9 if row[1] else row[column] for row in own], 0.85, method="higher"))
            shares = 1 - refused(own, past, column), refused(others, past, column)
            print("  by {}, moved to answer {:.1%}: refuses {:.1%}".format(name, *shares), flush=True)


def summary(judged: list[tuple[str, Judgement]]) -> str:
    right = np.array([label == judgement.label for label, judgement in judged])
    answered = np.array([judgement.answered for _, judgement in judged])
    confidence = np.array([judgement.confidence for _, judgement in judged])
    error = reliability(Guesses(np.zeros(len(right), int), confidence, right, 1)).calibration_error
    return (
        f"right {right.mean():.1%}; answered {answered.mean():.1%}, and of those right "
        f"{right[answered].mean():.1%}; calibration error {error:.3f}"
    )


def known() -> None:
    (motions, labels, fields), random, judged = aist(), np.random.default_rng(0), defaultdict(list)
    for fold in make_folds(sample(), HOLD_OUT)[::4]:
        with check_that_never_saw(set(np.take(fields["dancer"], fold.test).tolist())):
            model = train_model(training_set(fold.train))
            for clip in fold.test:
                for way, motion in recordings(motions[clip], random).items():
                    judged[way].append((labels[clip], judge(model, motion)))
    for way, judgements in judged.items():
        print(f"{way}, {len(judgements)} clips: {summary(judgements)}", flush=True)


PARTS: dict[str, Callable[[], None]] = {part.__name__: part for part in (everyday, elsewhere, unknown, known)}


def main() -> None:
    for name in [each for each in sys.argv[1:] if each in PARTS] or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
