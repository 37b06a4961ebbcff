"""The general solvers that baselines are made of. Each stops where ermine does: at a gradient of length 1e-8."""
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import norm
from sklearn.isotonic import isotonic_regression

Array = Any  # a NumPy array; its own annotations differ too much between versions
Prox = Callable[[Array, float], Array]

# Each loss's value and slope.
LOSSES: dict[str, Callable[[Array, Array], tuple[Array, Array]]] = {
    "square": lambda z, y: ((z - y) ** 2 / 2, z - y),
    "logistic": lambda z, y: (np.logaddexp(0, -y * z), -y * expit(-y * z)),
    "huber": lambda z, y: ((s := np.clip(z - y, -1, 1)) * (z - y - s / 2), s),
    "pseudo_huber": lambda z, y: ((r := np.hypot(1, z - y)) - 1, (z - y) / r),
    "one_sided_logistic": lambda z, y: (np.logaddexp(0, y - z), -expit(y - z)),
    "poisson": lambda z, y: ((e := np.exp(z)) - y * z, e - y),
    "squared_hinge": lambda z, y: ((u := np.maximum(0, 1 - y * z)) ** 2 / 2, -y * u),
}


class Reached(Exception):
    """Stops L-BFGS at the wanted gradient, in any version of SciPy."""


def lbfgs(loss: str, X: Array, y: Array, ridge: float, start: Array) -> Array:
    """For the logistic loss, quicker than scikit-learn, glum and glmnet at this accuracy. It may also stop early,
    when the objective's rounding hides its progress."""
    def objective(w: Array) -> tuple[float, Array]:
        value, slope = LOSSES[loss](X @ w, y)
        gradient = X.T @ slope / len(y) + ridge * w
        if np.linalg.norm(gradient) < 1e-8:
            raise Reached(w.copy())
        return value.mean() + ridge / 2 * w @ w, gradient

    try:
        with np.errstate(over="ignore", invalid="ignore"):
            return minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 0, "gtol": 0}).x
    except Reached as reached:
        return reached.args[0]


def top_eigenvalue(X: Array) -> float:
    """A little above that of X'X / n."""
    top = np.ones(X.shape[1])
    for _ in range(10):
        top = X.T @ (X @ top) / np.linalg.norm(top)
    return float(1.2 * np.linalg.norm(top) / len(X))


def fista(slope: Callable[[Array], Array], X: Array, prox: Prox, lipschitz: float, start: Array) -> Array:
    """With restarts. `slope` is that of the loss, from the predictions."""
    step, w, ahead, count = 1 / lipschitz, start, start, 0
    for _ in range(1000000):
        new = prox(ahead - X.T @ slope(X @ ahead) * (step / len(X)), step)
        if np.linalg.norm(new - ahead) < 1e-8 * step:
            return new
        count = 0 if (ahead - new) @ (new - w) > 0 else count + 1
        ahead, w = new + count / (count + 3) * (new - w), new
    raise RuntimeError("FISTA did not converge")


def elastic_prox(l1: float, l2: float) -> Prox:
    return lambda v, step: (v - np.clip(v, -step * l1, step * l1)) / (1 + step * l2)


def group_prox(strength: float, size: int, d: int) -> Prox:
    groups = np.arange(d) // size
    thresholds = strength * np.sqrt(np.bincount(groups))

    def prox(v: Array, step: float) -> Array:
        return v * np.maximum(0, 1 - step * thresholds / np.sqrt(np.bincount(groups, v * v) + 1e-300))[groups]

    return prox


def slope_prox(strength: float, d: int) -> Prox:
    quantiles = norm.ppf(np.arange(1, d + 1) * 0.05 / d)
    weights = strength * quantiles / quantiles[0]

    def prox(v: Array, step: float) -> Array:
        order, sizes = np.argsort(-np.abs(v)), np.empty(d)
        sizes[order] = isotonic_regression(np.abs(v[order]) - step * weights, increasing=False)
        return np.sign(v) * np.maximum(sizes, 0)

    return prox
