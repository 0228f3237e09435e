"""Freshet on Apache Spark. Install ``freshet-ml[spark]`` on the driver and on every executor.

String columns are categories; numeric, boolean, date and timestamp columns are numbers.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
from pyspark.sql import DataFrame, SparkSession, functions, types
from pyspark.sql.streaming.state import GroupState, GroupStateTimeout

from . import _native, learners
from ._classifier import Classifier

__all__ = ["compare", "fit", "test_then_train"]

_INTEGERS = types.ByteType | types.ShortType | types.IntegerType | types.LongType
_TIMES = types.DateType | types.TimestampType | types.TimestampNTZType


def compare(
    spark: SparkSession, grid: str | os.PathLike[str], out: str | os.PathLike[str]
) -> list[str]:
    """Runs a ``freshet compare`` grid, one Spark task for each cell, and writes the same report.

    The grid's files must be at the same paths on every executor; ``out`` is on the driver. Cells
    already finished there, by this function or by the command, are not run again. Returns a message
    for each cell that failed.
    """
    study = _native.Grid(grid, out)
    try:
        cells = study.pending()
        # Results are recorded between waves, so that a lost driver costs at most one wave.
        wave = 8 * spark.sparkContext.defaultParallelism
        for start in range(0, len(cells), wave):
            part = cells[start : start + wave]
            for result in spark.sparkContext.parallelize(part, len(part)).map(_run_cell).collect():
                study.record(result)
        return study.write_report()
    finally:
        # This unlocks the directory, even while a traceback keeps the frame alive.
        del study


def _run_cell(cell: str) -> str:
    return _native.Grid.run(cell)


def test_then_train(
    rows: DataFrame,
    model: Classifier,
    *,
    key: str,
    sequence: str,
    target: str,
    features: Sequence[str] | None = None,
) -> DataFrame:
    """Keeps one model for each key of a streaming frame; predicts each row and then learns it.

    Each key starts from a copy of ``model``, trained or not, and its rows are taken in the order of
    the integer column ``sequence``. The models live in Spark's state store, so a query with a
    ``checkpointLocation`` recovers them. ``features`` defaults to every other column.

    The result has the key, the sequence, the target, ``prediction`` and ``late``. A row is late if
    an earlier micro-batch held a row of its key that is not before it; it is still predicted and
    learned, in the order of its arrival.
    """
    if not isinstance(rows.schema[sequence].dataType, _INTEGERS):
        raise TypeError(f"the sequence column {sequence!r} must hold integers")
    selected, columns = _select(rows, [key, sequence, target], features)
    label_type = rows.schema[target].dataType
    output = types.StructType([rows.schema[name] for name in (key, sequence, target)])
    output.add("prediction", label_type).add("late", types.BooleanType())
    start = model.to_bytes()

    def update(_: Any, parts: Iterable[pd.DataFrame], state: GroupState) -> Iterator[pd.DataFrame]:
        saved, last = state.get if state.exists else (start, None)
        own = Classifier.from_bytes(saved)
        batch = pd.concat(parts, ignore_index=True).sort_values(sequence, kind="stable")
        if batch[sequence].isna().any():
            raise ValueError(f"a row of key {batch[key].iloc[0]!r} has no {sequence!r}")
        answers = batch[[key, sequence, target]].copy()
        predicted = own.test_then_train(batch[columns], _labels(batch[target], label_type))
        answers["prediction"] = pd.Series(predicted, index=batch.index, dtype=object)
        answers["late"] = False if last is None else batch[sequence] <= last
        newest = int(batch[sequence].iloc[-1])
        state.update((own.to_bytes(), newest if last is None else max(last, newest)))
        yield answers

    return selected.groupBy(key).applyInPandasWithState(
        update, output, "model binary, last long", "append", GroupStateTimeout.NoTimeout
    )


def fit(
    rows: DataFrame, model: Classifier, *, target: str, features: Sequence[str] | None = None
) -> Classifier:
    """Trains a mergeable learner on each partition, and returns the merged model.

    ``model`` gives the learner and its parameters, and is left as it is. The frame is read twice:
    first for its categories and labels, which all the parts must number alike.
    """
    mergeable = [name for name, entry in learners().items() if entry["mergeable"]]
    if model.learner.partition(":")[0].strip().lower().replace("_", "-") not in mergeable:
        raise ValueError(f"{model.learner!r} cannot be merged; these can: {', '.join(mergeable)}")
    if model.scale is not None:
        raise ValueError("a model with a scaler cannot be merged")
    selected, columns = _select(rows, [target], features)
    label_type = rows.schema[target].dataType
    nominal = [name for name in columns if selected.schema[name].dataType == types.StringType()]
    sets = selected.agg(*(functions.collect_set(selected[_quoted(n)]) for n in [target, *nominal]))
    labels, *categories = (sorted(values) for values in sets.collect()[0])
    blank = model.clone()
    for name in columns:
        blank._engine.add_feature(name, dict(zip(nominal, categories, strict=True)).get(name))
    blank._engine.add_labels(labels)
    start = blank.to_bytes()

    def train(parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        own = Classifier.from_bytes(start)
        for part in parts:
            own.partial_fit(part[columns], _labels(part[target], label_type))
        yield pd.DataFrame({"model": [own.to_bytes()]})

    for part in selected.mapInPandas(train, "model binary").toLocalIterator(True):
        blank.merge(Classifier.from_bytes(part.model))
    return blank


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _select(
    rows: DataFrame, others: list[str], features: Sequence[str] | None
) -> tuple[DataFrame, list[str]]:
    """The columns that are needed, each feature as strings or doubles whatever its nulls."""
    names = [name for name in rows.columns if name not in others] if features is None else features
    columns = [rows[_quoted(name)] for name in others]
    for name in names:
        kind, column = rows.schema[name].dataType, rows[_quoted(name)]
        if isinstance(kind, _TIMES):
            column = column.cast("timestamp").cast("double")
        elif isinstance(kind, types.NumericType | types.BooleanType):
            column = column.cast("double")
        elif not isinstance(kind, types.StringType):
            raise TypeError(f"column {name!r} is {kind.simpleString()}; leave it out of `features`")
        columns.append(column.alias(name))
    return rows.select(*columns), list(names)


def _labels(column: pd.Series, kind: types.DataType) -> pd.Series:
    """Spark hands over integers with a null among them as floats, which would be other labels."""
    return column.astype("Int64") if isinstance(kind, _INTEGERS) else column
