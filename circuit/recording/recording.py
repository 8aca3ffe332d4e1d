"""The one container for a recording, synthetic or real."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

# Far below any sampling period, and above the rounding of a clock that reads 10⁶ s.
EDGE_TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Recording:
    """Trials, and the units that were recorded during them. Times are in seconds.

    Attributes
    ----------
    trials
        A row per trial, in order. Choices count from 0, and -1 is an omission.
    units
        A row per unit, with `unit` and `area`.
    spikes
        The sorted spike times of each row of `units`, or None.
    counts
        Trials by units, for a recording that has no spike times.
    observed
        For each unit, the (start, stop) rows in which it was held. None means throughout.
    metadata
        For a synthetic recording: the configuration, seed, versions and the count of neurons.
    name
        What reports call the recording.
    """

    trials: pd.DataFrame
    units: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"unit": [], "area": []}))
    spikes: tuple[np.ndarray, ...] | None = None
    counts: np.ndarray | None = None
    observed: tuple[np.ndarray, ...] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    name: str = "recording"

    def binned(self, align: str, edges: np.ndarray) -> np.ndarray:
        """Spike counts, trials by bins by units, in the half-open bins between `edges` around a time column.

        A count is NaN where the trial lacks that time or the unit was not observed for the whole bin.
        """
        assert self.spikes is not None
        times = self.trials[align].to_numpy(float)[:, None] + np.asarray(edges) - EDGE_TOLERANCE
        counts = np.empty((len(times), len(edges) - 1, len(self.spikes)))
        for column, spikes in enumerate(self.spikes):
            counts[:, :, column] = np.diff(np.searchsorted(spikes, times))
        counts[np.isnan(times[:, 0])] = np.nan
        return counts

    def count(self, align: str, start: float, stop: float) -> np.ndarray:
        """Spike counts, trials by units, in [start, stop) around a time column."""
        return self.binned(align, np.array([start, stop]))[:, 0]
