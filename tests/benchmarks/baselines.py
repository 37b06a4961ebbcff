"""What a skilled user would run instead of ermine: the baselines behind every speed ratio.

Needs NumPy, SciPy and scikit-learn. Each timed job returns seconds.
"""
import warnings

import numpy as np
from scipy.linalg import blas, lapack, solve_triangular
from scipy.optimize import fsolve
from scipy.special import expit, roots_hermitenorm, roots_legendre
from sklearn import linear_model

from harness import seconds
from solvers import Array, elastic_prox, fista, lbfgs


def gaussian(n: int, d: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X, beta = rng.standard_normal((n, d)), rng.standard_normal(d)
    return X, X @ beta / np.linalg.norm(beta)


def logistic_fit(X: Array, y: Array, lam: float) -> float:
    return seconds(lambda: lbfgs("logistic", X, y, lam, np.zeros(X.shape[1])))


def logistic_refit_loop(X: Array, y: Array, lam: float, sample: int = 8) -> float:
    """Exact leave-one-out as published tools do it, warm-started; scaled up from `sample` rows."""
    w = lbfgs("logistic", X, y, lam, np.zeros(X.shape[1]))
    rest = [(np.delete(X, i, 0), np.delete(y, i)) for i in range(sample)]
    return seconds(lambda: [lbfgs("logistic", A, b, lam, w) for A, b in rest], 2) * len(y) / sample


def logistic_batched(X: Array, y: Array, lam: float, block: int = 200) -> float:
    """Exact leave-one-out by batched chord steps in double precision; set-up, plus one block scaled up."""
    n, d = X.shape
    w = lbfgs("logistic", X, y, lam, np.zeros(d))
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
    return seconds(lambda: linear_model.RidgeCV([lam * (len(y) - 1)], fit_intercept=False).fit(X, y))


def tune_ridge(X: Array, y: Array) -> float:
    return seconds(lambda: linear_model.RidgeCV(np.geomspace(1e-2, 1e5, 20), fit_intercept=False).fit(X, y))


def tune_logistic(X: Array, y: Array) -> float:
    """Five folds at scikit-learn's default tolerance, 1e-4."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # no set of options suits every version
        model = linear_model.LogisticRegressionCV(Cs=20, fit_intercept=False, max_iter=1000)
        return seconds(lambda: model.fit(X, y), 1)


def huber_intervals(X: Array, y: Array, lam: float) -> float:
    """The fit, and the `projected` corrections and standard errors of docs/intervals.md."""
    n, d = X.shape

    def work() -> tuple[Array, Array]:
        residuals = y - X @ lbfgs("huber", X, y, lam, np.zeros(d))
        psi, inside = np.clip(residuals, -1, 1), X[np.abs(residuals) < 1]
        inner, inverse = inside.T @ inside, np.linalg.inv(X.T @ X)
        root = np.linalg.cholesky(inner + n * lam * np.eye(d))
        damped = solve_triangular(root, inner, lower=True)
        response = inverse @ (inner - damped.T @ damped)  # G X'WX
        trace = len(inside) - np.trace(solve_triangular(root.T, damped)) - np.trace(response)
        traces = trace + np.sum(response * inverse, axis=1) / inverse.diagonal()
        pulls = inverse @ (X.T @ psi)
        outside = np.sum((psi - X @ pulls) ** 2)
        return (n - d + 1) * pulls / traces, np.sqrt((n - d + 1) * (inverse.diagonal() * outside + pulls ** 2)) / traces

    return seconds(work)


def logistic_limit(alpha: float, lam: float) -> tuple[float, float]:
    """The fixed point alone, for sign labels, by SciPy's root finder: its seconds, and m."""
    xi, xi_weights = roots_hermitenorm(60)
    nodes, node_weights = roots_legendre(60)
    margin = 4 * (nodes[:, None] + 1)  # by symmetry, only y = 1 and a positive margin
    weights = 4 * node_weights[:, None] * np.exp(-margin ** 2 / 2) * xi_weights / np.pi

    def excess(logs: Array) -> Array:
        m, s, V = np.exp(logs)
        r = start = m * margin + s * xi
        for _ in range(50):
            f = expit(-r)
            r = r - (step := (r - start - V * f) / (1 + V * f * (1 - f)))
            if np.abs(step).max() < 1e-10:
                break
        dual = np.sum(weights * f * (1 - f) / (1 + V * f * (1 - f)))
        new = [np.sum(weights * f * margin) + m * dual, np.sqrt(np.sum(weights * f * f) / alpha), 1 / alpha]
        return np.log(np.array(new) / (lam + dual)) - logs

    return seconds(lambda: fsolve(excess, np.zeros(3))), float(np.exp(fsolve(excess, np.zeros(3))[0]))


def huber_net(X: Array, y: Array, l1: float, l2: float, start: Array) -> Array:
    """Huber (delta 1) with elastic net, for standard Gaussian X, whose top eigenvalue is known."""
    top = 1.05 * (1 + (X.shape[1] / len(y)) ** 0.5) ** 2
    return fista(lambda z: np.clip(z - y, -1, 1), X, elastic_prox(l1, l2), top, start)


def sparse_problem(n: int, d: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X = rng.standard_normal((n, d))
    beta = rng.random(d) < 0.1
    return X, X @ beta / np.sqrt(beta.sum()) + rng.standard_t(2, n)


def huber_fit(X: Array, y: Array, l1: float, l2: float) -> float:
    return seconds(lambda: huber_net(X, y, l1, l2, np.zeros(X.shape[1])))


def huber_refit_loop(X: Array, y: Array, l1: float, l2: float, sample: int = 8) -> float:
    w = huber_net(X, y, l1, l2, np.zeros(X.shape[1]))
    rest = [(np.delete(X, i, 0), np.delete(y, i)) for i in range(sample)]
    return seconds(lambda: [huber_net(A, b, l1, l2, w) for A, b in rest], 2) * len(y) / sample


def margin_sampling(X: Array, y: Array, lam: float, queries: int) -> float:
    """A warm-started scikit-learn loop: 4 times quicker than modAL and 7 times quicker than scikit-activeml."""
    def loop() -> None:
        chosen = [*np.flatnonzero(y > 0)[:5], *np.flatnonzero(y < 0)[:5]]
        model = linear_model.LogisticRegression(fit_intercept=False, warm_start=True)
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
