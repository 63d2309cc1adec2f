"""Cross-validation folds in which a test clip shares no held-out value with any training clip."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from workers.errors import InputError
from workers.evaluation.fields import Fields
from workers.types import BoolArray, IntArray

MOST_CROSSED_FOLDS = 36


@dataclass(frozen=True, eq=False)
class Fold:
    """Clip indices, in rising order."""

    train: IntArray
    test: IntArray


def make_folds(
    labels: Sequence[str], fields: Fields, hold_out: Sequence[str] = (), *, count: int = 5, seed: int = 0
) -> list[Fold]:
    """Stratified folds that test each clip once, with no value of a `hold_out` field on both sides.

    Fields that cut across each other, as dancers do across choreographies, are each dealt into at most
    `count` parts, and every combination of parts is a fold. Clips with an empty value may all be by the
    same dancer, so they stay together; in a later field, they go with their value of the first.
    """
    names, classes = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
    if len(names) < 2:
        raise InputError("The clips have fewer than two labels; label clips of at least two classes.")
    if count < 2:
        raise InputError("Cross-validation needs at least two folds; raise the number of folds.")
    groupings = _groupings(fields, hold_out, len(labels))
    for field, groups in groupings.items():
        available = _groups_per_class(classes, groups)
        if available.min() < 2:
            remedy = "add another or hold out a different field" if hold_out else "add another"
            raise InputError(
                f"“{names[available.argmin()]}” has only one {field}, so it cannot be both learnt and "
                f"tested; {remedy}, or leave that class out."
            )
        count = min(count, int(available.min()))

    axes = _crossing_axes(list(groupings.values()), classes, count)
    while len(axes) > 1 and count > 2 and count ** len(axes) > MOST_CROSSED_FOLDS:
        count -= 1
    random = np.random.default_rng(seed)
    parts = [_deal(groups, classes, count, random) for groups in axes]
    cells = np.ravel_multi_index(parts, (count,) * len(axes))
    folds = []
    for cell in np.unique(cells):
        tested = np.flatnonzero(cells == cell)
        folds.append(Fold(np.flatnonzero(~_related(axes, tested)), tested))
    return _trainable(folds, labels, f"Holding out {' and '.join(groupings)}", "hold out fewer fields")


def folds_where_possible(
    labels: Sequence[str], fields: Fields, hold_out: Sequence[str] = (), *, count: int = 5, seed: int = 0
) -> list[Fold]:
    """As `make_folds`, but a class with only one dancer, say, is learnt and not tested."""
    classes = np.unique(np.asarray(labels, dtype=str), return_inverse=True)[1]
    groupings = _groupings(fields, hold_out, len(labels)).values()
    testable = np.all([_groups_per_class(classes, groups) > 1 for groups in groupings], axis=0)
    tested = testable[classes] | (testable.sum() < 2)  # with too few, `make_folds` names the cause
    folds = _among(tested, partial(make_folds, hold_out=hold_out, count=count, seed=seed), labels, fields)
    return [
        Fold(np.union1d(fold.train, np.flatnonzero(~tested & ~_related(groupings, fold.test))), fold.test)
        for fold in folds
    ]


def folds_from_column(labels: Sequence[str], fields: Fields, column: str) -> list[Fold]:
    """The user's own folds: each value of `column` is tested in turn.

    Clips marked "train", or left empty, are only trained on, so a train/test column gives one fold.
    """
    values = _values(fields, column)
    tested = sorted(set(values) - {"", "train", "training"}, key=lambda value: (len(value), value))
    if not tested:
        raise InputError(f"The field “{column}” marks no clip for testing; give clips a fold or “test”.")
    if len(tested) > MOST_CROSSED_FOLDS:
        raise InputError(
            f"The field “{column}” has {len(tested)} values, and at most {MOST_CROSSED_FOLDS} can be folds; "
            "hold the field out instead."
        )
    folds = [Fold(np.flatnonzero(values != value), np.flatnonzero(values == value)) for value in tested]
    return _trainable(folds, labels, f"The field “{column}”", "spread each class over several folds")


def subset_folds(
    labels: Sequence[str],
    fields: Fields,
    hold_out: Sequence[str],
    train_on: BoolArray,
    test_on: BoolArray,
    *,
    count: int = 5,
    seed: int = 0,
) -> list[Fold]:
    """Folds that train on one subset of the clips and test on another, which may overlap it.

    Subsets that share neither a clip nor a held-out value need no cross-validation, and make one fold.
    """
    if _related(_groupings(fields, hold_out, len(labels)).values(), np.flatnonzero(test_on))[train_on].any():
        deal = partial(folds_where_possible, hold_out=hold_out, count=count, seed=seed)
        folds = _among(train_on | test_on, deal, labels, fields)
    else:
        folds = [Fold(np.flatnonzero(train_on), np.flatnonzero(test_on))]
    return restrict(folds, labels, train_on, test_on)


def restrict(
    folds: Sequence[Fold], labels: Sequence[str], train_on: BoolArray, test_on: BoolArray
) -> list[Fold]:
    """The same folds with only `train_on` clips in training and only `test_on` clips tested."""
    narrowed = [Fold(fold.train[train_on[fold.train]], fold.test[test_on[fold.test]]) for fold in folds]
    tested = [fold for fold in narrowed if len(fold.test)]
    if not tested:
        raise InputError("The test subset has no clips; choose another subset.")
    return _trainable(tested, labels, "The training subset", "choose a larger subset")


def select(fields: Fields, field: str, values: Sequence[str]) -> BoolArray:
    """Which clips have one of these values, whatever its letter case."""
    chosen = np.isin(_values(fields, field), [_plain(value) for value in values])
    if not chosen.any():
        raise InputError(f"No clip has the {field} “{', '.join(values)}”; check the spelling.")
    return chosen


def untested_classes(folds: Sequence[Fold], labels: Sequence[str]) -> list[str]:
    return sorted(set(labels) - {labels[clip] for fold in folds for clip in fold.test.tolist()})


def unlearnt_classes(folds: Sequence[Fold], labels: Sequence[str]) -> list[str]:
    """The classes that some fold tests without having a training clip of them."""
    known = np.asarray(labels, dtype=str)
    return sorted({str(name) for fold in folds for name in np.setdiff1d(known[fold.test], known[fold.train])})


def shared_fields(folds: Sequence[Fold], fields: Fields) -> dict[str, float]:
    """The fields still shared, each with the share of test clips whose value also occurs in training."""
    shares = {}
    for field in fields:
        groups, known = _groups(fields, field), _values(fields, field) != ""
        seen = [np.isin(groups[fold.test], groups[fold.train]) & known[fold.test] for fold in folds]
        shares[field] = float(np.concatenate(seen).mean())
    return {field: share for field, share in shares.items() if share}


def _among(
    chosen: BoolArray, deal: Callable[[list[str], Fields], list[Fold]], labels: Sequence[str], fields: Fields
) -> list[Fold]:
    """Folds of only the chosen clips, by their indices among all."""
    clips = np.flatnonzero(chosen)
    their_fields = {field: list(compress(values, chosen)) for field, values in fields.items()}
    return [
        Fold(clips[fold.train], clips[fold.test])
        for fold in deal(list(compress(labels, chosen)), their_fields)
    ]


def _plain(value: str) -> str:
    return value.strip().casefold()


def _values(fields: Fields, field: str) -> np.ndarray:
    if field not in fields:
        remedy = f"choose from {', '.join(sorted(fields))}" if fields else "add it to the clips first"
        raise InputError(f"The clips have no field “{field}”; {remedy}.")
    return np.array([_plain(value) for value in fields[field]], dtype=str)


def _groups(fields: Fields, field: str) -> IntArray:
    return np.unique(_values(fields, field), return_inverse=True)[1]


def _groupings(fields: Fields, hold_out: Sequence[str], clips: int) -> dict[str, IntArray]:
    groupings = {field: _groups(fields, field) for field in hold_out}
    for field in hold_out[1:]:
        known = np.where(_values(fields, field) == "", -1 - groupings[hold_out[0]], groupings[field])
        groupings[field] = np.unique(known, return_inverse=True)[1]
    return groupings or {"clip": np.arange(clips)}


def _related(groupings: Iterable[IntArray], clips: IntArray) -> BoolArray:
    """Which clips share a group with any of these."""
    return np.any([np.isin(groups, groups[clips]) for groups in groupings], axis=0)


def _groups_per_class(classes: IntArray, groups: IntArray) -> IntArray:
    return np.bincount(np.unique(classes * len(groups) + groups) // len(groups))


def _crossing_axes(groupings: list[IntArray], classes: IntArray, count: int) -> list[IntArray]:
    """Merge groupings that nest, such as takes within dancers: crossing them would waste fits and data."""
    axes: list[IntArray] = []
    for groups in groupings:
        for index, axis in enumerate(axes):
            linked = _linked(axis, groups)
            if _groups_per_class(classes, linked).min() >= count:
                axes[index] = linked
                break
        else:
            axes.append(groups)
    return axes


def _linked(first: IntArray, second: IntArray) -> IntArray:
    """Groups of the clips that are joined by a chain of shared values."""
    offset = int(first.max()) + 1
    parent = list(range(offset + int(second.max()) + 1))

    def root(value: int) -> int:
        while parent[value] != value:
            parent[value] = parent[parent[value]]
            value = parent[value]
        return value

    for one, other in zip(first.tolist(), (second + offset).tolist(), strict=True):
        parent[root(one)] = root(other)
    return np.unique([root(value) for value in first.tolist()], return_inverse=True)[1]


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


def _trainable(folds: list[Fold], labels: Sequence[str], cause: str, remedy: str) -> list[Fold]:
    known = np.asarray(labels, dtype=str)
    if any(len(np.unique(known[fold.train])) < 2 for fold in folds):
        raise InputError(f"{cause} leaves a fold with fewer than two classes to learn from; {remedy}.")
    return folds
