"""Simulated tables for the campaign on intervals. Feature 0 has no effect, and feature 1, of the same kind, has one."""
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

LOSSES = ("square", "huber", "logistic", "poisson")
SHAPES = ((400, 4), (200, 18), (64, 8), (200, 50), (120, 60))  # rows and features
ROWS_IN_A_CLUSTER = 5


@dataclass(frozen=True)
class Condition:
    features: str = "normal"  # or skewed; discrete; levels of one category; or rare: a dummy for 4% of the rows, or 8
    noise: str = "plain"  # or unequal, skewed, overdispersed
    clusters: bool = False
    weights: bool = False
    heavy_row: bool = False  # one row outweighs all the others
    sorted_rows: bool = False

    def suits(self, loss):
        return {"plain": True, "overdispersed": loss == "poisson", "skewed": loss == "square",
                "unequal": loss in ("square", "huber")}[self.noise]


CONDITIONS = {
    "plain": Condition(),
    "unequal spread": Condition(noise="unequal"),
    "skewed features": Condition("skewed"),
    "skewed features, unequal spread": Condition("skewed", "unequal"),
    "discrete features, sorted rows": Condition("discrete", sorted_rows=True),
    "levels of a category": Condition("levels"),
    "rare dummy": Condition("rare"),
    "rare dummy, unequal spread": Condition("rare", "unequal"),
    "rare dummy, skewed noise": Condition("rare", "skewed"),
    "overdispersion": Condition(noise="overdispersed"),
    "skewed features, overdispersion": Condition("skewed", "overdispersed"),
    "rare dummy, overdispersion": Condition("rare", "overdispersed"),
    "clusters": Condition(clusters=True),
    "clusters, unequal spread": Condition(noise="unequal", clusters=True),
    "weights": Condition(weights=True),
    "one heavy weight": Condition(weights=True, heavy_row=True),
    "weights, unequal spread": Condition(noise="unequal", weights=True),
}


def draw_features(rng, kind, n, d):
    if kind == "skewed":
        return rng.lognormal(0, 0.8, (n, d))
    if kind == "discrete":
        return 1.0 * (rng.random((n, d)) < 0.3)
    X = rng.standard_normal((n, d))
    if kind == "levels":  # features 0 to 2 are three of four levels
        X[:, :3] = np.arange(n)[:, None] % 4 == np.arange(3)
    if kind == "rare":
        count = max(8, n // 25)
        X[:, 0], X[:, 1] = np.arange(n) < count, np.arange(n) >= n - count
    return X


def draw_labels(rng, loss, condition, signal, null_feature, shared):
    n = len(signal)
    if loss == "logistic":
        return 1.0 * (rng.random(n) < expit(signal + shared))
    if loss == "poisson":
        frailty = rng.gamma(1, 1, n) if condition.noise == "overdispersed" else 1
        return rng.poisson(frailty * np.exp(0.7 + np.clip(signal, -3, 3) + shared / 2))
    noise = rng.standard_t(3, n) if loss == "huber" else rng.standard_normal(n)
    if condition.noise == "skewed":
        noise = rng.exponential(1, n) - 1
    if condition.noise == "unequal":
        noise *= 1 + 2 * null_feature if condition.features == "rare" else 0.4 + 0.6 * np.abs(null_feature)
    return signal + shared + noise


def draw(rng, loss, condition, n, d):
    """X, y, and further arguments of `ermine.intervals`."""
    X, shared, options = draw_features(rng, condition.features, n, d), 0, {}
    if condition.clusters:
        groups = rng.integers(0, n // ROWS_IN_A_CLUSTER, n)
        X[:, :2] = (X[:, :2] + 2 * rng.standard_normal((n, 2))[groups]) / np.sqrt(5)
        shared, options["groups"] = rng.standard_normal(n)[groups], groups
    if condition.weights:
        options["weights"] = rng.lognormal(0, 0.8, n)
        options["weights"][0] *= 100 if condition.heavy_row else 1
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    # The effect of feature 1 is about four standard errors of a plain least-squares or logistic fit.
    effect = {"logistic": 9, "poisson": 3.5}.get(loss, 4.5) / np.sqrt(n - d)
    signal = effect * standard[:, 1] + 0.3 * standard[:, 2] + 0.3 * standard[:, 3]
    if condition.features == "levels":  # level 0 and the reference lie well below the other two
        signal += 0.6 * standard[:, 2]
    y = draw_labels(rng, loss, condition, signal, X[:, 0], shared)
    order = np.argsort(y, kind="stable") if condition.sorted_rows else slice(None)
    return X[order], y[order], options
