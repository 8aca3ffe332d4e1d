"""Some of a recording's units."""

from collections.abc import Iterator

import numpy as np

from circuit.recording.recording import Recording

AT_ONCE = 128


def in_batches(recording: Recording) -> Iterator[Recording]:
    """A few units at a time, so that finely binned counts take little memory."""
    for units in np.array_split(np.arange(len(recording.units)), len(recording.units) // AT_ONCE + 1):
        yield recording[:, units]
