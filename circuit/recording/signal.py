"""A variable that was followed through time, such as the membrane potential of some cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from circuit.errors import InputError
from circuit.recording.mapped import one_at_a_time

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CHUNK = 1_000_000  # values


@dataclass(frozen=True, eq=False)
class Signal:
    """Samples of one variable.

    Attributes
    ----------
    times
        Seconds on the clock of the trials, ascending. Events may share a time.
    values
        Times by channels. It may be a read-only view of a file that is larger than memory.
    unit
        An SI unit, such as "volts", or "1".
    channels
        For each column, the number of its unit, cell or synapse, or the name of its pool or area.
    description
        What was recorded.
    """

    times: np.ndarray
    values: np.ndarray
    unit: str
    channels: np.ndarray
    description: str = ""

    def __post_init__(self) -> None:
        if np.shape(self.values) != (len(self.times), len(self.channels)):
            raise InputError(
                f"A signal's values must be {len(self.times)} times by {len(self.channels)} channels, "
                f"but their shape is {np.shape(self.values)}."
            )

    def plot(self, start: float, stop: float, ax: "Axes | None" = None) -> "Axes":
        """Up to 50 channels, from `start` to `stop` seconds."""
        from circuit.recording.signal_plots import plot_signal

        return plot_signal(self, (start, stop), ax=ax)

    def chunks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Some rows at a time, with their values, so that a mapped file is never all in memory."""
        size = max(CHUNK // max(len(self.channels), 1), 1)
        rows = [slice(start, start + size) for start in range(0, len(self.times), size)]
        return zip(rows, one_at_a_time(self.values[each] for each in rows), strict=True)
