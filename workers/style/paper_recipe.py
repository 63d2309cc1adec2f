"""The recipe of Hamscher et al., with every variant that its experiments compare."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workers.errors import InputError
from workers.motion.motion import CENTIMETRES, Motion, Skeleton
from workers.style.classifiers import CLASSIFIERS
from workers.style.paper_features import hip_centre, raw_keypoints, segment_features
from workers.style.recipe import Features, FoldResult, shares
from workers.types import FloatArray, IntArray, Progress, ignore_progress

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

    @property
    def feature_key(self) -> str:
        inputs = f"{self.inputs}-fft" if self.fft and self.inputs == "features" else self.inputs
        return f"paper{FEATURE_VERSION}-{inputs}-{self.dimensions}d-{self.joints}-{self.segments}"

    def features(self, motion: Motion) -> Features:
        positions = motion.positions[..., : self.dimensions].astype(float) * CENTIMETRES.get(motion.units, 1)
        motion = replace(motion, positions=positions)
        if self.joints == "seven":
            motion = seven_joints(motion)
        if self.inputs == "keypoints":
            names, values = raw_keypoints(motion, segments=self.segments)
        else:
            names, values = segment_features(motion, segments=self.segments, fft=self.fft)
        if np.isnan(values).all():
            raise InputError("The clip never shows the hips and limbs; track it again or leave it out.")
        return {"names": np.char.encode(names, "utf-8"), "values": values.astype(np.float32)}

    def fit_predict(
        self,
        train: Sequence[Features],
        labels: IntArray,
        test: Sequence[Features],
        *,
        classes: int,
        seed: int = 0,
        progress: Progress = ignore_progress,
    ) -> FoldResult:
        names, values = _common_features([*train, *test])
        if self.combine == "integrate":
            names, values = names * self.segments, values.reshape(len(values), 1, -1)
        observed = ~np.isnan(values).all(axis=2)
        clips, samples = np.nonzero(observed)[0], values[observed]
        training = clips < len(train)
        samples = _standardise(samples, samples[training])
        present, encoded = np.unique(labels[clips[training]], return_inverse=True)
        fitted = CLASSIFIERS[self.classifier].fit(samples[training], encoded, seed, progress)

        by_sample = fitted.probabilities(samples[~training])
        if self.combine == "vote":
            by_sample = ballots(by_sample, voters=self.segments)
        totals = np.zeros((len(test), classes))
        np.add.at(totals, (clips[~training, None] - len(train), present), by_sample)
        return FoldResult(totals / totals.sum(axis=1, keepdims=True), shares(names, fitted.importance))


def seven_joints(motion: Motion) -> Motion:
    positions = np.stack([hip_centre(motion), *(motion[joint] for joint in BESIDE_THE_HIP)], axis=1)
    return Motion(positions, Skeleton(("pelvis", *BESIDE_THE_HIP)), motion.fps)


def ballots(probabilities: FloatArray, *, voters: int) -> FloatArray:
    """One vote from each segment, plus so little of its probabilities that they only ever break a tie."""
    return np.eye(probabilities.shape[1])[probabilities.argmax(axis=1)] + probabilities / (1000 * voters)


def _common_features(clips: Sequence[Features]) -> tuple[list[str], FloatArray]:
    """The features that all the clips' skeletons give, as names and shape (clips, segments, features)."""
    layouts = {clip["names"].tobytes(): clip["names"].tolist() for clip in clips}
    counts = Counter(name for names in layouts.values() for name in dict.fromkeys(names))
    common = [name for name, count in counts.items() if count == len(layouts)]
    if not common:
        raise InputError("The clips have no joint in common; name their joints alike.")
    columns = {layout: [names.index(name) for name in common] for layout, names in layouts.items()}
    values = np.stack([clip["values"][:, columns[clip["names"].tobytes()]] for clip in clips])
    return [name.decode() for name in common], values


def _standardise(samples: FloatArray, training: FloatArray) -> FloatArray:
    """Scaled by the training samples alone, with what is missing set to their mean."""
    with np.errstate(invalid="ignore"):
        known = np.ma.masked_invalid(training)
        mean, deviation = known.mean(axis=0).filled(np.nan), known.std(axis=0).filled(0)
    return np.nan_to_num((samples - mean) / np.where(deviation > 0, deviation, np.inf)).astype(np.float32)
