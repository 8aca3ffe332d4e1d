"""What a reader hands over: a file's tables and arrays, before their codes and clocks are checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from circuit.recording.provenance import Provenance
from circuit.recording.signal import Signal


@dataclass
class Contents:
    """`metadata` is None unless this package wrote the file."""

    trials: pd.DataFrame
    units: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"unit": [], "area": []}))
    spikes: tuple[np.ndarray, ...] | None = None
    counts: np.ndarray | None = None
    observed: tuple[np.ndarray, ...] | None = None
    metadata: dict[str, Any] | None = None
    notes: list[str] = field(default_factory=list)
    provenance: Provenance = field(default_factory=Provenance)
    signals: Mapping[str, Signal] = field(default_factory=dict)

    def keep_units(self, kept: np.ndarray) -> None:
        self.units = self.units[kept].reset_index(drop=True)
        self.spikes, self.observed = (each and tuple(compress(each, kept)) for each in (self.spikes, self.observed))
        self.counts = None if self.counts is None else self.counts[:, kept]
