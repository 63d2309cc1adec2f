"""A cross-validation's accuracy against coverage, small enough to travel with a model."""

import numpy as np

from workers.evaluation.thresholds import Guesses, single_frontier

COVERAGES = np.linspace(0.05, 1, 20)


def accuracy_curve(guesses: Guesses) -> list[list[float]]:
    """Rows of [coverage, accuracy] as one threshold falls."""
    frontier = single_frontier(guesses)
    if not len(frontier.coverage):
        return []
    points = np.unique(frontier.reaching(COVERAGES))
    return np.column_stack([frontier.coverage, frontier.accuracy])[points].round(4).tolist()
