"""What AIST++ teaches a small dataset: which features differ more between dancers and dances than styles.

`python -m benchmarks.style_limits prior` makes prior.json.
The data is that of Li, Yang, Ross and Kanazawa 2021, CC BY 4.0.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import orjson

from workers.style.descriptors import feature_names
from workers.types import FloatArray, IntArray

PRIOR = Path(__file__).with_suffix(".json")


def learn_doubts(clips: FloatArray, labels: IntArray, dimensions: int) -> dict[str, float]:
    """By a feature's name, from each clip's mean features. The usual doubt is 1.

    It is the square of the variance within styles over that between them, pooled over all features of a name.
    """
    known = np.isfinite(clips).all(axis=0)
    styles = [clips[labels == label][:, known] for label in np.unique(labels)]
    within = np.mean([own.var(axis=0) for own in styles], axis=0)
    between = np.var([own.mean(axis=0) for own in styles], axis=0)
    logs = 2 * np.log((within + 1e-7) / (between + 1e-7))
    names, index = np.unique(np.array(feature_names(dimensions))[known], return_inverse=True)
    pooled = np.exp(np.bincount(index, logs - logs.mean()) / np.bincount(index))
    return dict(zip(names.tolist(), pooled.round(3).tolist(), strict=True))


def by_column(doubts: Mapping[str, float], dimensions: int) -> FloatArray:
    """AIST++ has no feet or hands, which get the usual doubt."""
    return np.array([doubts.get(name, 1) for name in feature_names(dimensions)], np.float32)


@cache
def usual_doubts(dimensions: int) -> FloatArray:
    return by_column(orjson.loads(PRIOR.read_bytes())[f"{dimensions}d"], dimensions)
