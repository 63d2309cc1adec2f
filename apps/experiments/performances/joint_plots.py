"""Plots along a performance's time. Choosing a point of one moves the player there."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from apps.experiments.performances.scale import Scale
from apps.experiments.report import SHADES, Plot, as_text, named_axis, new_figure
from workers.motion.motion import Motion
from workers.types import FloatArray

TIME_AXIS = {"title": "Seconds", "showgrid": False}
MAP_COLUMNS = 400
MOST_NAMED_JOINTS = 45


def joint_map(values: FloatArray, motion: Motion) -> dict[str, Any]:
    """Values (frames, joints) as JSON for a heat map: averaged over stretches of time, null where all NaN."""
    edges = np.unique(np.linspace(0, len(values), MAP_COLUMNS + 1).astype(int))
    counts = np.add.reduceat(np.isfinite(values), edges[:-1])
    means = np.add.reduceat(np.nan_to_num(values), edges[:-1]) / np.maximum(counts, 1)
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
    """From `joint_map`. `heat` changes the heat map's settings."""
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
