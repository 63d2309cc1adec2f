"""What a finished music run says, from what its folds made of the songs that they held out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workers.evaluation.intervals import EXCERPTS_LIKENESS
from workers.evaluation.metrics import Trial, with_interval
from workers.evaluation.recipe import Estimate, Features
from workers.evaluation.results import Result, confusion_plot, sharing_note
from workers.evaluation.thresholds import NO_ANSWER, Guesses
from workers.music.songs import Songs
from workers.names import listing
from workers.plots import Plot, level_line, new_figure

CONDITION_NAMES = {"clean": "Clean", "hall": "In a hall"}

Scored = Mapping[str, Any]
"""The stored scores of one condition and span of listening."""


def fold_arrays(positions: Sequence[int], variants: Sequence[Sequence[Estimate]]) -> Features:
    """One fold in its stored form, from its test clips' positions and each variant's estimates of them."""
    arrays = {}
    for test in variants[0][0].excerpts:
        name, music = "-".join(test), [song.excerpts[test].music for song in variants[0]]
        arrays[f"music-{name}"] = np.concatenate(music)
        arrays[f"positions-{name}"] = np.repeat(positions, [len(rows) for rows in music])
        if named := [rows for song in variants[0] if (rows := song.excerpts[test].named) is not None]:
            arrays[f"named-{name}"] = np.vstack(named)
        for variant, songs in enumerate(variants):
            arrays[f"{variant}-{name}"] = np.vstack([song.excerpts[test].probabilities for song in songs])
    return arrays


def trial_of(
    songs: Songs,
    folds: Sequence[Features],
    condition: str,
    span: str,
    variant: int = 0,
    *,
    shared: bool = False,
) -> Trial:
    """A stretch that was not taken for music, or was refused, goes unanswered whatever the threshold.

    With `shared`, an answer such as “Jive, or Jitterbug” has the confidence of both, and is right for either.
    """
    probabilities, positions, music = (
        np.concatenate([fold[f"{part}-{condition}-{span}"] for fold in folds])
        for part in (variant, "positions", "music")
    )
    truth = songs.classes[positions]
    guesses = Guesses.of(probabilities, truth)
    if shared and all(f"named-{condition}-{span}" in fold for fold in folds):
        named = np.vstack([fold[f"named-{condition}-{span}"] for fold in folds])
        right = named[np.arange(len(truth)), truth]
        guesses = replace(guesses, confidence=(probabilities * named).sum(axis=1), right=right)
    guesses = replace(guesses, confidence=np.where(music, guesses.confidence, NO_ANSWER))
    return Trial(guesses, truth, positions, [songs.groups], EXCERPTS_LIKENESS)


def trial_name(trial: Scored) -> str:
    return f"{CONDITION_NAMES[trial['condition']]}, {trial['seconds']} s"


@dataclass(frozen=True, eq=False, repr=False)
class MusicResult(Result):
    """Scores run from 0 to 1, and are of clean excerpts of one window. `numbers["trials"]` has the others."""

    is_balanced = True

    songs: Songs
    read_folds: Callable[[], Sequence[Features]]
    """Gives each fold as `fold_arrays` made it."""

    @property
    def accuracy(self) -> float:
        return self.numbers["trials"][0]["accuracy"]

    @property
    def balanced_accuracy(self) -> float:
        return self.numbers["trials"][0]["balanced_accuracy"]

    @property
    def interval(self) -> tuple[float, float]:
        """The balanced accuracy's 95% interval."""
        return tuple(self.numbers["trials"][0]["interval"])

    @property
    def chance(self) -> float:
        return 1 / len(self.classes)

    @cached_property
    def folds(self) -> Sequence[Features]:
        return self.read_folds()

    def class_of(self, position: int) -> str:
        return self.classes[self.songs.classes[position]]

    def answers(self, span: str = "") -> dict[str, Trial]:
        return self.trials(span, shared=True)

    def trials(self, span: str = "", *, shared: bool = False) -> dict[str, Trial]:
        every = self.numbers["trials"]
        return {
            trial_name(each): trial_of(self.songs, self.folds, each["condition"], each["span"], shared=shared)
            for each in [each for each in every if each["span"] == span] or every
        }

    @property
    def answer(self) -> str:
        first, last = self.numbers["trials"][0], self.numbers["trials"][-1]
        low, high = self.interval
        return (
            f"Right for {first['balanced_accuracy']:.0%} of {first['seconds']}-second excerpts from songs "
            f"that it had not heard (95% interval: {low:.0%} to {high:.0%}), and "
            f"{last['balanced_accuracy']:.0%} after {last['seconds']} seconds in a noisy hall; "
            f"chance is {self.chance:.0%}."
        )

    def scores(self) -> dict[str, str]:
        """The main figures by name, ready to read."""
        return {
            trial_name(each): with_interval(each["balanced_accuracy"], each["interval"])
            for each in self.numbers["trials"]
        } | {"Chance": f"{self.chance:.1%}"}

    def notes(self) -> Iterator[str]:
        """What was held out, how the hall was made, and what became of the clips."""
        numbers, repeats = self.numbers, self.songs.repeats
        yield (
            f"Held out: songs, in {numbers['folds']} folds{f', dealt {repeats} times' if repeats > 1 else ''}"
            ". Each song was tested by a model that had not learnt it, and that could not say “Not sure”. "
            "The figures are balanced accuracy, in which every dance counts equally, with 95% intervals in "
            "brackets."
        )
        if numbers["shared"]:
            yield sharing_note(numbers["shared"])
        yield self.hall_note
        yield from self.clip_notes()

    @property
    def hall_note(self) -> str:
        recorded = self.numbers["recorded"]

        def source(role: str) -> str:
            return f"a recorded {role}" if f"test {role}" in recorded else f"a simulated {role}"

        own = [role for role in ("room", "crowd") if role in recorded]
        training = f" Training could use your own {listing(own)} recordings." if own else ""
        return (
            f"“Clean” is the song as it is. The hall test plays it in {source('room')}, only a little (5 dB) "
            f"louder than {source('crowd')}.{training}"
        )

    def plots(self) -> list[Plot]:
        confusion = confusion_plot(self.songs.repertoire.names, self.numbers["whole_songs"]["confusion"])
        return [
            _trials_plot(self.numbers["trials"], self.chance),
            replace(confusion, title="What whole songs were taken for"),
        ]


def _trials_plot(trials: Sequence[Scored], chance: float) -> Plot:
    bars = []
    for condition, name in CONDITION_NAMES.items():
        own = [each for each in trials if each["condition"] == condition]
        errors = {
            "array": [each["interval"][1] - each["balanced_accuracy"] for each in own],
            "arrayminus": [each["balanced_accuracy"] - each["interval"][0] for each in own],
            "color": "gray",
        }
        bars.append(
            go.Bar(
                x=[f"After {each['seconds']} s" for each in own],
                y=[each["balanced_accuracy"] for each in own],
                error_y=errors,
                name=name,
                hovertemplate="%{y:.1%}",
            )
        )
    layout = {
        "yaxis": {"title": "Balanced accuracy", "tickformat": ".0%", "range": [0, 1.02]},
        "shapes": [level_line(chance, "Chance")],
    }
    caption = "Whiskers are 95% intervals by song."
    return Plot("listening", "As it listens", new_figure(bars, layout), caption, wide=True)
