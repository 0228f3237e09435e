"""Test-then-train over a whole stream."""

import json
import time
from typing import Any

from . import _native
from ._classifier import Classifier
from ._settings import settings
from ._stream import Path, Stream, read, warn


def evaluate(
    stream: Stream | Path,
    model: Classifier | str = _native.DEFAULT_LEARNER,
    *,
    delay: int = 0,
    warm_up: int = 0,
    proba: bool = False,
) -> dict[str, Any]:
    """Predicts each row and then learns it, at native speed and without the GIL.

    ``model`` is a learner string, or a classifier, which is left trained. Each label is learned
    ``delay`` rows late, the first ``warm_up`` rows are not scored, and ``proba`` adds AUC, log-loss
    and calibration error. The result has the keys of ``freshet evaluate --json``.
    """
    start = time.perf_counter()
    rows = stream if isinstance(stream, Stream) else read(stream)
    classifier = Classifier(model) if isinstance(model, str) else model
    protocol = settings({"delay": delay, "warm_up": warm_up, "probabilities": proba})
    summary, warnings = classifier._engine.evaluate(rows._source, protocol)
    warn(warnings)
    return {**json.loads(summary), "total_seconds": time.perf_counter() - start}
