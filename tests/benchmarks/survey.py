"""Every loss, penalty and step on every shape, through the runner and Python. The target is never to be behind."""
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import linear_model

import baselines
import solvers
from harness import ermine, in_python, job, on_arrays, seconds
from shapes import labels, shapes
from solvers import Array


def compare_both(what: str, runner: float, python: float, baseline: str, theirs: float) -> None:
    verdict = "" if theirs >= max(runner, python) else ", BEHIND"
    print(f"{what}: runner {runner:.3g} s, Python {python:.3g} s; {baseline}: {theirs:.3g} s; "
          f"ratios {theirs / runner:.3g} and {theirs / python:.3g}{verdict}", flush=True)


def fit_and_deletions(folder: Path, what: str, X: Array, y: Array, model: dict[str, Any],
                      rivals: dict[str, Callable[[Array, Array, Array], Array]]) -> None:
    """Each rival fits rows and labels from a start. The quickest at a job is its baseline."""
    ours = ermine(folder, "run", on_arrays(folder, X, y, **model), repeats=1)
    quick = ermine(folder, "run", folder / "spec.yaml", "steps=[fit]")
    calls = {function: in_python(folder, function, **model)["call"] for function in ("fit", "leave_one_out")}
    zero, rest = np.zeros(X.shape[1]), X[1:].copy()
    theirs, name = min((seconds(lambda: rival(X, y, zero), 2), name) for name, rival in rivals.items())
    compare_both(f"{what}, fit", quick["fit"], calls["fit"], name, theirs)
    w = rivals[name](X, y, zero)
    refit = min(seconds(lambda: rival(rest, y[1:], w), 1) for rival in rivals.values())
    compare_both(f"{what}, deletions", ours["fit"] + ours["loo"], calls["leave_one_out"], "refit loop", len(y) * refit)


@job
def losses(folder: Path) -> None:
    for shape, X, signal, strength in shapes():
        for loss in solvers.LOSSES:
            fit_and_deletions(folder, f"{shape}, {loss}", X, labels(loss, signal),
                              {"loss": loss, "penalty": {"name": "ridge", "lambda": strength}},
                              {"L-BFGS": lambda X, y, start: solvers.lbfgs(loss, X, y, strength, start)})


def coordinate_descent(l1: float, l2: float) -> Callable[[Array, Array, Array], Array]:
    def solve(X: Array, y: Array, start: Array) -> Array:
        model = linear_model.ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), fit_intercept=False, tol=1e-8,
                                        max_iter=100000, warm_start=True)
        model.coef_ = start.copy()
        return model.fit(X, y).coef_

    return solve


@job
def penalties(folder: Path) -> None:
    for shape, X, y, _ in shapes():
        d, top = X.shape[1], solvers.top_eigenvalue(X)
        cases: list[tuple[dict[str, Any], solvers.Prox]] = [
            ({"name": "lasso", "lambda": 0.05}, solvers.elastic_prox(0.05, 0)),
            ({"name": "elastic_net", "l1": 0.05, "l2": 0.05}, solvers.elastic_prox(0.05, 0.05)),
            ({"name": "group_lasso", "lambda": 0.05, "size": 4}, solvers.group_prox(0.05, 4, d)),
            ({"name": "slope", "lambda": 0.05}, solvers.slope_prox(0.05, d))]
        for penalty, prox in cases:
            # FISTA is given its step for free.
            rivals = {"FISTA": lambda X, y, start: solvers.fista(lambda z: z - y, X, prox, top, start)}
            if penalty["name"] in ("lasso", "elastic_net"):
                rivals["scikit-learn"] = coordinate_descent(0.05, penalty.get("l2", 0))
            fit_and_deletions(folder, f"{shape}, {penalty['name']}", X, y, {"loss": "square", "penalty": penalty},
                              rivals)


@job
def steps(folder: Path) -> None:
    for shape, X, signal, strength in shapes():
        ridge = {"name": "ridge", "lambda": strength}
        for loss, name, rival in (("square", "RidgeCV", baselines.tune_ridge),
                                  ("logistic", "LogisticRegressionCV", baselines.tune_logistic)):
            y = labels(loss, signal)
            ours = ermine(folder, "run", on_arrays(folder, X, y, loss=loss, penalty=ridge, steps=["tune"]))
            compare_both(f"{shape}, {loss}, tune", ours["tune"] + ours["fit"],
                         in_python(folder, "fit", loss=loss, penalty=ridge, tune=True)["call"], name, rival(X, y))
        if len(X) >= X.shape[1] + 20:
            ours = ermine(folder, "run", on_arrays(folder, X, signal, loss="huber", penalty=ridge,
                                                   steps=[{"infer": {"method": "projected"}}]))
            compare_both(f"{shape}, huber, infer", ours["fit"] + ours["infer"],
                         in_python(folder, "intervals", loss="huber", penalty=ridge, method="projected")["call"],
                         "NumPy", baselines.huber_intervals(X, signal, strength))
        queries = min(100, len(X) // 2)
        model: dict[str, Any] = {"loss": "logistic", "penalty": ridge, "test_rows": True}
        choice = {"selector": "margin", "start": 10, "budget": 10 + queries}
        ours = ermine(folder, "run", on_arrays(folder, X, np.sign(signal), steps=[{"select": choice}], **model))
        compare_both(f"{shape}, logistic, select", ours["select"],
                     in_python(folder, "select", **choice, **model)["call"], "scikit-learn loop",
                     baselines.margin_sampling(X, np.sign(signal), strength, queries))
