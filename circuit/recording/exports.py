"""A recording as the objects of pynapple and Neo."""

from typing import Any

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.extras import optional
from circuit.recording.intervals import merged
from circuit.recording.names import EVENTS
from circuit.recording.recording import Recording

# pynapple joins intervals that are closer than this.
PYNAPPLE_GAP = 1e-6
PYNAPPLE_NAMES = ("start", "end", "rate", "index", "values", "keys", "shape", "data")


def to_pynapple(recording: Recording) -> dict[str, Any]:
    nap = optional("pynapple", "This export")
    trials, (first, last) = _timed_trials(recording), recording.span()
    trials = trials.drop_duplicates("start_time", ignore_index=True)
    # pynapple would merge trials that touch or overlap. Each keeps its true stop_time among its metadata.
    ends = np.minimum(trials["stop_time"], np.append(trials["start_time"][1:], np.inf) - PYNAPPLE_GAP)
    support = nap.IntervalSet(first, last)
    objects = {"trials": nap.IntervalSet(trials["start_time"].to_numpy(), ends.to_numpy(), metadata=_renamed(trials))}
    for name in (name for name in EVENTS if name in trials):
        objects[name] = nap.Ts(np.sort(trials[name].dropna().to_numpy()), time_support=support)
    if recording.spikes:
        trains = {row: nap.Ts(np.asarray(train), time_support=support) for row, train in enumerate(recording.spikes)}
        units = _renamed(recording.units.reset_index(drop=True))
        objects["units"] = nap.TsGroup(trains, time_support=support, metadata=units, bypass_check=True)
    if recording.observed is not None:
        objects["observed"] = {row: nap.IntervalSet(*held.T) for row, held in enumerate(_held(recording))}
    return objects


def to_neo(recording: Recording) -> Any:
    neo = optional("neo", "This export")
    trials, (first, last) = _timed_trials(recording), recording.span()
    segment = neo.Segment(name=recording.name)
    start, stop = trials["start_time"].to_numpy(), trials["stop_time"].to_numpy()
    columns = {
        name: column.to_numpy() if column.dtype.kind in "bif" else column.fillna("").to_numpy(str)
        for name, column in trials.items()
    }
    segment.epochs.append(neo.Epoch(start, stop - start, units="s", name="trials", array_annotations=columns))
    for name in (name for name in EVENTS if name in trials):
        segment.events.append(neo.Event(trials[name].dropna().to_numpy(), units="s", name=name))
    trains = []
    for train, unit, held in zip(
        recording.spikes or (), recording.units.to_dict("records"), _held(recording), strict=False
    ):
        trains.append(neo.SpikeTrain(np.array(train), units="s", t_start=first, t_stop=last, name=str(unit["unit"])))
        trains[-1].annotations.update(unit, observed=held)
    segment.spiketrains.extend(trains)
    block = neo.Block(name=recording.name)
    block.segments.append(segment)
    return block


def _timed_trials(recording: Recording) -> pd.DataFrame:
    recording.require("start_time", "stop_time")
    if recording.counts is not None or len(recording.sessions()) > 1:
        raise InputError(
            f"{recording.name} has counts, or several sessions, so it is not spikes and trials on one clock. "
            "Export it as tables, or export each of its .sessions()."
        )
    return recording.trials.dropna(subset=["start_time", "stop_time"]).reset_index(drop=True)


def _held(recording: Recording) -> list[np.ndarray]:
    span = recording.span()
    return [np.clip(merged(rows), *span) for rows in recording.observed or [np.array(span)] * len(recording.units)]


def _renamed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={name: f"{name}_" for name in PYNAPPLE_NAMES})
