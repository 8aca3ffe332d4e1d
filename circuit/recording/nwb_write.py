"""Write a recording as NWB."""

import json
import re
from pathlib import Path
from typing import Any
from uuid import uuid4

import h5py
import numpy as np
import pandas as pd
from hdmf.common import VectorData, VectorIndex
from isal import isal_zlib
from pynwb import NWBHDF5IO, H5DataIO, NWBFile, TimeSeries
from pynwb.epoch import TimeIntervals
from pynwb.misc import Units

from circuit.errors import InputError
from circuit.outputs import atomic_stream, safe_name
from circuit.recording.mapped import one_at_a_time
from circuit.recording.nwb_session import session_fields, units_fields
from circuit.recording.recording import Recording
from circuit.recording.signal import Signal
from circuit.recording.stamp import Extras, stamp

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
    "subject": "The animal.",
    "session": "The session.",
    "group": "The group of the session.",
    "unit": "The name of the unit.",
    "area": "The brain area.",
    "population": "Ground truth: the simulated population of the cell.",
}
# NWB's tables keep these names for themselves, beside their attributes and the columns that they define.
RESERVED = {"electrode_table", "target_tables", "spike_times", "obs_intervals", "electrodes", "electrode_group"}
RESERVED |= {"waveform_mean", "waveform_sd", "waveforms", "tags", "timeseries"}
# Far below any sampling period.
EVEN = 1e-9  # s
SPIKES_IN_A_CHUNK = 2**16


def write_nwb(recording: Recording, path: Path) -> Path:
    if recording.counts is not None:
        raise InputError(f"{recording.name} has counts but no spike times, which NWB needs. Export it as tables.")
    if not {"start_time", "stop_time"} <= set(recording.trials):
        raise InputError(f"NWB needs start_time and stop_time, which {recording.name} lacks. Export it as tables.")
    extras, spikes = Extras.of(recording), recording.spikes or ()
    table = _table(recording.trials.astype({"start_time": float, "stop_time": float}), TimeIntervals, "trials", extras)
    # Large datasets are filled a piece at a time, which needs no whole copy of them.
    total = sum(map(len, spikes))
    space = _space((total,), np.dtype(float), compression="gzip", chunks=(min(total, SPIKES_IN_A_CHUNK),))
    spaces = {name: _space(signal.values.shape, signal.values.dtype) for name, signal in recording.signals.items()}
    units = _units(recording, spikes, space, extras) if spikes else None
    file = NWBFile(
        **session_fields(recording),
        identifier=str(uuid4()),
        notes=json.dumps(stamp(recording.metadata, extras), default=_jsonable),
        trials=TimeIntervals(name="trials", description="A row per trial.", **table),
        units=units,
        acquisition=[_series(name, signal, spaces[name]) for name, signal in recording.signals.items()],
    )
    with atomic_stream(path) as stream, h5py.File(stream, "w") as handle, NWBHDF5IO(file=handle, mode="w") as io:
        io.write(file)
        if total:
            _fill_compressed(space.dataset, spikes)
        for name, signal in recording.signals.items():
            for rows, values in signal.chunks() if signal.values.size else ():
                spaces[name].dataset[rows] = values
    return path


def _space(shape: tuple[int, ...], dtype: np.dtype, **storage: Any) -> Any:
    return H5DataIO(shape=shape, dtype=dtype, **storage) if all(shape) else np.empty(shape, dtype)


def _fill_compressed(dataset: h5py.Dataset, spikes: tuple[np.ndarray, ...]) -> None:
    """ISA-L writes the same gzip format as HDF5's own filter, in a fifth of the time."""
    chunk, position = np.zeros(dataset.chunks), 0
    for train in one_at_a_time(spikes):
        while len(train):
            filled = position % len(chunk)
            piece, train = np.split(train, [len(chunk) - filled])
            chunk[filled : filled + len(piece)] = piece
            position += len(piece)
            if position % len(chunk) == 0 or position == len(dataset):
                dataset.id.write_direct_chunk((position - len(piece) - filled,), isal_zlib.compress(chunk.data, 1))


def _series(name: str, signal: Signal, space: object) -> TimeSeries:
    times = np.asarray(signal.times, float)
    timing: dict[str, Any] = {"timestamps": times}
    if len(times) > 1 and times[-1] > times[0]:
        rate = float(f"{(len(times) - 1) / (times[-1] - times[0]):.13g}")
        if np.abs(times[0] + np.arange(len(times)) / rate - times).max() < EVEN:
            timing = {"starting_time": float(times[0]), "rate": rate}
    comments = "The file's notes list the unit, synapse, pool or area of each column."
    description = signal.description or f"The signal {name}."
    return TimeSeries(
        name=safe_name(name), data=space, unit=signal.unit, description=description, comments=comments, **timing
    )


def _units(recording: Recording, spikes: tuple[np.ndarray, ...], space: object, extras: Extras) -> Units:
    ids = recording.units["unit"]
    numbered = ids.dtype.kind in "iu" and ids.is_unique
    table = _table(recording.units.drop(columns="unit") if numbered else recording.units, Units, "units", extras)
    if numbered:
        table["id"] = ids.to_numpy(np.int64)
    table["columns"] += _ragged("spike_times", "Spike times, in seconds.", space, spikes)
    if recording.observed is not None:
        rows = [np.reshape(held, (-1, 2)).astype(float) for held in recording.observed]
        limits = np.concatenate(rows)
        if np.isinf(limits).any():
            known = np.append(limits[np.isfinite(limits)], recording.span())
            # Just outside every other time, so that reading can tell the open ends from the stated ones.
            extras.open_ends = float(np.nextafter(known.min(), -np.inf)), float(np.nextafter(known.max(), np.inf))
            limits = limits.clip(*extras.open_ends)
        table["columns"] += _ragged("obs_intervals", "When the unit was held, in seconds.", limits, rows)
    return Units(name="units", **units_fields(recording), **table)


def _ragged(name: str, description: str, data: object, parts: list | tuple) -> list[VectorData]:
    values = VectorData(name=name, description=description, data=data)
    ends = np.cumsum([len(part) for part in parts]).astype(np.uint64)
    return [values, VectorIndex(name=f"{name}_index", data=ends, target=values)]


def _table(frame: pd.DataFrame, kind: type, table: str, extras: Extras) -> dict:
    """The columns and ids of a table. A column whose name NWB cannot hold gets another, which `extras` records."""
    columns, taken = [], set(map(str, frame.columns))
    for label, column in frame.items():
        name = stored = str(label)
        if _is_reserved(name, kind, taken):
            stored = re.sub(r"[/:\\]", "_", name) + "_"
            while stored in taken:
                stored += "_"
            taken.add(stored)
            extras.renamed.setdefault(table, {})[stored] = name
        data = column.to_numpy() if column.dtype.kind in "biuf" else column.astype(object).fillna("").map(str).tolist()
        described = "Ground truth of the simulation." if name.startswith("true_") else f"The column {name}."
        columns.append(VectorData(name=stored, description=DESCRIPTIONS.get(name, described), data=data))
    return {"columns": columns, "id": np.arange(len(frame))}


def _is_reserved(name: str, kind: type, others: set[str]) -> bool:
    stem = re.sub(r"(_index)+$", "", name)  # Readers take x_index for the row limits of x.
    illegal = name in ("", ".") or set(name) & set("/:\\")
    return bool(illegal or hasattr(kind, name) or stem in RESERVED or (stem != name and stem in others))


def _jsonable(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
