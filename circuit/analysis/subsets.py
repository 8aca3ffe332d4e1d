"""Some of a recording's units."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from circuit.recording.recording import Recording

AT_ONCE = 128


def some_units(recording: Recording, units: np.ndarray) -> Recording:
    """The recording with only the units at these positions."""
    spikes, held = (each and tuple(each[unit] for unit in units) for each in (recording.spikes, recording.observed))
    counts = None if recording.counts is None else recording.counts[:, units]
    return replace(recording, units=recording.units.iloc[units], spikes=spikes, observed=held, counts=counts)


def in_batches(recording: Recording) -> Iterator[Recording]:
    """A few units at a time, so that finely binned counts take little memory."""
    for units in np.array_split(np.arange(len(recording.units)), len(recording.units) // AT_ONCE + 1):
        yield some_units(recording, units)
