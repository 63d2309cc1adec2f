"""Fits a model's linear layer, starting from the weights that it has."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from workers.music.ear import log_sum_exp, softmax
from workers.music.model import MusicModel
from workers.types import FloatArray, IntArray

STIFFNESS = 0.15
"""How firmly the weights are held to where they start."""


def adapt(
    model: MusicModel,
    features: FloatArray,
    labels: IntArray,
    shares: FloatArray,
    stiffness: float = STIFFNESS,
) -> MusicModel:
    """The model after logistic regression on its own feature vectors, held towards its present weights.

    `shares` weighs the rows within a class; every class that has rows counts equally.
    """
    shares = shares / np.bincount(labels, shares)[labels]
    shares = (shares / shares.sum()).astype(np.float32)
    inputs = np.column_stack([features, np.ones(len(features))]).astype(np.float32)
    rows = np.arange(len(labels))

    def loss(change: FloatArray) -> tuple[float, FloatArray]:
        scores = (model.weights + change.reshape(model.weights.shape)).T.astype(np.float32) @ inputs.T
        surprise = log_sum_exp(scores, axis=0) - scores[labels, rows]
        error = softmax(scores, axis=0)
        error[labels, rows] -= 1
        gradient = (error * shares @ inputs).T.ravel()
        return float(shares @ surprise + stiffness / 2 * change @ change), gradient + stiffness * change

    change = minimize(loss, np.zeros(model.weights.size), jac=True, method="L-BFGS-B", tol=1e-5).x
    return replace(model, weights=(model.weights + change.reshape(model.weights.shape)).astype(np.float32))
