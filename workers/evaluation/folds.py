"""Cross-validation folds in which a test clip shares no held-out value with any training clip.

Whatever is held out, a test clip's copies are never trained on.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np

from workers.errors import InputError
from workers.evaluation.sample import Sample, linked
from workers.types import BoolArray, IntArray

MOST_CROSSED_FOLDS = 36


@dataclass(frozen=True, eq=False)
class Fold:
    """Clip positions, in rising order."""

    train: IntArray
    test: IntArray


def make_folds(sample: Sample, hold_out: Sequence[str] = (), *, count: int = 5, seed: int = 0) -> list[Fold]:
    """Stratified folds that test each clip once, with no value of a `hold_out` field on both sides.

    The first field is dealt into `count` parts, or one value of each class at a time where there are fewer.
    Fields that cut across it, as choreographies do across dancers, get no more parts than it, and every
    combination of parts is a fold.
    """
    classes = sample.truth
    if len(sample.classes) < 2:
        those = f"{sample.noun}s"
        raise InputError(f"The {those} have fewer than two labels; label {those} of at least two classes.")
    if count < 2:
        raise InputError("Cross-validation needs at least two folds; raise the number of folds.")
    by_field = groupings(sample, hold_out)
    for field, groups in by_field.items():
        available = groups_per_class(classes, groups)
        if available.min() < 2:
            remedy = "add another or hold out a different field" if hold_out else "add another"
            raise InputError(
                f"“{sample.classes[available.argmin()]}” has only one {field}"
                f"{', counting a recording once' if sample.copies else ''}, so it cannot be both learnt and "
                f"tested; {remedy}, or leave that class out."
            )

    axes = _crossing_axes(list(by_field.values()), classes, count)
    most = np.array([groups_per_class(classes, groups).max() for groups in axes])
    counts = most.clip(max=min(count, most[0]))
    while len(axes) > 1 and counts.max() > 2 and prod(counts) > MOST_CROSSED_FOLDS:
        counts = counts.clip(max=counts.max() - 1)
    random = np.random.default_rng(seed)
    parts = [_deal(groups, classes, each, random) for groups, each in zip(axes, counts, strict=True)]
    cells = np.ravel_multi_index(parts, tuple(counts))
    folds = []
    for cell in np.unique(cells):
        tested = np.flatnonzero(cells == cell)
        folds.append(Fold(np.flatnonzero(~_related(axes, tested)), tested))
    return _trainable(folds, sample, f"Holding out {' and '.join(by_field)}", "hold out fewer fields")


def folds_where_possible(
    sample: Sample, hold_out: Sequence[str] = (), *, count: int = 5, seed: int = 0
) -> list[Fold]:
    """As `make_folds`, but a class with only one dancer, say, is learnt and not tested."""
    held_out = groupings(sample, hold_out).values()
    testable = np.all([groups_per_class(sample.truth, groups) > 1 for groups in held_out], axis=0)
    tested = testable[sample.truth] | (testable.sum() < 2)  # with too few, `make_folds` names the cause
    return [
        Fold(np.union1d(fold.train, np.flatnonzero(~tested & ~_related(held_out, fold.test))), fold.test)
        for fold in among(sample, tested, partial(make_folds, hold_out=hold_out, count=count, seed=seed))
    ]


def folds_from_column(sample: Sample, column: str) -> list[Fold]:
    """The user's own folds: each value of `column` is tested in turn.

    Clips marked "train", or left empty, are only trained on, so a train/test column gives one fold.
    """
    values = sample.values(column)
    tested = sorted(set(values) - {"", "train", "training"}, key=lambda value: (len(value), value))
    if not tested:
        raise InputError(f"The field “{column}” marks no clip for testing; give clips a fold or “test”.")
    if len(tested) > MOST_CROSSED_FOLDS:
        raise InputError(
            f"The field “{column}” has {len(tested)} values, and at most {MOST_CROSSED_FOLDS} can be folds; "
            "hold the field out instead."
        )
    tests = [np.flatnonzero(values == value) for value in tested]
    folds = [Fold(np.flatnonzero(~_related([sample.recordings], test)), test) for test in tests]
    return _trainable(folds, sample, f"The field “{column}”", "spread each class over several folds")


def subset_folds(
    sample: Sample,
    hold_out: Sequence[str],
    train_on: BoolArray,
    test_on: BoolArray,
    *,
    count: int = 5,
    seed: int = 0,
) -> list[Fold]:
    """Folds that train on one subset of the clips and test on another, which may overlap it.

    Subsets that share neither a recording nor a held-out value need no cross-validation, and make one fold.
    """
    if _related(groupings(sample, hold_out).values(), np.flatnonzero(test_on))[train_on].any():
        deal = partial(folds_where_possible, hold_out=hold_out, count=count, seed=seed)
        folds = among(sample, train_on | test_on, deal)
    else:
        folds = [Fold(np.flatnonzero(train_on), np.flatnonzero(test_on))]
    return restrict(folds, sample, train_on, test_on)


def restrict(folds: Sequence[Fold], sample: Sample, train_on: BoolArray, test_on: BoolArray) -> list[Fold]:
    """The same folds with only `train_on` clips in training and only `test_on` clips tested."""
    narrowed = [Fold(fold.train[train_on[fold.train]], fold.test[test_on[fold.test]]) for fold in folds]
    tested = [fold for fold in narrowed if len(fold.test)]
    if not tested:
        raise InputError("The test subset has no clips; choose another subset.")
    return _trainable(tested, sample, "The training subset", "choose a larger subset")


def among(sample: Sample, chosen: BoolArray, deal: Callable[[Sample], list[Fold]]) -> list[Fold]:
    """Folds of only the chosen clips, by their positions among all."""
    clips = np.flatnonzero(chosen)
    return [Fold(clips[fold.train], clips[fold.test]) for fold in deal(sample.only(chosen))]


def groupings(sample: Sample, hold_out: Sequence[str]) -> dict[str, IntArray]:
    """For each field, a number for every clip. Clips with one number must stay on one side of a fold.

    Clips with an empty value may all be by the same dancer, so they stay together; in a later field, they go
    with their value of the first.
    """
    if not hold_out:
        return {"clip": sample.recordings}
    found = {hold_out[0]: sample.groups(sample.values(hold_out[0]))}
    for field in hold_out[1:]:
        values = sample.values(field)
        numbers = np.unique(values, return_inverse=True)[1]
        found[field] = sample.groups(np.where(values == "", -1 - found[hold_out[0]], numbers))
    return found


def groups_per_class(classes: IntArray, groups: IntArray) -> IntArray:
    return np.bincount(np.unique(classes * len(groups) + groups) // len(groups))


def untested_classes(folds: Sequence[Fold], labels: Sequence[str]) -> list[str]:
    return sorted(set(labels) - {labels[clip] for fold in folds for clip in fold.test.tolist()})


def unlearnt_classes(folds: Sequence[Fold], labels: Sequence[str]) -> list[str]:
    """The classes that some fold tests without having a training clip of them."""
    known = np.asarray(labels, dtype=str)
    return sorted({str(name) for fold in folds for name in np.setdiff1d(known[fold.test], known[fold.train])})


def shared_fields(folds: Sequence[Fold], sample: Sample) -> dict[str, float]:
    """The fields still shared, each with the share of test clips whose value also occurs in training."""
    shares = {}
    for field in sample.fields:
        values = sample.values(field)
        groups, known = np.unique(values, return_inverse=True)[1], values != ""
        seen = [np.isin(groups[fold.test], groups[fold.train]) & known[fold.test] for fold in folds]
        shares[field] = float(np.concatenate(seen).mean())
    return {field: share for field, share in shares.items() if share}


def _related(held_out: Iterable[IntArray], clips: IntArray) -> BoolArray:
    """Which clips share a group with any of these."""
    return np.any([np.isin(groups, groups[clips]) for groups in held_out], axis=0)


def _crossing_axes(held_out: list[IntArray], classes: IntArray, count: int) -> list[IntArray]:
    """Merge groupings that nest, such as takes within dancers: crossing them would waste fits and data."""
    axes: list[IntArray] = []
    for groups in held_out:
        for index, axis in enumerate(axes):
            both = linked(axis, groups)
            merged, *apart = (groups_per_class(classes, each) for each in (both, axis, groups))
            if (merged >= np.minimum(*apart).clip(max=count)).all():
                axes[index] = both
                break
        else:
            axes.append(groups)
    return axes


def _deal(groups: IntArray, classes: IntArray, count: int, random: np.random.Generator) -> IntArray:
    """Each clip's part. The largest groups go first, each to the part that has least of its classes."""
    contents = np.zeros((groups.max() + 1, classes.max() + 1))
    np.add.at(contents, (groups, classes), 1)
    shuffled = random.permutation(len(contents))
    order = shuffled[np.argsort(-contents[shuffled].sum(axis=1), kind="stable")]
    weights = contents / contents.sum(axis=0) ** 2
    dealt = np.zeros((count, contents.shape[1]))
    parts = np.empty(len(contents), dtype=int)
    for group in order:
        parts[group] = np.lexsort((dealt.sum(axis=1), dealt @ weights[group]))[0]
        dealt[parts[group]] += contents[group]
    return parts[groups]


def _trainable(folds: list[Fold], sample: Sample, cause: str, remedy: str) -> list[Fold]:
    if any(len(np.unique(sample.truth[fold.train])) < 2 for fold in folds):
        raise InputError(f"{cause} leaves a fold with fewer than two classes to learn from; {remedy}.")
    return folds
