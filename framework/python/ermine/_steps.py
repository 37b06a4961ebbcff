"""Each function names a step, and hands it the caller's arrays."""
import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from . import _core
from ._inputs import aligned, as_doubles, as_signs, class_names
from ._result import Array, Result

Plugin = str | Mapping[str, Any]
"""A plugin's name, or a dictionary with `name` and its parameters."""

_folders: list[str] = []


@lru_cache(maxsize=None)
def _session() -> _core.Session:
    return _core.Session(_folders)


def add_plugin_path(folder: str | os.PathLike[str]) -> None:
    """Adds a folder of plugins, as --plugin-path does."""
    _core.Session([*_folders, os.fspath(folder)])
    _folders.append(os.fspath(folder))
    _session.cache_clear()


def _given(**settings: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


def _name(plugin: Plugin | None) -> str | None:
    return plugin.get("name") if isinstance(plugin, Mapping) else plugin


_two_classes: dict[tuple[str | None, str | None], bool] = {}


def _run_on(step: str, options: dict[str, Any], X: Array, y: Array, *, loss: Plugin = "square",
            penalty: Plugin = "none", metric: Plugin | None = None, intercept: bool = True, standardize: bool = True,
            weights: Array = None, X_test: Array = None, y_test: Array = None, covariance: Array = None,
            groups: Array = None, tune: bool | Mapping[str, Any] = False, seed: int = 0) -> Result:
    spec: dict[str, Any] = {"loss": loss, "penalty": penalty, "intercept": intercept, "standardize": standardize,
                            "seed": seed, "steps": {step: options}}
    if metric is not None:
        spec["metric"] = metric
    if tune:
        spec["steps"]["tune"] = {} if tune is True else tune
    key = _name(loss), _name(metric)
    if key not in _two_classes:
        _two_classes[key] = _session().needs_two_classes(spec)
    classes = None
    if _two_classes[key]:
        classes = class_names(y, 0 if step == "suggest" else 2)
        y, y_test = as_signs(y, classes), as_signs(y_test, classes)
    arrays = (as_doubles(X, 2, "X"), as_doubles(y, 1, "y"), as_doubles(weights, 1, "weights"),
              as_doubles(aligned(X_test, X), 2, "X_test"), as_doubles(y_test, 1, "y_test"),
              as_doubles(covariance, 2, "covariance"))
    names = [str(name) for name in getattr(X, "columns", ())]
    shown = [] if classes is None else ["", "", *map(str, classes)][-2:]
    native = _session().run_on(spec, arrays, names, shown, [] if groups is None else [str(name) for name in groups])
    return Result(native, X.index if hasattr(X, "iloc") else None, classes)


def fit(X: Array, y: Array, *, tolerance: float = 1e-8, **model: Any) -> Result:
    """Fits a model; see `Result.coef` and `Result.intercept`.

    Here and below, `model` takes loss="square", penalty="none", metric, intercept=True, standardize=True, weights,
    X_test, y_test, covariance, groups, tune=False and seed=0. `groups` names each row's group, for tuning and
    intervals. Of two class labels, the later in sort order is +1.
    """
    return _run_on("fit", {"tolerance": tolerance}, X, y, **model)


def leave_one_out(X: Array, y: Array, *, method: str = "auto", coefficients: Sequence[str] | str | None = None,
                  **model: Any) -> Result:
    """Deletes each row in turn; see `Result.samples`. Influence needs X_test and y_test."""
    return _run_on("loo", {"method": method, "coefficients": coefficients}, X, y, **model)


def intervals(X: Array, y: Array, *, level: float = 0.95, method: str = "auto", **model: Any) -> Result:
    """Estimates without the penalty's bias, intervals and p-values; see `Result.coefficients`."""
    return _run_on("infer", {"level": level, "method": method}, X, y, **model)


def select(X: Array, y: Array, *, selector: Plugin | None = None, start: int = 10, budget: int = 100, batch: int = 1,
           **model: Any) -> Result:
    """Simulates active learning on a labelled pool, judged on X_test and y_test; see `Result.chosen`."""
    model.setdefault("penalty", "ridge")
    return _run_on("select", _given(start=start, budget=budget, batch=batch, selector=selector), X, y, **model)


def suggest(X: Array, y: Array, *, batch: int = 10, selector: Plugin | None = None, **model: Any) -> Result:
    """The next rows to label, of those whose label is NaN or None; see `Result.chosen`."""
    model.setdefault("penalty", {"name": "ridge", "lambda": 0.05})
    return _run_on("suggest", _given(batch=batch, selector=selector), X, y, **model)


def theory(alpha: float, *, loss: Plugin, penalty: Plugin = "none", design: Mapping[str, Any] | None = None,
           metric: Plugin | None = None, **options: Any) -> Result:
    """The limit at n / d = alpha; see `Result.summary["theory"]` and the tables laws, spectrum and resolvent."""
    spec = {"design": {"name": "gaussian", "alpha": alpha, **(design or {})}, "loss": loss, "penalty": penalty,
            "steps": {"theory": options}, **_given(metric=metric)}
    return Result(_session().run(spec))


def run(spec: str | os.PathLike[str] | Mapping[str, Any], *overrides: str, out: str | os.PathLike[str] = "",
        overwrite: bool = False) -> Result:
    """Runs a spec, from a file or a dictionary, and writes its files as `ermine run` does."""
    given = dict(spec) if isinstance(spec, Mapping) else os.fspath(spec)
    return Result(_session().study(given, list(overrides), os.fspath(out), overwrite))
