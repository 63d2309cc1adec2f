"""What a finished cross-validation of either medium knows. It is drawn afresh from the stored numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import plotly.graph_objects as go

from workers.evaluation.folds import Fold, shared_fields
from workers.evaluation.metrics import Trial
from workers.evaluation.sample import Sample
from workers.names import listing, spoken
from workers.plots import SHADES, Plot, as_text, figures_of, level_line, named_axis, new_figure

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

FATES = {
    "tested": "tested",
    "only_learnt": "only learnt from",
    "halls": "used for the hall",
    "unlabelled": "without a label",
    "waiting": "waiting for an answer",
    "unwanted": "left out by the options",
    "unusable": "unusable",
}
"""What can become of a dataset's clip in a run."""
LEFT_OUT = ("unlabelled", "waiting", "unwanted", "unusable")
TOP_FEATURES = 12


@dataclass(frozen=True)
class Intake:
    """What reading the clips found, before any was dealt into a fold."""

    unusable: Mapping[int, str] = field(default_factory=dict)
    """Why each clip without features has none, by its position."""
    set_aside: Mapping[str, int] = field(default_factory=dict)
    """How many of the dataset's other clips met each of the `FATES`."""

    def usable(self, sample: Sample) -> np.ndarray:
        return ~np.isin(np.arange(len(sample)), list(self.unusable))

    def left_out(self, sample: Sample) -> list[str]:
        return [f"“{sample.names[position]}”: {reason}" for position, reason in self.unusable.items()]

    def account(self, sample: Sample, folds: Sequence[Fold], halls: int = 0) -> dict[str, Any]:
        """The part of a result that says what became of every clip."""
        tested = np.concatenate([fold.test for fold in folds])
        used = np.union1d(tested, np.concatenate([fold.train for fold in folds]))
        fates = {"tested": len(tested), "only_learnt": len(used) - len(tested), "halls": halls}
        fates["unusable"] = len(self.unusable)
        fates["unwanted"] = len(sample) - sum(fates.values())
        return {
            "folds": len(folds),
            "shared": shared_fields(folds, sample),
            "copies": sample.copies,
            "left_out": self.left_out(sample),
            "fates": {fate: fates.get(fate, 0) + self.set_aside.get(fate, 0) for fate in FATES},
        }


@dataclass(frozen=True)
class TestedClip:
    position: int
    fold: int
    label: str
    """Its class, which for merged labels is not its own label."""
    predicted: str
    confidence: float
    probabilities: Sequence[float]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    sample: Sample
    numbers: Mapping[str, Any]
    """JSON, as a run stores it. Those of release 0.1.0 lack `copies` and `fates`."""

    is_balanced: ClassVar[bool] = False
    """Whether its headline is balanced accuracy."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.answer}>"

    @property
    def answer(self) -> str:
        """The result in one sentence."""
        raise NotImplementedError

    def plots(self) -> list[Plot]:
        raise NotImplementedError

    def figures(self) -> dict[str, "Figure"]:
        """The Plotly figures of a run's page, by name."""
        return figures_of(self.plots())

    def trials(self, span: str = "") -> dict[str, Trial]:
        """Each test by name, with the hardest last. `span` keeps those with one length of listening."""
        raise NotImplementedError

    def answers(self, span: str = "") -> dict[str, Trial]:
        """The trials with a model's own confidence, to which its thresholds apply."""
        return self.trials(span)

    @property
    def classes(self) -> list[str]:
        return self.numbers["classes"]

    def class_of(self, position: int) -> str:
        return self.sample.labels[position]

    @cached_property
    def predictions(self) -> list[TestedClip]:
        """In the order of the clips. `probabilities` are in the order of `classes`."""
        return [
            TestedClip(position, fold, self.class_of(position), self.classes[best], chances[best], chances)
            for position, fold, best, chances in sorted(self.numbers["predictions"])
        ]

    @property
    def has_mistakes(self) -> bool:
        return any(each.predicted != each.label for each in self.predictions)

    def clip_counts(self) -> dict[str, Any]:
        """For a run's summary."""
        fates = self.numbers["fates"]
        return {
            "left_out": sum(fates[fate] for fate in LEFT_OUT),
            "clips": fates,
            "copies": sum(len(each) - 1 for each in self.sample.copies) if self.sample.noun == "clip" else 0,
        }

    def clip_notes(self) -> Iterator[str]:
        """What became of the clips."""
        fates = self.numbers.get("fates", {})
        if fates.get("tested", 0) < (total := sum(fates.values())):
            yield f"The {total:,} {self.sample.noun}s: {fates_in_words(fates)}."
        if self.sample.noun == "span":
            yield (
                f"The spans come from {self.sample.recordings.max() + 1:,} recordings. "
                "None was tested by a model that had learnt from the same recording, or from a copy of it."
            )
        elif copies := self.sample.copies:
            first, second = (self.sample.names[position] for position in copies[0][:2])
            yield (
                f"{sum(map(len, copies)):,} clips come from {len(copies):,} "
                f"recording{'s' if len(copies) > 1 else ''}, as “{first}” and “{second}” do. "
                "No clip was tested by a model that had learnt from the same recording."
            )
        if left_out := self.numbers["left_out"]:
            yield f"Unusable{f', among {len(left_out):,}' if len(left_out) > 1 else ''}: {left_out[0]}"


def fates_in_words(counts: Mapping[str, int]) -> str:
    """Such as “10 tested, 4 without a label and 1 unusable”."""
    return listing(f"{counts[fate]:,} {words}" for fate, words in FATES.items() if counts.get(fate))


def sharing_note(shared: Mapping[str, float]) -> str:
    if not shared:
        return "No field is still shared between training and test clips."
    fields = [f"{name} ({share:.0%})" for name, share in shared.items()]
    return (
        f"Still shared, with the share of test clips whose value also occurs in training: {listing(fields)}."
    )


def confusion_plot(classes: Sequence[str], confusion: Sequence[Sequence[int]]) -> Plot:
    classes, counts = list(map(spoken, classes)), np.array(confusion)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names = [as_text(name) for name in classes]
    heatmap = go.Heatmap(
        z=shares.tolist(),
        zmin=0,
        zmax=1,
        text=[[str(count or "") for count in row] for row in counts],
        texttemplate="%{text}",
        hovertext=[
            [f"{truth} taken for {guess}: {count}" for guess, count in zip(names, row, strict=True)]
            for truth, row in zip(names, counts, strict=True)
        ],
        hoverinfo="text",
        colorscale=SHADES,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    layout = {
        "xaxis": named_axis(
            classes, title="Taken for", showgrid=False, fixedrange=True, autotickangles=[0, 90]
        ),
        "yaxis": named_axis(classes, title="Labelled", showgrid=False, fixedrange=True, autorange="reversed"),
        "height": min(260 + 24 * len(classes), 900),
    }
    return Plot("confusion", "What was taken for what", new_figure(heatmap, layout), wide=True)


def folds_plot(by_fold: Sequence[float], chance: float) -> Plot:
    bars = go.Bar(
        x=list(range(1, len(by_fold) + 1)),
        y=by_fold,
        name="Accuracy",
        hovertemplate="Fold %{x}: %{y:.1%}<extra></extra>",
    )
    layout = {
        "xaxis": {"title": "Fold", "dtick": 1},
        "yaxis": {"title": "Accuracy", "tickformat": ".0%", "range": [0, 1.02]},
        "shapes": [level_line(chance, "Chance")],
    }
    return Plot("folds", "Accuracy by fold", new_figure(bars, layout))


def importance_plot(importance: Sequence[tuple[str, float]]) -> Plot:
    names, shares = zip(*importance[:TOP_FEATURES], strict=True)
    bars = go.Bar(
        x=shares, y=list(range(len(names))), orientation="h", hovertemplate="%{x:.1%}<extra></extra>"
    )
    layout = {
        "xaxis": {"title": "Importance", "tickformat": ".1~%"},
        "yaxis": named_axis(names, autorange="reversed", showgrid=False),
    }
    return Plot("importance", "What it relied on most", new_figure(bars, layout), "Averaged over the folds.")
