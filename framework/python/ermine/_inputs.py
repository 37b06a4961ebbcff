"""Arrays and frames into what the engine reads."""
from typing import Any

import numpy as np

from ._core import InputError
from ._result import Array


def unmasked(values: Array) -> Array:
    """A masked entry is a missing one: NaN among numbers, and None among words."""
    if not isinstance(values, np.ma.MaskedArray) or not np.any(values.mask):
        return values
    if values.dtype.kind in "biuf":
        return np.where(values.mask, np.nan, values.data)
    return np.where(values.mask, np.array(None), values.data.astype(object))


def as_list(values: Array) -> Array:
    """MATLAB has no arrays of one axis, so a single row or column stands for one."""
    array = np.asarray(unmasked(values))
    return array.ravel() if array.ndim == 2 and 1 in array.shape else array


def require_finite(array: Array, name: str, columns: Any) -> None:
    with np.errstate(all="ignore"):
        if np.isfinite(array.sum()):
            return
    for i, j in np.argwhere(~np.isfinite(array))[:1]:
        column = j + 1 if columns is None else repr(str(columns[j]))
        what = "missing" if np.isnan(array[i, j]) else "infinite"
        raise InputError(f"{name}, row {i + 1}, column {column}: the value is {what}. Fill it in, or leave the row out")


def as_doubles(values: Array, axes: int, name: str) -> Array:
    """No copy is made of C-ordered float64."""
    if values is None:
        return None
    columns = getattr(values, "columns", None)
    try:
        if hasattr(values, "toarray"):
            values = values.toarray()
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        if hasattr(values, "iloc") and values.isna().to_numpy().any():
            values = values.astype(object).where(values.notna(), np.nan)
        # The view drops a byte order that is spelled out, as scipy.io.loadmat spells it.
        array = np.ascontiguousarray(as_list(values) if axes == 1 else unmasked(values), dtype=np.float64).view("d")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers ({error}). Encode text columns first") from None
    if array.ndim != axes:
        raise InputError(f"{name} has the shape {array.shape}. It must have {axes} axes")
    if axes == 2:
        require_finite(array, name, columns)
    return array


def is_blank(labels: Array) -> Array:
    if labels.dtype.kind == "f":
        return np.isnan(labels)
    return np.array([label is None or str(label) in ("", "nan", "<NA>") for label in labels], dtype=bool)


def class_names(y: Array, fewest: int) -> Array:
    labels = as_list(y)
    classes = np.unique(labels if labels.dtype.kind in "iub" else labels[~is_blank(labels)])
    if not fewest <= len(classes) <= 2:
        raise InputError(f"two classes are needed, and y has {len(classes)} class(es): {classes[:8].tolist()}")
    return classes


def as_signs(y: Array, classes: Array) -> Array:
    """The later class is +1, and a blank label is NaN."""
    if y is None:
        return None
    labels = as_list(y)
    known = slice(None) if labels.dtype.kind in "iub" else ~is_blank(labels)
    signs = np.full(labels.shape, np.nan)
    signs[known] = np.where(labels[known] == classes[-1:], 1.0, np.where(labels[known] == classes[:1], -1.0, 0.0))
    if not signs.all():
        raise InputError(f"a test label is not among the training labels, {classes.tolist()}")
    return signs


def aligned(frame: Any, like: Any) -> Any:
    """Test columns go by name, where both have names."""
    return frame[list(like.columns)] if hasattr(frame, "columns") and hasattr(like, "columns") else frame
