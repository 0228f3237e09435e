"""Times OCEIS written with scikit-learn, on one thread and on rows already in memory.

Usage: oceis_sklearn.py FILE.csv CHUNK [tuned]

The file has a header, numeric features and the class last: 1 for the minority, or 0.
The first two chunks are learned as one; each later chunk is predicted, then learned.
It prints "result ROWS RIGHT SECONDS". With "tuned" it follows `preset=tuned`.
"""

# scikit-learn and threadpoolctl ship no types.
# mypy: disable-error-code="import-untyped"

import sys
import time
from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM
from threadpoolctl import threadpool_limits

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]

MAX_CLUSTERS = 10
RESTARTS = 10


def clusters(rows: Floats) -> list[Floats]:
    """The k-means partition with the best silhouette, from one distance matrix."""
    counts = range(2, min(MAX_CLUSTERS, len(np.unique(rows, axis=0)) - 1) + 1)
    if not counts:
        return [rows]
    distances = pairwise_distances(rows)
    partitions = (
        KMeans(count, n_init=RESTARTS, random_state=1).fit_predict(rows) for count in counts
    )
    best = max(
        partitions,
        key=lambda labels: silhouette_score(distances, labels, metric="precomputed"),
    )
    return [rows[best == label] for label in np.unique(best)]


class Published:
    """A machine for each cluster of each class; the largest margin wins."""

    def __init__(self) -> None:
        self.window: deque[list[tuple[int, OneClassSVM]]] = deque(maxlen=11)

    def learn(self, rows: Floats, classes: Labels) -> None:
        """Adds the machines of one chunk."""
        self.window.append(
            [
                (label, OneClassSVM(nu=0.1, gamma="auto").fit(cluster))
                for label in np.unique(classes)
                for cluster in clusters(rows[classes == label])
            ]
        )

    def scores(self, rows: Floats) -> Floats:
        """Each class's score for each row."""
        scores = np.full((2, len(rows)), -np.inf)
        for machines in self.window:
            for label, machine in machines:
                np.maximum(scores[label], machine.decision_function(rows), out=scores[label])
        return scores


@dataclass
class Member:
    """The machine of one class in one chunk."""

    scaler: StandardScaler
    machine: OneClassSVM
    rows: int


class Tuned:
    """A machine for each class on standardised rows; the largest pooled score wins."""

    NU = 0.9
    DECAY = 0.8

    def __init__(self) -> None:
        self.committees: list[deque[Member]] = [deque(maxlen=8), deque(maxlen=8)]

    def learn(self, rows: Floats, classes: Labels) -> None:
        """Adds the machines of one chunk."""
        scaler = StandardScaler().fit(rows)
        for label in np.unique(classes):
            own = scaler.transform(rows[classes == label])
            machine = OneClassSVM(nu=self.NU, gamma=6 / rows.shape[1]).fit(own)
            self.committees[label].appendleft(Member(scaler, machine, len(own)))

    def scores(self, rows: Floats) -> Floats:
        """Each class's score for each row."""
        scores = np.zeros((2, len(rows)))
        for label, committee in enumerate(self.committees):
            shares = [one.rows * self.DECAY**age for age, one in enumerate(committee)]
            for one, share in zip(committee, shares, strict=True):
                sums = one.machine.score_samples(one.scaler.transform(rows))
                norm = np.sqrt(one.machine.offset_[0] * self.NU * one.rows)
                scores[label] += share / sum(shares) * sums / norm
        return scores


def main() -> None:
    """Prints the result of one pass."""
    path, size, *preset = sys.argv[1:]
    chunk = int(size)
    table = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
    rows, classes = np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(np.intp)
    learner = Tuned() if preset == ["tuned"] else Published()
    predicted = right = 0
    with threadpool_limits(1):
        start = time.process_time()
        learner.learn(rows[: 2 * chunk], classes[: 2 * chunk])
        for first in range(2 * chunk, len(rows) - chunk + 1, chunk):
            block = slice(first, first + chunk)
            answers = learner.scores(rows[block]).argmax(axis=0)
            right += int((answers == classes[block]).sum())
            predicted += chunk
            learner.learn(rows[block], classes[block])
        seconds = time.process_time() - start
    print("result", predicted, right, seconds)


if __name__ == "__main__":
    main()
