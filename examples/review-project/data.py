"""Windows of sensor data, and the folds."""

import numpy as np
from sklearn.model_selection import GroupKFold


def load(path):
    """A recording is named like `p07_s2`, for person 7 in session 2."""
    stored = np.load(path)
    recordings = stored["recording"]
    people = np.array([name.split("_")[0] for name in recordings])
    return stored["features"], stored["label"], recordings, people


def folds(features, groups, count):
    return GroupKFold(n_splits=count).split(features, groups=groups)
