"""The recipe of Hamscher et al., with every variant that its experiments compare."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from workers.errors import InputError
from workers.evaluation.recipe import Estimate, Example, Features, Fit, labels_of, shares
from workers.motion.motion import CENTIMETRES, Motion, Skeleton
from workers.style.body import CUTOFF_HZ, resample
from workers.style.classifiers import CLASSIFIERS
from workers.style.paper_features import SHORTEST_SEGMENT, hip_centre, raw_keypoints, segment_features
from workers.style.visibility import is_too_short, only_part
from workers.types import FloatArray, Progress, ignore_progress

FEATURE_VERSION = 2
BESIDE_THE_HIP = ("left_shoulder", "right_shoulder", "left_wrist", "right_wrist", "left_ankle", "right_ankle")


@dataclass(frozen=True)
class PaperRecipe:
    classifier: str = "gb"
    segments: int = 10
    fft: bool = True
    dimensions: int = 3
    """With 2, a 3D clip is seen from the front: its depth is dropped."""
    joints: str = "all"
    """Or "seven": the hip, shoulders, hands and feet, as for the Motorica set."""
    inputs: str = "features"
    """Or "keypoints": the baseline that computes nothing."""
    combine: str = "vote"
    """Or "integrate": all segments side by side as one sample."""
    seed: int = 0
    body: str = "all"
    """Or the one of `PARTS` that it is limited to."""

    @property
    def feature_key(self) -> str:
        inputs = f"{self.inputs}-fft" if self.fft and self.inputs == "features" else self.inputs
        return f"paper{FEATURE_VERSION}-{inputs}-{self.dimensions}d-{self.joints}-{self.segments}-{self.body}"

    def features(self, motion: Motion) -> Features:
        positions = motion.positions[..., : self.dimensions].astype(float) * CENTIMETRES.get(motion.units, 1)
        motion = _with_enough_frames(
            only_part(replace(motion, positions=positions), self.body), self.segments
        )
        if self.joints == "seven":
            motion = seven_joints(motion)
        if self.inputs == "keypoints":
            names, values = raw_keypoints(motion, segments=self.segments)
        else:
            names, values = segment_features(motion, segments=self.segments, fft=self.fft)
        if np.isnan(values).all():
            raise InputError("The clip never shows the hips and limbs; track it again or leave it out.")
        return {"names": np.char.encode(names, "utf-8"), "values": values.astype(np.float32)}

    def fit(
        self, train: Sequence[Example], *, test: Sequence[Features] = (), progress: Progress = ignore_progress
    ) -> Fit:
        clips, labels = [example.features for example in train], labels_of(train)
        common = _common_features([*clips, *test])

        @cache
        def columns_in(layout: tuple[bytes, ...]) -> list[int]:
            if lacking := set(common) - set(layout):
                raise InputError(f"The clip cannot give “{min(lacking).decode()}”; name its joints alike.")
            return [layout.index(name) for name in common]

        def samples_of(clip: Features) -> FloatArray:
            values = clip["values"][:, columns_in(tuple(clip["names"].tolist()))]
            values = values.reshape(1, -1) if self.combine == "integrate" else values
            return values[~np.isnan(values).all(axis=1)]

        blocks = list(map(samples_of, clips))
        samples = np.vstack(blocks)
        standardise = _standardiser(samples)
        present, encoded = np.unique(labels.repeat(list(map(len, blocks))), return_inverse=True)
        fitted = CLASSIFIERS[self.classifier].fit(standardise(samples), encoded, self.seed, progress)

        def estimate(clips: Sequence[Features]) -> list[Estimate]:
            blocks = list(map(samples_of, clips))
            by_sample = fitted.probabilities(standardise(np.vstack(blocks)))
            if self.combine == "vote":
                by_sample = ballots(by_sample, voters=self.segments)
            totals = np.zeros((len(clips), labels.max() + 1))
            owners = np.arange(len(clips)).repeat(list(map(len, blocks)))
            np.add.at(totals, (owners[:, None], present), by_sample)
            return list(map(Estimate, totals / totals.sum(axis=1, keepdims=True)))

        names = [name.decode() for name in common] * (self.segments if self.combine == "integrate" else 1)
        return Fit(estimate, shares(names, fitted.importance))


def seven_joints(motion: Motion) -> Motion:
    """Or as many of them as the clip has."""
    joints = [joint for joint in BESIDE_THE_HIP if joint in motion]
    positions = np.stack([hip_centre(motion), *(motion[joint] for joint in joints)], axis=1)
    return Motion(positions, Skeleton(("pelvis", *joints)), motion.fps)


def _with_enough_frames(motion: Motion, segments: int) -> Motion:
    """A short step with too few frames for its segments gets more, along a curve through its own."""
    factor = -(-segments * SHORTEST_SEGMENT // motion.frames)
    if factor == 1 or motion.frames < 2 or is_too_short(motion):
        return motion
    times = np.arange(motion.frames * factor) / factor
    # At this stated rate, `resample` filters nothing away.
    positions = resample(motion.positions.T, times, 2 * CUTOFF_HZ, motion.cuts).T.astype(float)
    cuts = tuple(factor * cut for cut in motion.cuts)
    return Motion(positions, motion.skeleton, factor * motion.fps, cuts=cuts)


def ballots(probabilities: FloatArray, *, voters: int) -> FloatArray:
    """One vote from each segment, plus so little of its probabilities that they only ever break a tie."""
    return np.eye(probabilities.shape[1])[probabilities.argmax(axis=1)] + probabilities / (1000 * voters)


def _common_features(clips: Sequence[Features]) -> list[bytes]:
    """The names of the features that all the clips' skeletons give."""
    layouts = {clip["names"].tobytes(): clip["names"].tolist() for clip in clips}
    counts = Counter(name for names in layouts.values() for name in dict.fromkeys(names))
    common = [name for name, count in counts.items() if count == len(layouts)]
    if not common:
        raise InputError("The clips have no joint in common; name their joints alike.")
    return common


def _standardiser(training: FloatArray) -> Callable[[FloatArray], FloatArray]:
    """Scales by the training samples alone, and sets what is missing to their mean."""
    with np.errstate(invalid="ignore"):
        known = np.ma.masked_invalid(training)
        mean, deviation = known.mean(axis=0).filled(np.nan), known.std(axis=0).filled(0)
    scale = np.where(deviation > 0, deviation, np.inf)
    return lambda samples: np.nan_to_num((samples - mean) / scale).astype(np.float32)
