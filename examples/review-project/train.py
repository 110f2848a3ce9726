"""Train both arms, and print the gain from jitter."""

from pathlib import Path

import numpy as np
import yaml
from data import folds, load
from scipy.stats import bootstrap
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

config = yaml.safe_load(Path("config.yaml").read_text(encoding="utf-8"))
features, labels, recordings, people = load(config["data"])


def fit(x, y, noise, seed):
    random = np.random.default_rng(seed)
    copies = [x + random.normal(0, noise, x.shape) for _ in range(config["copies"])]
    x, y = np.vstack([x, *copies]), np.tile(y, 1 + len(copies))
    epochs = config["epochs"]
    model = MLPClassifier(
        [config["hidden_units"]], max_iter=epochs, n_iter_no_change=epochs, random_state=seed
    )
    return model.fit(x, y)


def accuracy_by_person(noise):
    right = np.zeros(len(labels))
    for train, test in folds(features, recordings, config["folds"]):
        scaler = StandardScaler().fit(features[train])
        for seed in config["seeds"]:
            model = fit(scaler.transform(features[train]), labels[train], noise, seed)
            right[test] += model.predict(scaler.transform(features[test])) == labels[test]
    return np.array([right[people == person].mean() for person in np.unique(people)]) / len(config["seeds"])


gains = accuracy_by_person(config["noise"]["jitter"]) - accuracy_by_person(config["noise"]["baseline"])
low, high = bootstrap([gains], np.mean, rng=0).confidence_interval
print(f"Gain: {gains.mean():+.3f} ({low:+.3f} to {high:+.3f})")
