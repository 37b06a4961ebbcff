"""Every loss, penalty and step, on shapes that nothing was tuned to. The target is not to be behind the baseline."""
import importlib
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn import linear_model

import baselines
from baselines import Array, seconds
from harness import ROOT, compare, ermine, job, limit, on_arrays

# Each loss's value and slope, and how its labels are made from a noisy signal.
LOSSES: dict[str, Any] = {
    "square": (lambda z, y: ((z - y) ** 2 / 2, z - y), lambda t: t),
    "logistic": (lambda z, y: (np.logaddexp(0, -y * z), -y * expit(-y * z)), np.sign),
    "huber": (lambda z, y: ((s := np.clip(z - y, -1, 1)) * (z - y - s / 2), s), lambda t: t),
    "pseudo_huber": (lambda z, y: ((r := np.hypot(1, z - y)) - 1, (z - y) / r), lambda t: t),
    "one_sided_logistic": (lambda z, y: (np.logaddexp(0, y - z), -expit(y - z)), lambda t: t),
    "poisson": (lambda z, y: ((e := np.exp(z)) - y * z, e - y), lambda t: np.floor(np.exp(t / 2))),
    "squared_hinge": (lambda z, y: ((u := np.maximum(0, 1 - y * z)) ** 2 / 2, -y * u), np.sign),
}
# Rows, features, the correlation between features, and lambda.
SHAPES = {"tiny": (40, 8, 0, 0.1), "tall": (12000, 40, 0, 0.01), "wide": (300, 3000, 0, 0.1),
          "square, weak": (700, 700, 0, 0.001), "correlated": (1500, 500, 0.8, 0.02)}


def rows(shape: str) -> tuple[Array, Array, float]:
    n, d, correlation, strength = SHAPES[shape]
    rng = np.random.default_rng(n)
    X = (1 - correlation) ** 0.5 * rng.standard_normal((n, d)) + correlation ** 0.5 * rng.standard_normal((n, 1))
    return X, X[:, :5].sum(axis=1) / 3 + rng.standard_normal(n) / 2, strength


def lbfgs(loss: str, X: Array, y: Array, strength: float, start: Array) -> Array:
    def objective(w: Array) -> tuple[float, Array]:
        value, slope = LOSSES[loss][0](X @ w, y)
        return value.mean() + strength / 2 * w @ w, X.T @ slope / len(y) + strength * w

    return minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 0, "gtol": 1e-8}).x


def settle() -> None:
    """NumPy's threads spin for a while after their work, and would take cores from ermine."""
    time.sleep(0.15)


@job
def losses(folder: Path) -> None:
    for shape in SHAPES:
        X, signal, strength = rows(shape)
        for loss, (_, labels) in LOSSES.items():
            y, zero, rest = labels(signal), np.zeros(X.shape[1]), X[1:].copy()
            spec = on_arrays(folder, X, y, loss=loss, penalty={"name": "ridge", "lambda": strength})
            settle()
            ours, w = ermine(folder, "run", spec, repeats=2), lbfgs(loss, X, y, strength, zero)
            compare(f"{shape}, {loss}, fit", ours["fit"], "L-BFGS",
                    seconds(lambda: lbfgs(loss, X, y, strength, zero), 2), 1)
            compare("  all deletions", ours["loo"], "refit loop",
                    len(y) * seconds(lambda: lbfgs(loss, rest, y[1:], strength, w), 1), 1)


def proximal_gradient(X: Array, y: Array, prox: Any) -> Array:
    """FISTA with restarts for the square loss, to optimality 1e-8."""
    top = np.ones(X.shape[1])
    for _ in range(10):
        top = X.T @ (X @ top) / np.linalg.norm(top)
    step, w, ahead, count = len(y) / (1.2 * np.linalg.norm(top)), 0 * top, 0 * top, 0
    while np.abs((new := prox(ahead - step * X.T @ (X @ ahead - y) / len(y), step)) - ahead).max() > 1e-8 * step:
        count = 0 if (ahead - new) @ (new - w) > 0 else count + 1
        ahead, w = new + count / (count + 3) * (new - w), new
    return new


def sparse_baselines(X: Array, y: Array) -> dict[str, tuple[str, Any]]:
    from scipy.stats import norm
    from sklearn.isotonic import isotonic_regression
    weights = norm.ppf(np.arange(1, X.shape[1] + 1) * 0.05 / X.shape[1])

    def groups(v: Array, step: float) -> Array:
        lengths = np.linalg.norm(v.reshape(-1, 4), axis=1).repeat(4) + 1e-300
        return v * np.maximum(0, 1 - step * 0.05 * 2 / lengths)

    def slope(v: Array, step: float) -> Array:
        order, sizes = np.argsort(-np.abs(v)), np.empty(len(v))
        sizes[order] = isotonic_regression(np.abs(v[order]) - step * 0.05 * weights / weights[0], increasing=False)
        return np.sign(v) * np.maximum(sizes, 0)

    settings: dict[str, Any] = {"fit_intercept": False, "tol": 1e-8, "max_iter": 100000}
    return {"{name: lasso, lambda: 0.05}": ("scikit-learn", lambda: linear_model.Lasso(0.05, **settings).fit(X, y)),
            "{name: elastic_net, l1: 0.05, l2: 0.05}":
                ("scikit-learn", lambda: linear_model.ElasticNet(0.1, **settings).fit(X, y)),
            "{name: group_lasso, lambda: 0.05, size: 4}": ("FISTA", lambda: proximal_gradient(X, y, groups)),
            "{name: slope, lambda: 0.05}": ("FISTA", lambda: proximal_gradient(X, y, slope))}


@job
def penalties(folder: Path) -> None:
    for shape in SHAPES:
        X, y, _ = rows(shape)
        spec = on_arrays(folder, X, y, loss="square", steps=["fit"])
        for penalty, (name, work) in sparse_baselines(X, y).items():
            settle()
            ours = ermine(folder, "run", spec, f"penalty={penalty}")
            compare(f"{shape}, {penalty[7:].split(',')[0]}, fit", ours["fit"], name, seconds(work, 2), 1)


@job
def steps(folder: Path) -> None:
    X, signal, _ = rows("correlated")
    y = np.sign(signal)
    ours = ermine(folder, "run", on_arrays(folder, X, y, loss="logistic", penalty="ridge", steps=["tune"]))
    compare("tune, logistic 1500 x 500", ours["tune"], "LogisticRegressionCV",
            seconds(lambda: linear_model.LogisticRegressionCV(Cs=20, max_iter=1000).fit(X, y), 1), 1)
    settle()
    ours = ermine(folder, "run", on_arrays(folder, X, signal, loss="square", penalty="ridge", steps=["tune", "infer"]))
    compare("tune, square 1500 x 500", ours["tune"], "RidgeCV",
            seconds(lambda: linear_model.RidgeCV(np.geomspace(1e-2, 1e5, 20)).fit(X, signal)), 1)

    def projected_intervals() -> Array:
        gram = X.T @ X
        duals, hat = X @ np.linalg.inv(gram), X @ np.linalg.inv(gram + 150 * np.eye(500))
        return np.sum(duals * (duals - hat @ (X.T @ duals)), axis=0), np.sum(duals * X), np.sum(hat * X)

    compare("infer, 1500 x 500", ours["infer"], "its products in NumPy", seconds(projected_intervals), 1)
    tall = [ROOT / "experiments/quickstart.yaml", "design={name: gaussian, d: 4, n: 400000, link: linear}",
            "loss=square"]
    plain, drawn = ermine(folder, "run", *tall, "figures=none"), ermine(folder, "run", *tall)
    table = np.random.default_rng(0).standard_normal((400000, 10))
    compare("everything but computing, for 400,000 rows of samples.csv",
            plain["command"] - plain["data"] - plain["fit"] - plain["loo"], "numpy.savetxt",
            seconds(lambda: np.savetxt(folder / "table.csv", table, "%.17g", ","), 1), 1)
    print(f"  three figures in three formats add {drawn['command'] - plain['command']:.2g} s")


def time_python_calls(folder: str) -> None:
    sys.path.insert(0, str(ROOT / "build/python"))
    package = importlib.import_module("ermine")
    X, y = np.load(f"{folder}/x.npy"), np.load(f"{folder}/y.npy")
    model = {"loss": "logistic", "penalty": {"name": "ridge", "lambda": 0.05}, "intercept": False, "standardize": False}
    settle()
    small, signs = X[:30, :5].copy(), y[:30].copy()
    inside = min(package.fit(small, signs, **model).summary["fit"]["seconds"] for _ in range(200))
    print(json.dumps({"fit": seconds(lambda: package.fit(X, y, **model)),
                      "loo": seconds(lambda: package.leave_one_out(X, y, **model)),
                      "overhead": seconds(lambda: package.fit(small, signs, **model).coef, 200) - inside}))


@job
def python(folder: Path) -> None:
    X, signal = baselines.gaussian(4000, 2000, np.random.default_rng(0))
    runner = ermine(folder, "run", on_arrays(folder, X, np.sign(signal), loss="logistic",
                                             penalty={"name": "ridge", "lambda": 0.05}))
    # The package in build/ is for Debian's Python, whichever runs the baselines.
    found = json.loads(subprocess.check_output(["/usr/bin/python3", __file__, folder]))
    limit("Python fit, 4000 x 2000", found["fit"] / runner["fit"], 1.1, "times the runner's computing")
    limit("Python leave_one_out", found["loo"] / (runner["fit"] + runner["loo"]), 1.1, "times the runner's computing")
    limit("Python overhead on a small fit", 1000 * found["overhead"], 0.2, "ms")


if __name__ == "__main__":
    time_python_calls(sys.argv[1])
