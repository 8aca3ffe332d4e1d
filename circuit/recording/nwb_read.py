"""Read the trials and units of an NWB file.

The file is read as HDF5, a named dataset at a time. So raw traces are never touched, and a lab's extensions or an
old schema do not matter.
"""

from collections import Counter
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.cells import widen
from circuit.recording.columns import TableRules
from circuit.recording.contents import Contents
from circuit.recording.intervals import THROUGHOUT, without
from circuit.recording.limits import check_limit
from circuit.recording.names import AREA_COLUMNS, UNKNOWN_AREA, find, standardise
from circuit.recording.stamp import read_stamp

ELECTRODES = "general/extracellular_ephys/electrodes"
NO_AREA = {"", "none", "nan", "n/a", UNKNOWN_AREA}
# Beyond this, a float32 is coarser than 10 ms.
FLOAT32_REACH = 2.0**17


def read_nwb(path: Path, rules: dict[str, TableRules]) -> Contents:
    """The contents of the file. Its `trials` are empty if it has no trials table."""
    try:
        with h5py.File(path, "r") as file:
            if "nwb_version" not in file.attrs:
                raise InputError(f"{path} is not an NWB 2 file. Convert it, or give a folder of tables.")
            metadata = read_stamp(_text(file, "general/notes"), path)
            contents = Contents(pd.DataFrame(), metadata=metadata)
            if "units" in file and len(file["units/id"]):
                _read_units(file, contents, rules, path)
            if "intervals/trials" in file:
                _read_trials(file, contents, path)
            elif others := list(file.get("intervals", ())):
                contents.notes.append(f"Its other tables of intervals are: {', '.join(others)}.")
            return contents
    except (OSError, KeyError) as error:
        raise InputError(f"Cannot read {path} as NWB: {error}. Check that the file was copied whole.") from None


def _read_trials(file: h5py.File, contents: Contents, path: Path) -> None:
    table = file["intervals/trials"]
    check_limit("trials", len(table["id"]), path)
    trials = standardise(_scalar_columns(table), "trials", path)
    if contents.spikes is not None:
        for name in (name for name in trials if name.endswith("_time")):
            _check_precision(trials[name].to_numpy(), name, path)
    if skipped := [name for name in _names(table) if find(name, trials.columns) is None]:
        contents.notes.append(f"Trial columns without one value a trial are left out: {', '.join(skipped)}.")
    if contents.metadata is None:
        for name, place in ("subject", "general/subject/subject_id"), ("session", "general/session_id"):
            if name not in trials and (label := _text(file, place)):
                trials[name] = label
    contents.trials = trials


def _read_units(file: h5py.File, contents: Contents, rules: dict[str, TableRules], path: Path) -> None:
    table = file["units"]
    check_limit("units", len(table["id"]), path)
    if "spike_times" not in table:
        contents.notes.append("The units table has no spike times, and is left out.")
        return
    check_limit("spikes", len(table["spike_times"]), path)
    units = standardise(_scalar_columns(table, skip=("spike_times", "electrodes")), "units", path)
    if contents.metadata is None or "unit" not in units:
        units = units.rename(columns={"unit": "unit_label"})
        units.insert(0, "unit", table["id"][:])
    if contents.metadata is None:
        units["area"] = _areas(file, units)
    contents.units = rules["units"].apply(units, "units")
    times = table["spike_times"][:]
    _check_precision(times, "spike_times", path)
    contents.spikes = tuple(_in_seconds(train, rules["spikes"]) for train in _ragged(table, "spike_times", times))
    if "obs_intervals" in table:
        rows = _ragged(table, "obs_intervals", table["obs_intervals"][:].reshape(-1, 2))
        # Spikes with no interval at all show that the intervals were left out.
        contents.observed = tuple(
            _in_seconds(held.ravel(), rules["spikes"]).reshape(-1, 2) if len(held) or not len(train) else THROUGHOUT
            for held, train in zip(rows, contents.spikes, strict=True)
        )
    if "intervals/invalid_times" in file:
        gaps = np.column_stack([file["intervals/invalid_times"][end][:] for end in ("start_time", "stop_time")])
        contents.observed = tuple(without(held, gaps) for held in contents.observed or [THROUGHOUT] * len(units))
        contents.notes.append(f"No unit counts as observed in the file's {len(gaps)} invalid times.")


def _in_seconds(times: np.ndarray, rules: TableRules) -> np.ndarray:
    if rules == TableRules():
        return widen(times)
    return rules.apply(pd.DataFrame({"time": times}), "spikes")["time"].to_numpy(float)


def _check_precision(times: np.ndarray, name: str, path: Path) -> None:
    if times.dtype == np.float32 and (latest := np.nanmax(np.abs(times), initial=0)) >= FLOAT32_REACH:
        raise InputError(
            f"{path} stores {name} as float32, which at {latest:.0f} s is only good to {np.spacing(latest):.3g} s. "
            "Write the file again with float64 times."
        )


def _areas(file: h5py.File, units: pd.DataFrame) -> list[str]:
    """For each unit, the first area given by its own row, its electrodes, or its electrode group."""
    table = file["units"]
    sources = [units[column].tolist() for name in AREA_COLUMNS if (column := find(name, units.columns))]
    if f"{ELECTRODES}/location" in file:
        locations = _decoded(file[ELECTRODES]["location"][:])
        if "electrodes" in table:
            rows = _ragged(table, "electrodes", table["electrodes"][:])
            sources.append([_commonest(locations[each]) for each in rows])
        if "peak_channel_id" in units:
            by_id = dict(zip(file[ELECTRODES]["id"][:], locations, strict=True))
            sources.append([by_id.get(channel, "") for channel in units["peak_channel_id"]])
    if "electrode_group" in table:
        sources.append([_plain(file[group].attrs.get("location", "")) for group in table["electrode_group"][:]])
    named = ([area for area in areas if _is_area(area)] for areas in zip([""] * len(units), *sources, strict=True))
    return [str(areas[0]) if areas else UNKNOWN_AREA for areas in named]


def _commonest(locations: np.ndarray) -> str:
    counts = Counter(filter(_is_area, locations))
    return counts.most_common(1)[0][0] if counts else ""


def _is_area(name: object) -> bool:
    return str(name).strip().lower() not in NO_AREA


def _scalar_columns(table: h5py.Group, skip: tuple[str, ...] = ()) -> pd.DataFrame:
    """The columns that have at most one number or string a row."""
    rows, columns = len(table["id"]), {}
    for name in _names(table):
        data = table[name]
        simple = data.dtype.kind in "biuf" or h5py.check_string_dtype(data.dtype)
        if name in skip or not simple or data.size != len(data) or len(data) > rows or "elements" in data.attrs:
            continue
        values = _decoded(data[:].ravel())
        if f"{name}_index" in table and f"{name}_index" not in _names(table):
            lengths = np.diff(table[f"{name}_index"][:].astype(np.int64), prepend=0)
            if len(lengths) == rows and (lengths <= 1).all():
                columns[name] = pd.Series(values, np.flatnonzero(lengths))
        else:
            columns[name] = pd.Series(values)
    return pd.DataFrame(columns, index=range(rows))


def _names(table: h5py.Group) -> list[str]:
    return [_plain(name) for name in table.attrs["colnames"]]


def _ragged(table: h5py.Group, name: str, values: np.ndarray) -> list[np.ndarray]:
    index = table.get(f"{name}_index")
    return np.split(values, np.arange(1, len(values)) if index is None else index[:-1].astype(np.int64))


def _decoded(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind in "OS":
        return np.array([_plain(value) for value in values], object)
    return values.astype(np.int64) if values.dtype.kind in "iu" else values


def _text(file: h5py.File, place: str) -> str:
    return _plain(np.ravel(file[place][()])[0]).strip() if place in file else ""


def _plain(value: Any) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
