from functools import cached_property
from typing import Any

import numpy as np

from . import _core

Array = Any  # a NumPy array, or a pandas object where a frame was given


class Result:
    """A run's summary and tables, with the names that they have in the output files.

    A table is a pandas frame if X was one, and else a dictionary of arrays. An undefined value is NaN.
    """

    def __init__(self, native: _core.Results, index: Any = None, classes: Array = None) -> None:
        self._native, self._index = native, index
        self.classes = classes
        """The labels that stand for -1 and +1, or None."""
        if native.failure:
            raise _core.ComputeError(native.failure)

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self._native.summary()

    @property
    def notes(self) -> list[str]:
        return self._native.notes

    @property
    def table_names(self) -> list[str]:
        return self._native.table_names()

    def _columns(self, name: str) -> dict[str, Array]:
        columns: dict[str, Array] = {key: np.frombuffer(cells) if isinstance(cells, bytearray) else np.array(cells)
                                     for key, cells in self._native.table(name).items()}
        if "row" in columns:
            columns["row"] = columns["row"].astype(int)
        return columns

    def table(self, name: str) -> Any:
        """`row` counts from 1, as in the files."""
        columns = self._columns(name)
        if self._index is None:
            return columns
        import pandas
        if "row" in columns:
            columns.pop("id", None)
            return pandas.DataFrame(columns, index=self._index[columns["row"] - 1])
        return pandas.DataFrame(columns, index=columns.pop("name", None))

    @cached_property
    def samples(self) -> Any:
        return self.table("samples")

    @cached_property
    def coefficients(self) -> Any:
        return self.table("coefficients")

    @property
    def coef(self) -> Array:
        return self._columns("coefficients")["estimate"][-self.summary["data"]["d"]:]

    @property
    def intercept(self) -> float:
        estimates = self._columns("coefficients")["estimate"]
        return float(estimates[0]) if len(estimates) > self.summary["data"]["d"] else 0.0

    @property
    def chosen(self) -> Array:
        """After `select` or `suggest`, the chosen rows' positions in X, from 0."""
        return self._columns("selected" if "select" in self.summary else "suggestions")["row"] - 1

    def __repr__(self) -> str:
        return self._native.text()
