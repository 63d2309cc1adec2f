"""Plots along a performance's time. Choosing a point of one moves the player there."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from apps.experiments.classification_report import SHADES
from apps.experiments.report import Plot, as_text, named_axis

TIME_AXIS = {"title": "Seconds", "showgrid": False}
MOST_NAMED_JOINTS = 45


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
    figure = go.Figure(go.Heatmap(settings | heat), layout)
    return Plot(f"{key}-by-time", title, figure, f"{caption} Choose a moment to see it.", wide=True)
