"""One class with River's interface and scikit-learn's."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._explanation import Explanation
from ._settings import settings
from ._table import table

# River recognises a classifier by its base class.
if not TYPE_CHECKING and find_spec("river"):
    from river.base import Classifier as _Base
else:
    _Base = object

_OWN = ("learner", "seed", "scale", "threads")


class Classifier(_Base):
    """Any Freshet learner: ``Classifier("kue", seed=1, members=20)``.

    Args:
        learner: A name from :func:`freshet.learners`, or a whole learner string.
        seed: The seed, if the learner draws random numbers.
        scale: ``"min-max"``, ``"standard"`` or ``"yeo-johnson"``, by the rows seen so far.
        threads: Threads for an ensemble's batch calls. Any number gives the same results.
        **parameters: The learner's own parameters, and ``preset``.

    Numbers are numeric features, strings are categories, and None or NaN is missing. Keys,
    categories and labels are told apart by their ``str``, and may first appear at any time.
    """

    def __init__(
        self,
        learner: str = _native.DEFAULT_LEARNER,
        *,
        seed: int | None = None,
        scale: str | None = None,
        threads: int = 1,
        **parameters: object,
    ) -> None:
        self.learner, self.seed, self.scale, self.threads = learner, seed, scale, threads
        self.parameters = parameters
        self._reset()

    def _reset(self) -> None:
        own = settings(self.parameters)
        self._engine = _native.Engine(self.learner, own, self.seed, self.scale, self.threads)

    # Rows as dicts, as in River.

    def learn_one(self, x: dict[Any, Any], y: Any, *, w: float = 1.0) -> None:
        """Learns one row of weight ``w``."""
        self._engine.learn_one(x, y, w)

    def predict_one(self, x: dict[Any, Any]) -> Any:
        """The predicted label, or None before any label has been learned."""
        return self._engine.predict_one(x)

    def predict_proba_one(self, x: dict[Any, Any]) -> dict[Any, float]:
        """The probability of each label. It is empty before any label has been learned."""
        return self._engine.predict_proba_one(x)

    # Arrays and data frames, as in scikit-learn. These release the GIL.

    def partial_fit(
        self, X: Any, y: Any, classes: Iterable[Any] | None = None, sample_weight: Any = None
    ) -> Classifier:
        """Learns the rows in order. ``classes`` is optional, since a label may come at any time."""
        if y is None:
            raise ValueError("learning needs labels, but y is None")
        self._run(X, y, sample_weight, train=True)
        if classes is not None:
            self._engine.add_labels(np.asarray(list(classes)).tolist())
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Classifier:
        """Forgets everything, learns the rows in order, and calls :meth:`flush`."""
        self._reset()
        self.partial_fit(X, y, sample_weight=sample_weight).flush()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The predicted label of each row."""
        self._check_trained()
        return self._named(self._run(X, test=True)[0])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A probability for each row and label, in the order of :attr:`classes_`."""
        self._check_trained()
        return self._in_class_order(*self._run(X, test=True, proba=True))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of :meth:`predict`."""
        return float(np.average(self.predict(X) == np.ravel(y), weights=sample_weight))

    def test_then_train(
        self, X: Any, y: Any, sample_weight: Any = None, *, proba: bool = False
    ) -> NDArray[Any]:
        """Predicts each row and then learns it. This is the fast path.

        Returns the labels, with None where there was no prediction yet. With ``proba`` it returns
        what :meth:`predict_proba` does, with NaN in such a row.
        """
        answers = self._run(X, y, sample_weight, test=True, train=True, proba=proba)
        return self._in_class_order(*answers) if proba else self._named(answers[0])

    def _run(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        test: bool = False,
        train: bool = False,
        proba: bool = False,
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        rows = table(X, y, sample_weight, self._engine.features())
        return self._engine.run(rows, test, train, proba)

    def _named(self, ids: NDArray[np.int64]) -> NDArray[Any]:
        return _array(self._engine.labels() + [None] * bool((ids < 0).any()))[ids]

    def _class_order(self) -> list[int]:
        labels = self._engine.labels()
        try:
            return sorted(range(len(labels)), key=lambda place: labels[place])
        except TypeError:
            return sorted(range(len(labels)), key=lambda place: str(labels[place]))

    def _in_class_order(
        self, ids: NDArray[np.int64], probabilities: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        order = self._class_order()
        return probabilities.reshape(len(ids), len(order))[:, order]

    def _check_trained(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise ValueError("this classifier has learned nothing; call fit or partial_fit first")

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels so far, sorted."""
        return _array(self._engine.labels())[self._class_order()]

    @property
    def n_features_in_(self) -> int:
        """How many features the model has met."""
        return len(self._engine.features())

    # The model itself.

    def flush(self) -> None:
        """Learns whatever a chunk learner has buffered, as if its chunk were full."""
        self._engine.flush()

    def merge(self, other: Classifier) -> None:
        """Absorbs a model of a mergeable learner that was trained on other rows.

        Both must have met their features, categories and labels in the same order.
        """
        self._engine.merge(other._engine)
        self._engine.add_labels(other._engine.labels())

    def explain(self, x: dict[Any, Any] | None = None) -> Explanation | None:
        """What the model has learned, or its reasons for one row. None if it cannot say."""
        parts = self._engine.explain(x)
        return None if parts is None else Explanation(*parts)

    def _status(self, key: str) -> Any:
        return json.loads(self._engine.status())[key]

    @property
    def rows_seen(self) -> int:
        """How many rows it has been given to learn."""
        return int(self._status("rows_seen"))

    @property
    def model_bytes(self) -> int:
        """The memory that the model holds."""
        return int(self._status("model_bytes"))

    @property
    def measurements(self) -> dict[str, float]:
        """Figures about the model, such as its nodes or members."""
        return dict(self._status("measurements"))

    @property
    def drift_events(self) -> list[dict[str, Any]]:
        """The latest changes of concept that it noticed: ``row``, ``strength`` and ``recalled``."""
        return list(self._status("drift_events"))

    # Model files.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, in one step, that the command line opens too."""
        self._engine.save(path, self._label_note())

    def to_bytes(self) -> bytes:
        """The bytes that :meth:`save` writes."""
        return self._engine.dump(self._label_note())

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, threads: int = 1) -> Classifier:
        """Opens a model file. Labels that were numbers or booleans in Python are so again."""
        return cls._around(*_native.Engine.load(path, threads), threads)

    @classmethod
    def from_bytes(cls, data: bytes, *, threads: int = 1) -> Classifier:
        """Opens the bytes of a model file."""
        return cls._around(*_native.Engine.from_bytes(bytes(data), threads), threads)

    def _label_note(self) -> str:
        labels = (x.item() if isinstance(x, np.generic) else x for x in self._engine.labels())
        return json.dumps([label for label in labels if isinstance(label, int | float)])

    @classmethod
    def _around(cls, engine: _native.Engine, label_note: str | None, threads: int) -> Classifier:
        status = json.loads(engine.status())
        model = cls(status["learner"], scale=status["scale"], threads=threads)
        known = set(engine.labels())
        engine.add_labels([x for x in json.loads(label_note or "[]") if str(x) in known])
        model._engine = engine
        return model

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_engine": (self.to_bytes(), self._engine.labels())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        data, labels = state["_engine"]
        self._engine = _native.Engine.from_bytes(data, self.threads)[0]
        self._engine.add_labels(labels)

    # Parameters, and what the two libraries ask of an estimator.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments that it was built with."""
        return {name: getattr(self, name) for name in _OWN} | self.parameters

    def set_params(self, **changes: Any) -> Classifier:
        """Changes arguments, and forgets everything that was learned."""
        vars(self).update(vars(self.clone(changes)))
        return self

    def clone(self, new_params: dict[str, Any] | None = None, **_: Any) -> Classifier:
        """An untrained classifier with the same arguments, but for ``new_params``."""
        return type(self)(**self.get_params() | (new_params or {}))

    def __repr__(self) -> str:
        given = self.get_params().items()
        shown = [
            (k, v)
            for k, v in given
            if k != "learner" and v is not None and (k, v) != ("threads", 1)
        ]
        return f"Classifier({', '.join([repr(self.learner), *(f'{k}={v!r}' for k, v in shown)])})"

    def _get_params(self) -> dict[str, Any]:
        return self.get_params()

    @property
    def _multiclass(self) -> bool:
        return True

    @property
    def _raw_memory_usage(self) -> int:
        return self.model_bytes

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._engine.labels())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(allow_nan=True, categorical=True, string=True, sparse=True),
        )


def _array(labels: list[Any]) -> NDArray[Any]:
    """Labels in an array that leaves each as it is: of their type if they share a numeric one."""
    if len({type(label) for label in labels}) == 1 and isinstance(
        labels[0], int | float | np.number
    ):
        return np.array(labels)
    return np.fromiter(labels, object, len(labels))
