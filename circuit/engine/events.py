"""Sort a run's event stream by label, in memory that does not grow with its length."""

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

CHUNK = 1 << 20


def _chunks(path: Path) -> Iterator[np.ndarray]:
    with path.open("rb") as file:
        while len(pairs := np.fromfile(file, np.uint32, 2 * CHUNK)):
            yield pairs.reshape(-1, 2)


def times_by_label(path: Path, labels: int, to_seconds: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, ...]:
    """Each label's times, as views of one array that is mapped from a temporary file."""
    counts = np.zeros(labels, int)
    for pairs in _chunks(path):
        counts += np.bincount(pairs[:, 0], minlength=labels)
    if not counts.sum():
        return (np.empty(0),) * labels
    ends = np.cumsum(counts)
    places = ends - counts
    with tempfile.TemporaryFile() as file:
        for pairs in _chunks(path):
            label = pairs[:, 0].astype(np.min_scalar_type(labels))  # a narrow type gets NumPy's radix sort
            times = to_seconds(pairs[:, 1][np.argsort(label, kind="stable")])
            sizes = np.bincount(label, minlength=labels)
            for place, part in zip(places, np.split(times, np.cumsum(sizes)[:-1]), strict=True):
                file.seek(8 * int(place), os.SEEK_SET)
                file.write(part.data)
            places += sizes
        file.flush()
        return tuple(np.split(np.asarray(np.memmap(file, np.float64, "r", shape=int(ends[-1]))), ends[:-1]))
