"""Synthetic feedback on a music model, as Listen pages send it."""

from collections import defaultdict
from uuid import UUID, uuid4

import numpy as np


def listener_id(number):
    return str(UUID(int=number))


def event(model, label=None, features=None, version=1, **changes):
    """What `model` makes of the features, with the verdict that it was `label`."""
    features = np.random.default_rng().normal(size=len(model.centre)) if features is None else features
    chances = model.probabilities(features)
    tried = {
        "id": str(uuid4()),
        "version": version,
        "outcome": "answered" if chances.max() >= 0.5 else "abstained",
        "guess": model.labels[chances.argmax()],
        "confidence": float(chances.max()),
    }
    verdict = {"verdict": "wrong" if label else "none", "label": label, "features": features.tolist()}
    return tried | ({} if label is None else verdict) | changes


def strange_hall(model, labels, seed=0):
    """Features in which each class's own evidence is faint, but whose texture a model can learn."""
    classes, size = len(model.labels), len(model.centre)
    textures = np.random.default_rng(99).normal(0, 0.5, (classes, size))
    textures[:, :classes] = 1.5 * np.eye(classes)
    return textures[labels] + np.random.default_rng(seed).normal(size=(len(labels), size))


def batches(events, listeners):
    """Request bodies, with each event under its listener's number."""
    by_listener = defaultdict(list)
    for each, listener in zip(events, listeners, strict=True):
        by_listener[listener].append(each)
    for listener, own in by_listener.items():
        for start in range(0, len(own), 100):
            yield {"listener": listener_id(listener), "events": own[start : start + 100]}
