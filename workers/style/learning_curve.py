"""How a run's score grows with its training clips, which tells whether more dancers would help."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workers.plots import Plot, level_line, new_figure
from workers.types import IntArray

SHARES = (1 / 4, 1 / 2)
WORTHWHILE = 0.02
"""The least gain in accuracy, from half the clips to all of them, that promises more."""


def thinned(train: IntArray, labels: IntArray, groups: IntArray, share: float, seed: int) -> IntArray:
    """That share of each class's clips. Groups are taken whole, so fewer clips also means fewer dancers."""
    random, kept = np.random.default_rng([seed, *train.tolist()]), []
    for label in np.unique(labels[train]):
        own = random.permutation(train[labels[train] == label])
        turns = random.permutation(groups.max() + 1)[groups[own]]
        kept.append(own[np.argsort(turns, kind="stable")][: int(np.ceil(share * len(own)))])
    return np.sort(np.concatenate(kept))


def size_of(trains: Sequence[IntArray], labels: IntArray, groups: IntArray) -> dict[str, float]:
    """How many clips and groups a class has in these training sets, on average."""
    members = [train[labels[train] == label] for train in trains for label in np.unique(labels[train])]
    return {
        "clips": round(float(np.mean([len(own) for own in members])), 1),
        "groups": round(float(np.mean([len(set(groups[own])) for own in members])), 1),
    }


def learning_plot(curve: Sequence[Mapping[str, Any]], chance: float, noun: str, by_dancer: bool) -> Plot:
    def size(point: Mapping[str, Any]) -> str:
        count = round(point["groups"])
        dancers = f"<br>{count} dancer{'s' * (count != 1)}" if by_dancer else ""
        return f"{round(point['clips'], None if point['clips'] > 4 else 1):,g}{dancers}"

    sizes = [point["clips"] for point in curve]
    line = go.Scatter(
        x=sizes,
        y=[point["accuracy"] for point in curve],
        name="Accuracy",
        mode="lines+markers",
        marker={"size": 9},
        hovertemplate="%{y:.1%}<extra></extra>",
    )
    ticks = {"tickvals": sizes, "ticktext": list(map(size, curve))}
    layout = {
        "xaxis": {"title": f"Training {noun}s of each class", "type": "log", **ticks},
        "yaxis": {"title": "Accuracy", "tickformat": ".0%", "range": [0, 1.04]},
        "shapes": [level_line(chance, "Chance")],
    }
    *_, half, whole = curve
    more = "dancers" if by_dancer else f"{noun}s"
    if whole["accuracy"] - half["accuracy"] >= WORTHWHILE:
        outlook = f"The score is still rising, so more {more} are likely to help."
    elif whole["accuracy"] > 1 - WORTHWHILE:
        outlook = "There is little left to gain on this test."
    else:
        outlook = f"That is little or no gain, so a few more {more} may change little."
    caption = (
        f"It was right for {half['accuracy']:.0%} after learning from half of the {noun}s, "
        f"and for {whole['accuracy']:.0%} after all of them. {outlook}"
    )
    return Plot("learning", f"Would more {more} help?", new_figure(line, layout), caption)
