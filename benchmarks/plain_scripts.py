"""The baselines of main_job: what a researcher would write without Dancesite."""

import hashlib
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np


def rewrite(source: str, target: str) -> None:
    """Read, hash and rewrite every clip, on one core."""
    for path in Path(source).glob("*.pkl"):
        content = path.read_bytes()
        positions = pickle.loads(content)["keypoints3d_optim"]
        np.save(Path(target) / hashlib.sha256(content).hexdigest(), positions.astype(np.float32))


def fit_folds(prepared: str, processes: str) -> None:
    """Stock XGBoost on features that are already computed. Prints the share of segments that it got right."""
    with ProcessPoolExecutor(int(processes)) as pool:
        print(np.mean(list(pool.map(partial(fit_fold, prepared), np.unique(np.load(prepared)["folds"])))))


def fit_fold(prepared: str, fold: int) -> float:
    from xgboost import XGBClassifier

    arrays = np.load(prepared)
    samples, labels, test = arrays["samples"], arrays["labels"], arrays["folds"] == fold
    model = XGBClassifier(max_depth=6, learning_rate=0.3, n_jobs=1).fit(samples[~test], labels[~test])
    return float(np.mean(model.predict(samples[test]) == labels[test]))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
