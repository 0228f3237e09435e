"""Files and generators as River-style datasets."""

import os
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from . import _native
from ._settings import settings

Path = str | os.PathLike[str]


class Stream:
    """Rows as ``(x, y)`` pairs, from the start each time it is iterated.

    ``x`` is a dict of floats and strings, with None for a missing value, and ``y`` is a string or
    None. With a weight column, each row has a third item, ``{"w": weight}``, as River expects.
    Get one from :func:`read` or :func:`generate`.
    """

    def __init__(
        self, names: Sequence[Path], options: dict[str, object], limit: int | None, seed: int | None
    ) -> None:
        given = {key: value for key, value in options.items() if value is not None}
        self._source = _native.Source(names, settings(given), limit, seed)
        self._weighted = "weight" in given

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        rows = self._source.open()
        warn(rows.take_warnings())
        while row := rows.read():
            yield (row[0], row[1], {"w": row[2]}) if self._weighted else row[:2]
        warn(rows.take_warnings())


def warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def read(
    *paths: Path, limit: int | None = None, seed: int | None = None, **options: object
) -> Stream:
    """Reads CSV, TSV, ARFF or KEEL files, gzipped or not, one after another.

    The options are the command line's flags, with a list for one that is repeated:
    ``read("log.csv", target="state", ignore=["id", "date"], skip_bad_rows=True)``.
    """
    return Stream(paths, options, limit, seed)


def generate(
    generator: str, *, limit: int | None = None, seed: int | None = None, **parameters: object
) -> Stream:
    """A synthetic stream, such as ``generate("sea", function=2, limit=10_000)``.

    Without a limit most generators never end.
    """
    return Stream([_native.Source.generator(generator, settings(parameters))], {}, limit, seed)
