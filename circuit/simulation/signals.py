"""What a user's own monitors recorded, as the signals of a Recording."""

import numpy as np

from circuit.engine.program import FinishedRun
from circuit.network.pooled.structure import ELECTRODE
from circuit.recording.signal import Signal

_NWB_UNITS = {"volt": "volts", "amp": "amperes", "second": "seconds", "radian": "1"}


def signals(run: FinishedRun, origin: float | None) -> dict[str, Signal]:
    """By "monitor.variable". `origin` is the run's start, on the clock of a replayed recording."""
    found = {}
    for key, entry in run.streams.items():
        monitor, variable = key.split(".")
        if monitor.partition("_own_")[0] != ELECTRODE and variable != "t":
            times, unit = run.recorded(f"{monitor}.t")[:, 0], _NWB_UNITS.get(entry["unit"], entry["unit"])
            about = f"{variable} of {entry['source']}, from the Brian2 monitor {monitor}"
            found[key] = Signal(
                times + origin if origin else times, run.recorded(key), unit, np.array(entry["channels"]), about
            )
    return found
