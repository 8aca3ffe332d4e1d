"""Write a recording as NWB."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

import h5py
import numpy as np
import pandas as pd
from hdmf.common import VectorData, VectorIndex
from pynwb import NWBHDF5IO, H5DataIO, NWBFile
from pynwb.epoch import TimeIntervals
from pynwb.file import Subject
from pynwb.misc import Units

from circuit.errors import InputError
from circuit.outputs import atomic_stream
from circuit.recording.mapped import one_at_a_time
from circuit.recording.recording import Recording
from circuit.recording.stamp import stamp

DESCRIPTIONS = {
    "start_time": "Start of the trial, in seconds.",
    "stop_time": "End of the trial, in seconds.",
    "stimulus_time": "Onset of the options, in seconds.",
    "choice_time": "Time of the choice, in seconds. NaN for an omission.",
    "transition_time": "Time at which the outcome port is shown, in seconds.",
    "feedback_time": "Time of reward or its absence, in seconds. NaN for an omission.",
    "choice": "The chosen option, counted from 0 (left is 0). -1 is an omission.",
    "reward": "The reward received.",
    "problem": "The problem to which the trial belongs.",
    "target": "The target that pays, counted from 0.",
    "phase": "Search, up to and including the first correct trial, or repetition.",
    "outcome": "The outcome port, counted from 0 (left is 0). -1 is an omission.",
    "common": "Whether the choice led to its usual port.",
    "forced": "Whether only one side was on offer.",
    "manipulated": "Whether a manipulation acted in the trial.",
    "unit": "The name of the unit.",
    "area": "The brain area.",
    "population": "Ground truth: the simulated population of the cell.",
}
# NWB requires a species, and a circuit has none. These are the animals whose tasks it plays.
SPECIES = {"pst": "Macaca mulatta", "two-step": "Rattus norvegicus"}
# NWB asks for the precision of spike times. None is finer than this.
FINEST_RESOLUTION = 1e-6


def write_nwb(recording: Recording, path: Path) -> Path:
    if path.suffix.lower() != ".nwb":
        raise InputError(f"{path} must end in .nwb, by which it is known when it is read.")
    if recording.counts is not None:
        raise InputError(f"{recording.name} has counts but no spike times, which NWB needs. Export it as tables.")
    if not {"start_time", "stop_time"} <= set(recording.trials):
        raise InputError(f"NWB needs start_time and stop_time, which {recording.name} lacks. Export it as tables.")
    file = NWBFile(
        session_description="A simulated session." if recording.metadata else "A session exported by circuit.",
        identifier=str(uuid4()),
        session_start_time=datetime.now(UTC),
        notes=json.dumps(stamp(recording.metadata), default=_jsonable),
        subject=_subject(recording),
        trials=TimeIntervals(
            name="trials", description="A row per trial.", **_table(recording.trials, ("start_time", "stop_time"))
        ),
    )
    spikes = recording.spikes or ()
    total = sum(map(len, spikes))
    space: Any = H5DataIO(shape=(total,), dtype=np.dtype(float)) if total else np.empty(0)
    if spikes:
        file.units = _units(recording, spikes, space)
    with atomic_stream(path) as stream, h5py.File(stream, "w") as handle, NWBHDF5IO(file=handle, mode="w") as io:
        io.write(file)
        # Filling the dataset a unit at a time needs no joined copy of the spikes.
        position = 0
        for train in one_at_a_time(filter(len, spikes)):
            space.dataset[position : position + len(train)] = train
            position += len(train)
    return path


def _subject(recording: Recording) -> Subject:
    named = recording.trials["subject"].iloc[0] if "subject" in recording.trials else recording.name
    simulated = bool(recording.metadata)
    return Subject(
        subject_id=str(named).replace("/", "_"),
        description="A simulated agent. The species is that of its task." if simulated else "Details not recorded.",
        species=SPECIES[recording.task or "pst"] if simulated else "http://purl.obolibrary.org/obo/NCBITaxon_33208",
        sex="U",
        age="P0D/",
    )


def _units(recording: Recording, spikes: tuple[np.ndarray, ...], space: object) -> Units:
    ids = recording.units["unit"]
    numbered = ids.dtype.kind in "iu" and ids.is_unique
    table = _table(recording.units.drop(columns="unit") if numbered else recording.units)
    if numbered:
        table["id"] = ids.to_numpy(np.int64)
    table["columns"] += _ragged("spike_times", "Spike times, in seconds.", space, spikes)
    if recording.observed is not None:
        rows = [np.reshape(held, (-1, 2)).astype(float) for held in recording.observed]
        table["columns"] += _ragged("obs_intervals", "When the unit was held, in seconds.", np.concatenate(rows), rows)
    return Units(name="units", description="A row per unit.", resolution=FINEST_RESOLUTION, **table)


def _ragged(name: str, description: str, data: object, parts: list | tuple) -> list[VectorData]:
    values = VectorData(name=name, description=description, data=data)
    ends = np.cumsum([len(part) for part in parts]).astype(np.uint64)
    return [values, VectorIndex(name=f"{name}_index", data=ends, target=values)]


def _table(frame: pd.DataFrame, first: tuple[str, ...] = ()) -> dict:
    columns = []
    for name in frame.columns:
        if set(name) & set("/:") or name in ("id", "tags", "timeseries", "electrodes", "electrode_group"):
            raise InputError(f"NWB cannot hold a plain column named {name!r}. Rename it, or export as tables.")
        column = frame[name].astype(float) if name in first else frame[name]
        data = column.to_numpy() if column.dtype.kind in "biuf" else column.astype(object).fillna("").map(str).tolist()
        described = "Ground truth of the simulation." if name.startswith("true_") else f"The column {name}."
        columns.append(VectorData(name=name, description=DESCRIPTIONS.get(name, described), data=data))
    return {"columns": columns, "id": np.arange(len(frame))}


def _jsonable(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
