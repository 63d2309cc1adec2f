"""Which features to learn from, where clips differ in the joints that they show."""

from collections.abc import Sequence

import numpy as np

from workers.errors import InputError
from workers.evaluation.recipe import Features
from workers.style.body import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS
from workers.style.descriptors import FIRST_VERSION, columns_given, essential_columns
from workers.types import BoolArray, IntArray

PARTIAL_BODIES = ((SHOULDERS, ELBOWS, WRISTS, HIPS), (HIPS, KNEES, ANKLES), (SHOULDERS, ELBOWS, WRISTS))
"""What is left of a dancer in a long skirt, in a recording of the feet, and in one cut off above the hips."""


def column_choices(clips: Sequence[Features], labels: IntArray, dimensions: int) -> list[IntArray]:
    """The features of each classifier that these clips can teach, from the fullest to the barest.

    The limbs are those that most clips of every class show, so that one cropped clip does not blind the rest.
    The first choice adds the nose, travel, feet and hands, each if all those clips have it.
    """
    known = _known(clips)
    by_class = [labels == label for label in np.unique(labels)]
    usual = np.flatnonzero(np.all([known[members].mean(axis=0) > 0.5 for members in by_class], axis=0))
    limbs = np.intersect1d(usual, essential_columns(dimensions))
    parts = [columns_given(dimensions, tuple(np.r_[pairs].tolist())) for pairs in PARTIAL_BODIES]
    parts = [part for part in parts if np.isin(part, limbs).all()]
    fullest = np.flatnonzero(known[known[:, limbs].all(axis=1)].all(axis=0))
    if dimensions == 3 and len(limbs) == len(essential_columns(3)):
        # These repeat, for a part alone, what the whole body's features say. They would only cost time.
        spare = np.setdiff1d(limbs, essential_columns(3, FIRST_VERSION))
        fullest, limbs = np.setdiff1d(fullest, spare), np.setdiff1d(limbs, spare)
    choices = {
        columns.tobytes(): columns
        for columns in (fullest, limbs, *parts)
        if len(limbs) and all(known[members][:, columns].all(axis=1).any() for members in by_class)
    }
    if not choices:
        raise InputError("The styles' clips show different parts of the body; keep those that show the same.")
    return list(choices.values())


def having(clips: Sequence[Features], columns: IntArray) -> BoolArray:
    """Which of the clips have all these features."""
    return np.all(_known(clips)[:, columns], axis=1)


def _known(clips: Sequence[Features]) -> BoolArray:
    return np.array([np.isfinite(clip["windows"][0]) for clip in clips])
