"""The default recipe on dancers it has not seen, where data is poor: flat, partial, brief or scarce.

`python -m benchmarks.style_limits` measures all of it on AIST++, and `prior` writes workers/style/prior.json.
The part `few` needs the extra `benchmarks`.
"""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import orjson
from threadpoolctl import threadpool_limits

from benchmarks.style import aist_clips
from workers.evaluation.folds import Fold, make_folds
from workers.evaluation.recipe import Example, Features, Recipe
from workers.evaluation.sample import Sample
from workers.motion.motion import Motion
from workers.style import prior
from workers.style.body import NOSE, standard_body
from workers.style.camera import heading, project, smoothed_tracking_noise, tracking_noise
from workers.style.default_recipe import DefaultRecipe, pooled, training_windows
from workers.style.descriptors import WINDOW
from workers.style.discriminant import fit_discriminant
from workers.style.layouts import column_choices
from workers.style.paper_recipe import PaperRecipe
from workers.types import FloatArray, IntArray

SEEDS = range(5)
CLIPS_A_STYLE = (2, 3, 5, 10)
TORSO_CM = 50


@cache
def aist() -> tuple[list[Motion], Sample]:
    motions, labels, fields = aist_clips()
    return motions, Sample(labels, fields)


@cache
def folds(seed: int) -> list[Fold]:
    return make_folds(aist()[1], ("dancer", "choreography"), seed=seed)


@cache
def described(recipe: Recipe) -> list[Features]:
    return [recipe.features(motion) for motion in aist()[0]]


def report(
    recipe: Recipe,
    train: Sequence[Features],
    tests: dict[str, Sequence[Features]],
    seeds: Sequence[int] = SEEDS,
) -> None:
    """Each of `tests` is every clip in some other guise."""
    truth = aist()[1].truth
    right = {name: np.zeros((len(seeds), len(truth))) for name in tests}
    for row, seed in enumerate(seeds):
        for fold in folds(seed):
            fit = recipe.fit([Example(train[clip], truth[clip]) for clip in fold.train])
            for name, clips in tests.items():
                named = [each.probabilities.argmax() for each in fit.estimate([clips[n] for n in fold.test])]
                right[name][row, fold.test] = np.equal(named, truth[fold.test])
    for name, table in right.items():
        by_seed = 100 * table.mean(axis=1)
        print(
            f"{name}: {by_seed.mean():.1f} (by seed: {', '.join(f'{each:.1f}' for each in by_seed)})",
            flush=True,
        )


def whole() -> None:
    recipe = DefaultRecipe()
    brief = [recipe.features(replace(motion, positions=motion.positions[180:228])) for motion in aist()[0]]
    report(recipe, described(recipe), {"3D": described(recipe), "3D, judged on 0.8 s": brief})
    report(recipe, brief, {"3D, learnt from and judged on 0.8 s of each clip": brief}, SEEDS[:1])


def parts() -> None:
    for body in ("legs", "arms", "trunk"):
        recipe = DefaultRecipe(body=body)
        report(recipe, described(recipe), {body: described(recipe)})


def keypoints() -> None:
    for body in ("legs", "arms"):
        recipe = PaperRecipe(inputs="keypoints", body=body)
        report(recipe, described(recipe), {f"{body}, the paper's baseline": described(recipe)}, SEEDS[:1])


def flat() -> None:
    """At 30 frames a second, by a camera 5 m away that stands anywhere around the room."""
    recipe, random = DefaultRecipe(2), np.random.default_rng(0)
    errors: dict[str, Callable[[FloatArray], FloatArray | float]] = {
        "2D": lambda picture: 0,
        "2D, 1 cm of jitter and of drift": lambda picture: tracking_noise(picture.shape, 1, random),
        # In the order of a body's points, the nose follows the limbs.
        "2D, errors like our tracker's": lambda picture: (
            TORSO_CM
            * np.roll(
                smoothed_tracking_noise(np.roll(picture, NOSE, axis=1) / TORSO_CM, 0.02, random),
                -NOSE,
                axis=1,
            )
        ),
    }
    tests = defaultdict(list)
    for motion in aist()[0]:
        points = motion.positions[::2].T
        points = points - points[:, 11:13].mean(axis=(1, 2), keepdims=True)
        azimuth, elevation = random.uniform(0, 2 * np.pi), np.radians(random.uniform(0, 10))
        picture = project(points, azimuth=azimuth, elevation=elevation, distance=500)
        for name, error in errors.items():
            tests[name].append(recipe.features(Motion((picture + error(picture)).T, motion.skeleton, fps=30)))
    report(recipe, described(recipe), dict(tests))


def halves() -> Iterator[tuple[int, IntArray, IntArray]]:
    """A seed, five styles to score, and the clips of the other five, from which alone a prior may learn."""
    truth = aist()[1].truth
    for seed in SEEDS:
        for styles in np.random.default_rng(seed).permutation(10).reshape(2, 5):
            yield seed, np.sort(styles), np.flatnonzero(~np.isin(truth, styles))


def mean_features(dimensions: int) -> FloatArray:
    return np.array(
        [training_windows(clip).mean(axis=0, dtype=float) for clip in described(DefaultRecipe(dimensions))]
    )


def rocket_windows() -> list[FloatArray]:
    """MiniROCKET's features of our windows, on our body of average build, turned to face the front."""
    from sktime.transformations.rocket import MiniRocketMultivariate

    clips = []
    for motion, features in zip(aist()[0], described(DefaultRecipe()), strict=True):
        x, y, z = points = standard_body(motion).points
        turned = (x + 1j * z) * np.exp(-1j * heading(points))
        channels = np.stack([turned.real, y, turned.imag])[:, : NOSE + 1].reshape(-1, x.shape[1])
        clips.append(
            np.array([channels[:, start : start + WINDOW] for start in features["starts"]], np.float32)
        )
    # Its biases come from all the clips, without their labels, which can only help it.
    rocket = MiniRocketMultivariate(random_state=0).fit(np.concatenate(clips))
    return [rocket.transform(windows).to_numpy(np.float32) for windows in clips]


def few() -> None:
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    truth, clips, means, rocket = (
        aist()[1].truth,
        described(DefaultRecipe()),
        mean_features(3),
        rocket_windows(),
    )
    columns = column_choices(clips, truth, 3)[0]

    def ours(train: IntArray, test: IntArray, doubts: FloatArray | None) -> IntArray:
        learnt = fit_discriminant([clips[n]["windows"] for n in train], truth[train], columns, doubts=doubts)
        return learnt.classes[[pooled(learnt.probabilities(clips[n]["windows"])).argmax() for n in test]]

    def theirs(train: IntArray, test: IntArray) -> IntArray:
        ridge = make_pipeline(StandardScaler(with_mean=False), RidgeClassifierCV(np.logspace(-3, 5, 9)))
        ridge.fit(np.vstack([rocket[n] for n in train]), truth[train].repeat([len(rocket[n]) for n in train]))
        # The scores are linear, so those of a clip's mean are the mean of its windows'.
        return ridge.predict([rocket[n].mean(axis=0) for n in test])

    right = defaultdict(list)
    for seed, styles, others in halves():
        random = np.random.default_rng(seed)
        doubts = prior.by_column(prior.learn_doubts(means[others], truth[others], 3), 3)
        for fold in folds(seed)[::4]:  # each dancer is tested once
            test = fold.test[np.isin(truth[fold.test], styles)]
            for count in CLIPS_A_STYLE:
                train = np.concatenate(
                    [random.permutation(fold.train[truth[fold.train] == n])[:count] for n in styles]
                )
                right[count, "default"] += list(ours(train, test, doubts) == truth[test])
                right[count, "without the prior"] += list(ours(train, test, None) == truth[test])
                right[count, "MiniROCKET"] += list(theirs(train, test) == truth[test])
    for (count, name), answers in right.items():
        print(f"{count} clips a style, {name}: {100 * np.mean(answers):.1f} of {len(answers):,} answers")


def write_prior() -> None:
    doubts = {f"{d}d": prior.learn_doubts(mean_features(d), aist()[1].truth, d) for d in (3, 2)}
    prior.PRIOR.write_bytes(orjson.dumps(doubts, option=orjson.OPT_APPEND_NEWLINE))


def main() -> None:
    measures = {each.__name__: each for each in (whole, parts, keypoints, flat, few)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(measures)} or prior")
    with threadpool_limits(1):
        for name in parser.parse_args().parts or measures:
            (measures | {"prior": write_prior})[name]()


if __name__ == "__main__":
    main()
