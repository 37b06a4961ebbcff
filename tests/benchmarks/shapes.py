"""The survey's data: rows, a noisy signal to make labels from, and the ridge penalty's lambda."""
import gzip
from collections.abc import Iterator

import numpy as np

from harness import ROOT
from solvers import Array

# Rows, features, the correlation between features, and lambda. `large` has ten times the entries of `correlated`.
SYNTHETIC = {"tiny": (40, 8, 0, 0.1), "tall": (12000, 40, 0, 0.01), "wide": (300, 3000, 0, 0.1),
             "square": (700, 700, 0, 0.001), "correlated": (1500, 500, 0.8, 0.02), "large": (5000, 1500, 0.2, 0.02)}
# The columns that hold features, and lambda.
REAL = {"spam": (slice(0, -1), 0.001), "riboflavin": (slice(2, None), 0.1)}


def synthetic_rows(n: int, d: int, correlation: float) -> Array:
    rng = np.random.default_rng(n)
    return (1 - correlation) ** 0.5 * rng.standard_normal((n, d)) + correlation ** 0.5 * rng.standard_normal((n, 1))


def with_signal(name: str, X: Array, strength: float) -> tuple[str, Array, Array, float]:
    signal = X[:, :5].sum(axis=1) / 3 + np.random.default_rng(1).standard_normal(len(X)) / 2
    return f"{name} {len(X)} x {X.shape[1]}", X, np.clip(signal, -6, 6), strength


def shapes() -> Iterator[tuple[str, Array, Array, float]]:
    for name, (n, d, correlation, strength) in SYNTHETIC.items():
        yield with_signal(name, synthetic_rows(n, d, correlation), strength)
    for name, (columns, strength) in REAL.items():
        if not (path := ROOT.parent / f"shared/data/{name}.csv.gz").exists():
            print(f"skipped: {path.name} is not present")
            continue
        lines = gzip.decompress(path.read_bytes()).decode().splitlines()[1:]
        X = np.array([line.split(",")[columns] for line in lines], float)
        yield with_signal(name, (X - X.mean(axis=0)) / X.std(axis=0), strength)


def labels(loss: str, signal: Array) -> Array:
    if loss == "poisson":
        return np.floor(np.exp(signal / 2))
    return np.sign(signal) if loss in ("logistic", "squared_hinge") else signal
