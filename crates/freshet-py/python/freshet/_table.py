"""Arrays and data frames in the one form that the native code reads."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Features = Sequence[tuple[str, bool]]


class Table(NamedTuple):
    """Categories and labels are codes into their lists, with -1 for a missing one."""

    values: NDArray[np.float64]
    columns: list[str]
    categories: list[list[str] | None]
    codes: NDArray[np.int64] | None
    labels: list[Any]
    weights: NDArray[np.float64] | None


def table(X: Any, y: Any, sample_weight: Any, features: Features) -> Table:
    """Converts scikit-learn's arguments, given the name and kind of each known feature."""
    X = X.toarray() if hasattr(X, "toarray") else X
    values, columns, categories = (_frame if hasattr(X, "columns") else _array)(X, features)
    codes, labels = (None, []) if y is None else _labels(y)
    weights = None if sample_weight is None else np.ascontiguousarray(sample_weight, np.float64)
    return Table(values, columns, categories, codes, labels, weights)


_Columns = tuple[NDArray[np.float64], list[str], list[list[str] | None]]


def _array(X: Any, features: Features) -> _Columns:
    # NumPy would turn the numbers of a mixed list into strings.
    array = np.asarray(X)
    if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
        array = np.asarray(X, dtype=object)
    if array.ndim != 2:
        raise ValueError(f"X must have two dimensions, rows and columns, but has {array.ndim}")
    if features and array.shape[1] != len(features):
        raise ValueError(f"X has {array.shape[1]} features, but the model has {len(features)}")
    names = [name for name, _ in features] or [f"x{n + 1}" for n in range(array.shape[1])]
    if array.dtype.kind in "biuf" and not any(nominal for _, nominal in features):
        return np.ascontiguousarray(array, np.float64), names, [None] * len(names)
    return _by_column(len(array), names, list(array.T), features)


def _frame(frame: Any, features: Features) -> _Columns:
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise ValueError(f"X has two columns named {max(names, key=names.count)!r}")
    if absent := [name for name, _ in features if name not in names]:
        raise ValueError(f"X has no column {absent[0]!r}, which the model was trained with")
    columns = []
    for _, series in frame.items():
        if series.dtype.name == "category":
            columns.append(series.astype(str).where(series.notna(), None).to_numpy(object))
        elif series.dtype.kind == "M":
            columns.append(series.to_numpy("datetime64[us]"))
        elif isinstance(series.dtype, np.dtype) and series.dtype.kind != "O":
            columns.append(series.to_numpy())
        else:
            columns.append(series.to_numpy(object, na_value=None))
    return _by_column(len(frame), names, columns, features)


def _by_column(
    rows: int, names: list[str], columns: list[NDArray[Any]], features: Features
) -> _Columns:
    values, nominal = np.empty((rows, len(names))), dict(features)
    categories: list[list[str] | None] = []
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        if column.dtype.kind == "M":
            column = (column - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        items = column.tolist() if column.dtype.kind not in "biuf" or nominal.get(name) else None
        if items is not None and (
            nominal.get(name)
            or any(isinstance(item, str) for item in items)
            or all(_is_missing(item) for item in items)
        ):
            values[:, place], seen = _factorise(items)
            categories.append([_category(item) for item in seen])
            continue
        try:
            values[:, place] = column
        except (TypeError, ValueError) as error:
            raise TypeError(f"column {name!r} holds neither numbers nor strings: {error}") from None
        categories.append(None)
    return values, names, categories


def _category(item: object) -> str:
    """A whole number has one name, though a missing value makes its column one of floats."""
    return str(int(item) if isinstance(item, float) and item.is_integer() else item)


def _is_missing(item: object) -> bool:
    return item is None or (isinstance(item, float) and np.isnan(item))


def _factorise(items: list[Hashable]) -> tuple[NDArray[np.int64], list[Any]]:
    """Codes in order of first appearance, which is how a file's values are numbered."""
    code_of = dict.fromkeys(items, -1)
    seen = [item for item in code_of if not _is_missing(item)]
    code_of.update((item, code) for code, item in enumerate(seen))
    return np.fromiter(map(code_of.__getitem__, items), np.int64, len(items)), seen


def _labels(y: Any) -> tuple[NDArray[np.int64], list[Any]]:
    if hasattr(y, "isna") and y.isna().to_numpy().any():
        y = y.astype(object).where(y.notna(), None)
    array = np.asarray(y)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"y must have one label for each row, but its shape is {array.shape}")
    if array.dtype.kind in "iu" and len(array) and array.min() >= 0 and array.max() < 1 << 16:
        # Small integers are their own codes but for the order, so they need no Python objects.
        first = np.full(int(array.max()) + 1, len(array))
        np.minimum.at(first, array, np.arange(len(array)))
        order = np.argsort(first)
        return np.argsort(order)[array], order[: np.count_nonzero(first < len(array))].tolist()
    return _factorise(array.tolist())
