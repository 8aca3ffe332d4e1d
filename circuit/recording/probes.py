"""Several probes of one session, as one recording."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from circuit.errors import InputError
from circuit.recording.intervals import THROUGHOUT
from circuit.recording.names import UNKNOWN_AREA
from circuit.recording.recording import Recording


def joined(probes: Sequence[Recording]) -> Recording:
    """Each unit is named probe/id. Where its area is unknown, the probe's name stands for it."""
    first, *others = probes
    if not others:
        return first
    if any(each.spikes is None for each in probes):
        raise InputError("Recordings that share a trial table are joined by their spike times, which one lacks.")
    tables = [
        each.units.assign(
            unit=f"{each.name}/" + each.units["unit"].astype(str),
            area=each.units["area"].replace(UNKNOWN_AREA, each.name),
            probe=each.name,
        )
        for each in probes
    ]
    observed = tuple(rows for each in probes for rows in each.observed or [THROUGHOUT] * len(each.units))
    said = f"{', '.join(each.name for each in probes)} share their trials, and are joined as probes of one session."
    return replace(
        first,
        units=pd.concat(tables, ignore_index=True),
        spikes=tuple(train for each in probes for train in each.spikes or ()),
        observed=observed if any(each.observed is not None for each in probes) else None,
        notes=(said, *(f"{each.name}: {note}" for each in probes for note in each.notes)),
        doubt=next((f"in {each.name}: {each.doubt}" for each in probes if each.doubt), ""),
    )
