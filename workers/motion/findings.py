"""What the methods on performances share: a result, its distances in words, and plots along its time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workers.motion.motion import CENTIMETRES, Motion
from workers.motion.performance import Performance
from workers.plots import SHADES, Plot, as_text, figures_of, named_axis, new_figure
from workers.types import FloatArray

Numbers = dict[str, Any]
"""All that a method measured, as JSON: what a run stores. Distances are in the clip's own units."""

TIME_AXIS = {"title": "Seconds", "showgrid": False}
MAP_COLUMNS = 400
MOST_NAMED_JOINTS = 45


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    motion: Motion
    """What was made of the clip, with its frames and frame rate. `motion.filled` marks the estimates."""
    numbers: Numbers

    @property
    @abstractmethod
    def answer(self) -> str:
        """The result in a sentence."""

    @property
    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """The main figures, as `run_experiment --json` prints them. Distances are in `summary["units"]`."""

    @abstractmethod
    def plots(self) -> Iterable[Plot]: ...

    def figures(self) -> dict[str, "go.Figure"]:
        """The figures of a run's page, by name."""
        return figures_of(self.plots())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.answer}>"


def size_of(performance: Performance) -> Numbers:
    """The numbers that `Scale.of` reads."""
    return {"body": {"units": performance.motion.units, "height": performance.height}}


@dataclass(frozen=True)
class Scale:
    """Distances in centimetres where the clip's units are known, and otherwise by the dancer's height."""

    factor: float
    unit: str

    @classmethod
    def of(cls, numbers: Numbers) -> "Scale":
        units, height = numbers["body"]["units"], numbers["body"]["height"]
        return (
            cls(CENTIMETRES[units], "cm") if units in CENTIMETRES else cls(100 / (height or 1), "% of height")
        )

    def __call__(self, distance: float) -> float:
        return distance * self.factor

    def text(self, distance: float) -> str:
        return f"{self(distance):.1f}{' ' * self.unit.isalpha()}{self.unit}"


def joint_map(values: FloatArray, motion: Motion, factor: float = 1) -> dict[str, Any]:
    """Values (frames, joints) as JSON for a heat map: averaged over stretches of time, null where all NaN."""
    edges = np.unique(np.linspace(0, len(values), MAP_COLUMNS + 1).astype(int))
    stretches = np.split(values, edges[1:-1])
    counts = np.array([np.isfinite(stretch).sum(axis=0) for stretch in stretches])
    means = factor * np.array([np.nansum(stretch, axis=0) for stretch in stretches]) / np.maximum(counts, 1)
    rows = [[float(f"{mean:.3g}") for mean in row] for row in means.T]
    return {
        "joints": motion.skeleton.joints,
        "edges": (edges / motion.fps).round(3).tolist(),
        "rows": np.where(counts.T > 0, np.array(rows, object), np.array(None)).tolist(),
    }


def error_axis(scale: Scale) -> dict[str, str]:
    return {"title": f"Joint error ({scale.unit})", "rangemode": "tozero", "hoverformat": ".1f"}


def joints_by_time(
    key: str, title: str, caption: str, data: Mapping[str, Any], unit: str, **heat: Any
) -> Plot:
    """From `joint_map`. `heat` changes the heat map's settings. On a page, a click moves the player."""
    names = [name.replace("_", " ") for name in data["joints"]]
    settings = {
        "x": data["edges"],
        "z": data["rows"],
        "zmin": 0,
        "colorscale": SHADES,
        "colorbar": {"title": {"text": as_text(unit), "side": "right"}, "thickness": 10, "outlinewidth": 0},
        "hovertemplate": f"%{{y}} at %{{x:.1f}} s: %{{z:.1f}} {unit}<extra></extra>",
        "hoverongaps": False,
    }
    layout = {
        "xaxis": TIME_AXIS,
        "yaxis": named_axis(
            names, autorange="reversed", showgrid=False, fixedrange=True, tickfont={"size": 11}
        ),
        "height": 110 + 15 * min(len(names), MOST_NAMED_JOINTS),
    }
    figure = new_figure(go.Heatmap(settings | heat), layout)
    return Plot(f"{key}-by-time", title, figure, f"{caption} Choose a moment to see it.", wide=True)
