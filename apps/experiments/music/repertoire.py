"""Which labels a music run tells apart, and which it takes together."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from apps.datasets.dances import hall_role
from workers.errors import InputError
from workers.music.dances import PAPER_DANCES, Dance, Repertoire, dance_key


def find_labels(typed: Iterable[str], labels: Sequence[str]) -> list[str]:
    """The dataset's labels for names as a user types them: “Viennese Waltz” finds `viennese_waltz`."""
    found = []
    for name in map(str.strip, typed):
        exact = [label for label in labels if label.casefold() == name.casefold()]
        same_dance = [label for label in labels if dance_key(name) and dance_key(label) == dance_key(name)]
        if not (exact or same_dance):
            raise InputError(f"No clip is labelled “{name}”; choose from {', '.join(labels)}.")
        found += exact or same_dance
    return found


def unwanted_labels(labels: Sequence[str], options: Mapping[str, Any]) -> list[str]:
    others = [label for label in labels if not hall_role(label) and dance_key(label) not in PAPER_DANCES]
    return options["leave_out"] + (others if options["dances"] == "paper" else [])


def repertoire_of(dances: Mapping[str, Dance], options: Mapping[str, Any]) -> Repertoire:
    """Its dances are in the order of the labels given. Labels whose dances have one name are one class."""
    merges = [[label for label in dances if dances[label].name == dance.name] for dance in dances.values()]
    merges += [find_labels(merge.split("+"), list(dances)) for merge in options["merge"]]
    if options["dances"] == "paper":
        merges.append([label for label in dances if dance_key(label) in ("waltz", "viennese_waltz")])
    groups = {label: {label} for label in dances}
    for merge in merges:
        joined = set[str]().union(*(groups[label] for label in merge))
        groups |= dict.fromkeys(joined, joined)

    def class_name(group: set[str]) -> str:
        return " + ".join(sorted(group if len(group) == 1 else {dances[label].name for label in group}))

    names = [class_name(groups[label]) for label in dances]
    labels = sorted(set(names), key=str.casefold)
    return Repertoire(labels, list(dances.values()), np.array([labels.index(name) for name in names]))
