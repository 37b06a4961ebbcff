"""Estimators for scikit-learn. With `leave_one_out=True`, `samples_` has each row's measures after a fit."""
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import validation
from sklearn.utils.multiclass import type_of_target

from . import _steps
from ._result import Array
from ._steps import Plugin


class _LinearModel(BaseEstimator):  # type: ignore[misc]
    def __init__(self, loss: Plugin, penalty: Plugin, intercept: bool, standardize: bool, tune: bool,
                 leave_one_out: bool) -> None:
        self.loss, self.penalty, self.intercept, self.standardize = loss, penalty, intercept, standardize
        self.tune, self.leave_one_out = tune, leave_one_out

    def _checked(self, *arrays: Array, **options: Any) -> Any:
        if hasattr(validation, "validate_data"):  # from scikit-learn 1.6 on
            return validation.validate_data(self, *arrays, **options)
        return self._validate_data(*arrays, **options)

    def _fit(self, X: Array, y: Array) -> None:
        settings = {key: getattr(self, key) for key in ("loss", "penalty", "intercept", "standardize", "tune")}
        result = _steps.leave_one_out(X, y, **settings) if self.leave_one_out else _steps.fit(X, y, **settings)
        self.coef_, self.intercept_ = np.nan_to_num(result.coef), result.intercept
        self.samples_ = result.samples

    def _linear(self, X: Array) -> Array:
        validation.check_is_fitted(self)
        return self._checked(X, reset=False) @ self.coef_ + self.intercept_


class Regressor(RegressorMixin, _LinearModel):  # type: ignore[misc]
    """`predict` gives x.w plus the intercept: for the Poisson loss, the logarithm of the mean."""

    def __init__(self, loss: Plugin = "square", penalty: Plugin = "ridge", intercept: bool = True,
                 standardize: bool = True, tune: bool = False, leave_one_out: bool = True) -> None:
        super().__init__(loss, penalty, intercept, standardize, tune, leave_one_out)

    def fit(self, X: Array, y: Array) -> "Regressor":
        self._fit(*self._checked(X, y, y_numeric=True, ensure_min_samples=2))
        return self

    def predict(self, X: Array) -> Array:
        return self._linear(X)


class Classifier(ClassifierMixin, _LinearModel):  # type: ignore[misc]
    """For two classes."""

    def __init__(self, loss: Plugin = "logistic", penalty: Plugin = "ridge", intercept: bool = True,
                 standardize: bool = True, tune: bool = False, leave_one_out: bool = True) -> None:
        super().__init__(loss, penalty, intercept, standardize, tune, leave_one_out)

    def fit(self, X: Array, y: Array) -> "Classifier":
        X, y = self._checked(X, y, ensure_min_samples=2)
        if (kind := type_of_target(y)) != "binary":
            raise ValueError(f"Unknown label type: {kind}. Only binary classification is supported.")
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("Two classes are needed, and y has one class.")
        self._fit(X, np.where(y == self.classes_[1], 1.0, -1.0))
        return self

    def decision_function(self, X: Array) -> Array:
        return self._linear(X)

    def predict(self, X: Array) -> Array:
        positive = self._linear(X) > 0
        return self.classes_[positive.astype(int)]

    def _more_tags(self) -> dict[str, bool]:
        return {"binary_only": True}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
