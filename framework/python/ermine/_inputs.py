"""Arrays and frames into what the engine reads."""
from typing import Any

import numpy as np

from ._core import InputError
from ._result import Array


def as_doubles(values: Array, axes: int, name: str) -> Array:
    """No copy is made of C-ordered float64."""
    if values is None:
        return None
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        array = np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers ({error}). Encode text columns first") from None
    if array.ndim != axes:
        raise InputError(f"{name} has the shape {array.shape}. It must have {axes} axes")
    return array


def is_blank(labels: Array) -> Array:
    if labels.dtype.kind == "f":
        return np.isnan(labels)
    return np.array([label is None or str(label) in ("", "nan", "<NA>") for label in labels], dtype=bool)


def class_names(y: Array, fewest: int) -> Array:
    labels = np.asarray(y)
    classes = np.unique(labels if labels.dtype.kind in "iub" else labels[~is_blank(labels)])
    if not fewest <= len(classes) <= 2:
        raise InputError(f"two classes are needed, and y has {len(classes)} class(es): {classes[:8].tolist()}")
    return classes


def as_signs(y: Array, classes: Array) -> Array:
    """The later class is +1, and a blank label is NaN."""
    if y is None:
        return None
    labels = np.asarray(y)
    known = slice(None) if labels.dtype.kind in "iub" else ~is_blank(labels)
    signs = np.full(labels.shape, np.nan)
    signs[known] = np.where(labels[known] == classes[-1:], 1.0, np.where(labels[known] == classes[:1], -1.0, 0.0))
    if not signs.all():
        raise InputError(f"a test label is not among the training labels, {classes.tolist()}")
    return signs


def aligned(frame: Any, like: Any) -> Any:
    """Test columns go by name, where both have names."""
    return frame[list(like.columns)] if hasattr(frame, "columns") and hasattr(like, "columns") else frame
