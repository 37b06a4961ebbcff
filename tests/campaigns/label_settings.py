"""Simulated tables for the campaign on doubtful labels: each family's labels, with none of them wrong."""
import numpy as np
from scipy.special import expit

# name: (loss, labels from a random generator, the features and a signal of unit variance)
CLEAN = {
    "normal": ("square", lambda rng, X, s: 2 * s + rng.standard_normal(len(s))),
    "spread that grows with the mean": ("square", lambda rng, X,
                                        s: 2 * s + np.exp(s / 2) * rng.standard_normal(len(s))),
    "spread that grows with a feature": (
        "square", lambda rng, X, s: 2 * s + (0.3 + np.abs(X[:, -1])) * rng.standard_normal(len(s))),
    "one noisy group": ("square", lambda rng, X, s: 2 * s + (1 + 3 * X[:, -2]) * rng.standard_normal(len(s))),
    "skewed noise": ("square", lambda rng, X, s: 2 * s + rng.exponential(1, len(s))),
    "lognormal amounts": ("square", lambda rng, X, s: rng.lognormal(s / 2, 0.7)),
    "amounts that are mostly 0": ("square", lambda rng, X,
                                  s: (rng.random(len(s)) < expit(s - 2)) * rng.gamma(1, 900, len(s))),
    "ratings": ("square", lambda rng, X, s: np.clip(np.round(3.5 + s / 2 + rng.standard_normal(len(s)) / 2), 1, 5)),
    "rare counts, as a quantity": ("square", lambda rng, X, s: rng.poisson(0.15 * np.exp(s / 2))),
    "t(5) noise": ("huber", lambda rng, X, s: 2 * s + rng.standard_t(5, len(s))),
    "t(3) noise": ("huber", lambda rng, X, s: 2 * s + rng.standard_t(3, len(s))),
    "balanced classes": ("logistic", lambda rng, X, s: rng.random(len(s)) < expit(2 * s)),
    "clear classes": ("logistic", lambda rng, X, s: rng.random(len(s)) < expit(6 * s)),
    "a rare class": ("logistic", lambda rng, X, s: rng.random(len(s)) < expit(s - 2.5)),
    "counts": ("poisson", lambda rng, X, s: rng.poisson(np.exp(2 + s / 2))),
    "rare counts": ("poisson", lambda rng, X, s: rng.poisson(0.15 * np.exp(s / 2))),
    "overdispersed counts": ("poisson", lambda rng, X, s: rng.poisson(rng.gamma(1, np.exp(1.5 + s / 2)))),
    "counts with lognormal frailty": ("poisson", lambda rng, X, s: rng.poisson(rng.lognormal(1 + s / 2, 0.8))),
}


def draw(rng, name, n, d=5):
    X = rng.standard_normal((n, d))
    X[:, -2] = rng.random(n) < 0.2
    signal = X[:, :3].sum(axis=1) / np.sqrt(3)
    return X, 1.0 * CLEAN[name][1](rng, X, signal)
