"""Arrays and data frames in the one form that the native code reads."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Features = Sequence[tuple[str, bool]]


class Table(NamedTuple):
    """The values are one matrix, or a list of columns, whichever needs no copy.

    Categories and labels are codes into their lists, with -1 for a missing one. The lists are in
    order of first appearance, which is how a file's values are numbered; for 8-bit codes the
    native code finds that order.
    """

    values: NDArray[np.float64] | list[NDArray[Any]]
    rows: int
    columns: list[str]
    categories: list[list[str] | None]
    codes: NDArray[np.int64] | None
    labels: list[Any]
    weights: NDArray[np.float64] | None


def table(X: Any, y: Any, sample_weight: Any, features: Features) -> Table:
    """Converts scikit-learn's arguments, given the name and kind of each known feature."""
    codes, labels = (None, []) if y is None else _labels(y)
    weights = None if sample_weight is None else np.ascontiguousarray(sample_weight, np.float64)
    nominal = {name for name, is_nominal in features if is_nominal}
    if hasattr(X, "columns"):
        names, columns = _frame_names(X, features), [series for _, series in X.items()]
    else:
        X = _array(X.toarray() if hasattr(X, "toarray") else X)
        names, columns = _array_names(X, features), list(X.T)
        if X.dtype.kind in "biuf" and not nominal:
            matrix = np.ascontiguousarray(X, np.float64)
            return Table(matrix, len(X), names, [None] * len(names), codes, labels, weights)
    pairs = [_column(n, column, n in nominal) for n, column in zip(names, columns, strict=True)]
    values, categories = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return Table(values, len(X), names, categories, codes, labels, weights)


def _array(X: Any) -> NDArray[Any]:
    array = np.asarray(X)
    # NumPy turns the numbers of a mixed list into strings.
    if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
        array = np.asarray(X, dtype=object)
    if array.ndim != 2:
        raise ValueError(f"X must have two dimensions, rows and columns, but has {array.ndim}")
    return array


def _array_names(array: NDArray[Any], features: Features) -> list[str]:
    if features and array.shape[1] != len(features):
        raise ValueError(f"X has {array.shape[1]} features, but the model has {len(features)}")
    return [name for name, _ in features] or [f"x{n + 1}" for n in range(array.shape[1])]


def _frame_names(frame: Any, features: Features) -> list[str]:
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise ValueError(f"X has two columns named {max(names, key=names.count)!r}")
    if absent := sorted({name for name, _ in features} - set(names)):
        raise ValueError(f"X has no column {absent[0]!r}, which the model was trained with")
    return names


def _column(name: str, column: Any, nominal: bool) -> tuple[NDArray[Any], list[str] | None]:
    """A series or array as numbers, or as codes and their categories."""
    if column.dtype.name == "category":
        nominal, own = True, column.array
        if own.codes.dtype == np.int8:
            return np.ascontiguousarray(own.codes), list(map(_category, own.categories.tolist()))
    if nominal or column.dtype.kind in "OUS":
        codes, seen = _factorise(column)
        # A column with no value at all does not tell its kind, and has no categories.
        if nominal or not seen or any(isinstance(item, str) for item in seen):
            return codes, [_category(item) for item in seen]
    if column.dtype.kind == "M":
        moments = np.asarray(column, "datetime64[us]")
        return (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"), None
    try:
        if hasattr(column, "to_numpy") and column.dtype != np.float64:
            column = column.to_numpy(np.float64, na_value=np.nan)
        return np.ascontiguousarray(column, np.float64), None
    except (TypeError, ValueError) as error:
        raise TypeError(f"column {name!r} holds neither numbers nor strings: {error}") from None


def _category(item: object) -> str:
    """A whole number has one name, though a missing value makes its column one of floats."""
    return str(int(item) if isinstance(item, float) and item.is_integer() else item)


def _factorise(column: Any) -> tuple[NDArray[np.int64], list[Any]]:
    if hasattr(column, "factorize"):
        codes, distinct = column.factorize()
        return codes.astype(np.int64, copy=False), distinct.tolist()
    if column.dtype.kind in "iu" and len(column) and 0 <= column.min() <= column.max() < 1 << 16:
        # Small integers are their own codes but for the order, so they need no Python objects.
        first = np.full(int(column.max()) + 1, len(column))
        np.minimum.at(first, column, np.arange(len(column)))
        order = np.argsort(first)
        return np.argsort(order)[column], order[: np.count_nonzero(first < len(column))].tolist()
    items = column.tolist()
    code_of = dict.fromkeys(items, -1)
    seen = [x for x in code_of if not (x is None or (isinstance(x, float) and np.isnan(x)))]
    code_of.update((item, code) for code, item in enumerate(seen))
    return np.fromiter(map(code_of.__getitem__, items), np.int64, len(items)), seen


def _labels(y: Any) -> tuple[NDArray[np.int64], list[Any]]:
    labels = y if hasattr(y, "factorize") else np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise ValueError(f"y must have one label for each row, but its shape is {labels.shape}")
    return _factorise(labels)
