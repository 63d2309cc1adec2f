"""Cross-validation folds in which a test clip shares no held-out value with any training clip."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workers.errors import InputError
from workers.evaluation.fields import field_for
from workers.types import BoolArray, IntArray

Fields = Mapping[str, Sequence[str]]
"""Each field's value for every clip, such as {"dancer": ["Ana", "Ana", "Bo"]}; "" where it is unknown."""

DEFAULT_HOLD_OUTS = (("dancer", "choreography"), ("dancer",), ("choreography",), ("take",))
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
    same dancer, so they stay together; give them distinct values where they are known to be unrelated.
    """
    names, classes = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
    if len(names) < 2:
        raise InputError("The clips have fewer than two labels; label clips of at least two classes.")
    if count < 2:
        raise InputError("Cross-validation needs at least two folds; raise the number of folds.")
    groupings = {field: _groups(fields, field) for field in hold_out} or {"clip": np.arange(len(classes))}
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
        tested = cells == cell
        related = np.any([np.isin(groups, groups[tested]) for groups in axes], axis=0)
        folds.append(Fold(np.flatnonzero(~related), np.flatnonzero(tested)))
    return _trainable(folds, labels, f"Holding out {' and '.join(groupings)}", "hold out fewer fields")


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
    groupings = [np.arange(len(labels)), *(_groups(fields, field) for field in hold_out)]
    if not any(np.isin(groups[test_on], groups[train_on]).any() for groups in groupings):
        return restrict([Fold(np.flatnonzero(train_on), np.flatnonzero(test_on))], labels, train_on, test_on)
    used = np.flatnonzero(train_on | test_on)
    used_fields = {field: np.take(fields[field], used).tolist() for field in hold_out}
    folds = make_folds(np.take(labels, used).tolist(), used_fields, hold_out, count=count, seed=seed)
    return restrict([Fold(used[fold.train], used[fold.test]) for fold in folds], labels, train_on, test_on)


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


def default_hold_out(
    labels: Sequence[str], fields: Fields, *, count: int = 5, seed: int = 0
) -> tuple[str, ...]:
    """The strictest of the usual hold-outs under which every fold still learns every class that it tests."""
    for meanings in DEFAULT_HOLD_OUTS:
        hold_out = tuple(field_for(meaning, fields) for meaning in meanings)
        try:
            folds = make_folds(labels, fields, hold_out, count=count, seed=seed)
        except InputError:
            continue
        if not unlearnt_classes(folds, labels):
            return hold_out
    return ()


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


def _plain(value: str) -> str:
    return value.strip().casefold()


def _values(fields: Fields, field: str) -> np.ndarray:
    if field not in fields:
        remedy = f"choose from {', '.join(sorted(fields))}" if fields else "add it to the clips first"
        raise InputError(f"The clips have no field “{field}”; {remedy}.")
    return np.array([_plain(value) for value in fields[field]], dtype=str)


def _groups(fields: Fields, field: str) -> IntArray:
    return np.unique(_values(fields, field), return_inverse=True)[1]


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
