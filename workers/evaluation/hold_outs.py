"""What to hold out when the user does not say."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from workers.errors import InputError
from workers.evaluation.fields import Fields, field_for
from workers.evaluation.folds import folds_where_possible, unlearnt_classes, untested_classes

NOT_PEOPLE = ("choreography", "take", "level", "music", "song", "tempo", "source", "split", "fold", "camera")


def default_hold_out(labels: Sequence[str], fields: Fields, *, count: int = 5, seed: int = 0) -> list[str]:
    """The dancer wherever two classes allow it, then the choreography or take if that costs no class."""

    def lost_classes(hold_out: list[str]) -> set[str] | None:
        with suppress(InputError):
            folds = folds_where_possible(labels, fields, hold_out, count=count, seed=seed)
            return {*untested_classes(folds, labels), *unlearnt_classes(folds, labels)}
        return None

    dancer, choreography = field_for("dancer", fields), field_for("choreography", fields)
    if dancer not in fields:
        people = next(([name] for name in _like_people(fields) if lost_classes([name]) == set()), [])
    else:
        people = [] if lost_classes([dancer]) is None else [dancer]

    lost = lost_classes(people) or set()
    for hold_out in [[*people, choreography]] if people else [[choreography], ["take"]]:
        if (also_lost := lost_classes(hold_out)) is not None and also_lost <= lost:
            return hold_out
    return people


def person_tells_class(labels: Sequence[str], dancers: Sequence[str]) -> bool:
    """Unless someone dances every class, knowing the person is enough to score well."""
    repertoires = defaultdict(set)
    for label, dancer in zip(labels, dancers, strict=True):
        repertoires[dancer.casefold()].add(label)
    return set(labels) not in repertoires.values()


def _like_people(fields: Fields) -> list[str]:
    """Fields that may name the dancer under a heading that we do not know. Two values may be mere sexes."""
    others = fields.keys() - {field_for(meaning, fields) for meaning in NOT_PEOPLE}
    sizes = {name: len(set(fields[name])) for name in others if all(fields[name])}
    repeating = [name for name, size in sizes.items() if 2 * size <= len(fields[name])]
    return sorted(repeating, key=lambda name: (sizes[name] < 3, sizes[name], name))
