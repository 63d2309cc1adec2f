"""Fits a model's linear layer, starting from the weights that it has."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from workers.music.ear import log_sum_exp, softmax
from workers.music.model import MusicModel
from workers.types import FloatArray, IntArray

STIFFNESS = 0.15
"""How firmly the weights are held to where they start."""
CLASS_HOLD = 20
RHYTHM_HOLD = 5
"""Those on the evidence for a class, and for a rhythm, are held this much harder: a few songs blur them."""


def adapt(
    model: MusicModel,
    features: FloatArray,
    labels: IntArray,
    shares: FloatArray,
    stiffness: float = STIFFNESS,
) -> MusicModel:
    """As `regress`, where `shares` weighs the rows within a class and every class counts equally."""
    evenly = shares / np.bincount(labels, shares)[labels]
    return regress(model, features, labels, evenly, stiffness * holds(model))


def holds(model: MusicModel) -> FloatArray:
    """A diagonal matrix: how firmly each feature's weights and the bias are held, against one another."""
    each, classes = np.ones(len(model.weights)), len(model.labels)
    each[:classes], each[classes : classes + len(model.ear.rhythms)] = CLASS_HOLD, RHYTHM_HOLD
    known = np.mean([bool(dance.rhythms) for dance in model.dances])
    return np.diag(each**known)  # unknown dances need the freedom


def regress(
    model: MusicModel,
    features: FloatArray,
    labels: IntArray,
    shares: FloatArray,
    stiffness: FloatArray,
) -> MusicModel:
    """The model after logistic regression on its own feature vectors, held towards its present weights.

    `stiffness` is a matrix over the features and the bias, to hold some directions more firmly.
    """
    shares = (shares / shares.sum()).astype(np.float32)
    inputs = np.column_stack([features, np.ones(len(features))]).astype(np.float32)
    rows = np.arange(len(labels))

    def loss(change: FloatArray) -> tuple[float, FloatArray]:
        scores = (model.weights + change.reshape(model.weights.shape)).T.astype(np.float32) @ inputs.T
        surprise = log_sum_exp(scores, axis=0) - scores[labels, rows]
        error = softmax(scores, axis=0)
        error[labels, rows] -= 1
        gradient = (error * shares @ inputs).T.ravel()
        pull = np.dot(stiffness, change.reshape(model.weights.shape)).ravel()
        return float(shares @ surprise + change @ pull / 2), gradient + pull

    change = minimize(loss, np.zeros(model.weights.size), jac=True, method="L-BFGS-B", tol=1e-5).x
    return replace(model, weights=(model.weights + change.reshape(model.weights.shape)).astype(np.float32))
