"""Banks of narrow filters, applied without multiplying by all their zeros."""

import numpy as np

from workers.types import FloatArray


class FilterBank:
    """`bank(signals)` equals `signals @ matrix`, where each column is nonzero in one short run."""

    def __init__(self, matrix: FloatArray, blocks: int) -> None:
        self._filters = matrix.shape[1]
        self._blocks = []
        used = np.flatnonzero(matrix.any(axis=0))
        for columns in np.array_split(used[np.argsort(matrix[:, used].argmax(axis=0))], blocks):
            rows = np.flatnonzero(matrix[:, columns].any(axis=1))
            reach = slice(rows[0], rows[-1] + 1)
            self._blocks.append((columns, reach, matrix[reach, columns].T.copy()))

    def __call__(self, signals: FloatArray) -> FloatArray:
        filtered = np.zeros((self._filters, len(signals)), np.float32)
        for columns, reach, block in self._blocks:
            filtered[columns] = block @ signals[:, reach].T
        return filtered.T
