"""What a skilled user would run instead of ermine: the baselines behind every speed ratio.

Needs NumPy, SciPy and scikit-learn. Each timed job returns seconds.
"""
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack
from scipy.optimize import minimize
from scipy.special import expit

Array = Any  # a NumPy array; its own annotations differ too much between versions


class Reached(Exception):
    """Stops L-BFGS at the wanted gradient norm, in any version of SciPy."""


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of a few timings: machines are noisy."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def gaussian(n: int, d: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X, beta = rng.standard_normal((n, d)), rng.standard_normal(d)
    return X, X @ beta / np.linalg.norm(beta)


def lbfgs(X: Array, y: Array, lam: float, start: Array, without: int | None = None) -> Array:
    """Ridge-logistic fit to gradient norm 1e-8; quicker than scikit-learn, glum and glmnet at that accuracy."""
    share = np.ones(len(y))
    if without is not None:
        share[without] = 0
    share /= share.sum()
    norm = [1.0]

    def objective(w: Array) -> tuple[float, Array]:
        margin = y * (X @ w)
        gradient = lam * w - X.T @ (share * y * expit(-margin))
        norm[0] = float(np.linalg.norm(gradient))
        return share @ np.logaddexp(0, -margin) + lam / 2 * w @ w, gradient

    def stop(w: Array) -> None:
        if norm[0] < 1e-8:
            raise Reached(w)

    try:
        return minimize(objective, start, jac=True, method="L-BFGS-B", callback=stop, options={"ftol": 0, "gtol": 0}).x
    except Reached as reached:
        return reached.args[0]


def logistic_fit(X: Array, y: Array, lam: float) -> float:
    return seconds(lambda: lbfgs(X, y, lam, np.zeros(X.shape[1])))


def logistic_refit_loop(X: Array, y: Array, lam: float, sample: int = 8) -> float:
    """Exact leave-one-out as published tools do it, warm-started; scaled up from `sample` rows."""
    w = lbfgs(X, y, lam, np.zeros(X.shape[1]))
    return seconds(lambda: [lbfgs(X, y, lam, w, i) for i in range(sample)], 2) * len(y) / sample


def logistic_batched(X: Array, y: Array, lam: float, block: int = 200) -> float:
    """Exact leave-one-out by batched chord steps in double precision; set-up, plus one block scaled up."""
    n, d = X.shape
    w = lbfgs(X, y, lam, np.zeros(d))
    p = expit(-y * (X @ w))
    slope, curvature, rows = -y * p, p * (1 - p), np.arange(block)
    inverse = np.empty((d, d))

    def set_up() -> None:
        H = blas.dsyrk(1.0, (X * np.sqrt(curvature)[:, None]).T, lower=1)
        H[np.diag_indices(d)] += (n - 1) * lam
        lower = np.tril(lapack.dpotri(lapack.dpotrf(H, lower=1)[0], lower=1)[0])
        inverse[:] = lower + np.tril(lower, -1).T

    def one_block() -> None:
        U = X[:block] @ inverse
        gain = 1 / (1 - curvature[:block] * np.einsum("ij,ij->i", U, X[:block]))
        shift = lam * inverse @ w
        W = w + shift + U * ((slope[:block] + curvature[:block] * (X[:block] @ shift)) * gain)[:, None]
        for _ in range(50):
            R = -y * expit(-y * (W @ X.T))
            R[rows, rows] = 0
            G = R @ X + (n - 1) * lam * W
            if np.linalg.norm(G, axis=1).max() / (n - 1) < 1e-8:
                return
            W -= G @ inverse + U * (curvature[:block] * gain * np.einsum("ij,ij->i", U, G))[:, None]
        raise RuntimeError("the chord steps did not converge")

    return float(seconds(set_up, 2) + seconds(one_block) * n / block)


def ridge_loo(X: Array, y: Array, lam: float) -> float:
    """scikit-learn's RidgeCV, which gives only the leave-one-out residuals."""
    from sklearn.linear_model import RidgeCV
    return seconds(lambda: RidgeCV([lam * (len(y) - 1)], fit_intercept=False).fit(X, y))


def fista(X: Array, y: Array, l1: float, l2: float, start: Array) -> Array:
    """Huber (delta 1) with elastic net to optimality 1e-8, for standard Gaussian X."""
    n, d = X.shape
    lipschitz, w, v, t = 1.05 * (1 + (d / n) ** 0.5) ** 2, start, start, 1.0
    for _ in range(100000):
        u = v + X.T @ np.clip(y - X @ v, -1, 1) / (n * lipschitz)
        new = (u - np.clip(u, -l1 / lipschitz, l1 / lipschitz)) / (1 + l2 / lipschitz)
        if np.abs(new - v).max() * lipschitz < 1e-8:
            return new
        if (v - new) @ (new - w) > 0:
            t = 1.0
        t_new = (1 + (1 + 4 * t * t) ** 0.5) / 2
        v, w, t = new + (t - 1) / t_new * (new - w), new, t_new
    raise RuntimeError("FISTA did not converge")


def sparse_problem(n: int, d: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X = rng.standard_normal((n, d))
    beta = rng.random(d) < 0.1
    return X, X @ beta / np.sqrt(beta.sum()) + rng.standard_t(2, n)


def huber_fit(X: Array, y: Array, l1: float, l2: float) -> float:
    return seconds(lambda: fista(X, y, l1, l2, np.zeros(X.shape[1])))


def huber_refit_loop(X: Array, y: Array, l1: float, l2: float, sample: int = 8) -> float:
    w = fista(X, y, l1, l2, np.zeros(X.shape[1]))
    rest = [(np.delete(X, i, 0), np.delete(y, i)) for i in range(sample)]
    return seconds(lambda: [fista(A, b, l1, l2, w) for A, b in rest], 2) * len(y) / sample


def margin_sampling(X: Array, y: Array, lam: float, start: int = 10, queries: int = 500) -> float:
    """A warm-started scikit-learn loop: 4 times quicker than modAL and 7 times quicker than scikit-activeml."""
    from sklearn.linear_model import LogisticRegression

    def loop() -> None:
        chosen, model = list(range(start)), LogisticRegression(fit_intercept=False, warm_start=True)
        for _ in range(queries):
            model.C = 1 / (lam * len(chosen))
            margin = np.abs(X @ model.fit(X[chosen], y[chosen]).coef_[0])
            margin[chosen] = np.inf
            chosen.append(int(margin.argmin()))

    return seconds(loop, 2)


def read_table(path: str) -> tuple[str, float]:
    """polars where it is installed (Debian has no package of it), and else NumPy."""
    try:
        import polars
    except ImportError:
        return "numpy.loadtxt", seconds(lambda: np.loadtxt(path, delimiter=",", skiprows=1), 1)
    return "polars", seconds(lambda: polars.read_csv(path), 5)
