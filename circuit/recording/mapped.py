"""Walk over spike trains that may be mapped from a file, without keeping them all in memory."""

import mmap
from collections.abc import Iterable, Iterator

import numpy as np


def one_at_a_time(trains: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Yield each train, then give its pages back if it is a view of a read-only mapped file."""
    for train in trains:
        yield train
        owner: object = train
        while isinstance(owner, np.ndarray):
            owner = owner.base
        if isinstance(owner, mmap.mmap) and memoryview(owner).readonly:
            owner.madvise(mmap.MADV_DONTNEED)
