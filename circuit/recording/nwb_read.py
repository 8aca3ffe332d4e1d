"""Read the trials and units of an NWB file.

The file is read as HDF5, a named dataset at a time. So raw traces are never touched, and a lab's extensions or an
old schema do not matter.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from circuit.errors import InputError, unknown
from circuit.outputs import safe_name
from circuit.recording.columns import TableRules
from circuit.recording.contents import Contents
from circuit.recording.intervals import THROUGHOUT, without
from circuit.recording.limits import check_limit
from circuit.recording.names import find, standardise
from circuit.recording.nwb_areas import PEAKS, unit_areas
from circuit.recording.nwb_tables import as_text, column_names, ragged, scalar_columns, text_at
from circuit.recording.nwb_zarr import as_hdf5
from circuit.recording.provenance import Provenance
from circuit.recording.signal import Signal
from circuit.recording.stamp import Extras, SignalHeader, read_whole_stamp

# Beyond this, a float32 is coarser than 10 ms.
FLOAT32_REACH = 2.0**17


def read_nwb(path: Path, rules: dict[str, TableRules], trials: pd.DataFrame | str | None = None) -> Contents:
    """The contents of the file, which may have no trials. `trials` replaces its own, or names the table of them."""
    with _opened(path) as file:
        metadata, extras = read_whole_stamp(text_at(file, "general/notes"), path)
        contents = Contents(pd.DataFrame(), metadata=metadata, provenance=extras.provenance)
        if metadata is None:
            contents.provenance = _provenance(file)
        elif metadata:  # A simulation's date is that of its first file.
            contents.provenance = replace(extras.provenance, date=text_at(file, "session_start_time"))
        contents.signals = {name: _signal(file, name, header) for name, header in extras.signals.items()}
        if (units := _units_table(file, contents.notes)) is not None:
            _read_units(units, contents, rules, extras, path)
        contents.trials = (
            trials if isinstance(trials, pd.DataFrame) else _read_trials(file, contents, extras, path, trials)
        )
        if metadata is None and len(contents.trials):
            for name, place in ("subject", "general/subject/subject_id"), ("session", "general/session_id"):
                if name not in contents.trials and (label := text_at(file, place)):
                    contents.trials = contents.trials.assign(**{name: label})
        return contents


def read_nwb_trials(path: Path, notes: list[str]) -> pd.DataFrame:
    with _opened(path) as file:
        _, extras = read_whole_stamp(text_at(file, "general/notes"), path)
        return _read_trials(file, Contents(pd.DataFrame(), spikes=(), notes=notes), extras, path, None)


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        with as_hdf5(path) if path.is_dir() else h5py.File(path, "r") as file:
            if "nwb_version" not in file.attrs:
                raise InputError(f"{path} is not an NWB 2 file. Convert it, or give a folder of tables.")
            yield file
    except (OSError, KeyError) as error:
        raise InputError(f"Cannot read {path} as NWB: {error}. Check that it was copied whole.") from None


def _provenance(file: h5py.File) -> Provenance:
    date, clock_zero = (text_at(file, place) or None for place in ("session_start_time", "timestamps_reference_time"))
    species, sex, age = (text_at(file, f"general/subject/{name}") or None for name in ("species", "sex", "age"))
    return Provenance(date, None if clock_zero == date else clock_zero, species, sex, age)


def _signal(file: h5py.File, name: str, header: SignalHeader) -> Signal:
    series = file["acquisition"][safe_name(name)]
    data, offset = series["data"], series["data"].id.get_offset()
    # Values that another tool has since compressed have no offset to map.
    values = np.memmap(file.filename, data.dtype, "r", offset, data.shape) if offset and data.size else data[:]
    if "timestamps" in series:
        return header.signal(series["timestamps"][:], values)
    start = series["starting_time"]
    return header.signal(start[()] + np.arange(len(data)) / start.attrs["rate"], values)


def _read_trials(file: h5py.File, contents: Contents, extras: Extras, path: Path, wanted: str | None) -> pd.DataFrame:
    tables = list(file.get("intervals", ()))
    named = ["trials"] if "trials" in tables else [name for name in tables if "trial" in name.lower()]
    if wanted is not None:
        if (found := find(wanted, tables)) is None:
            raise unknown(f"table of intervals in {path.name}", wanted, tables or ["none"])
        named = [found]
    if len(named) != 1:
        listed = f"Its other tables of intervals are: {', '.join(tables)}. For one of them, use --trial-table NAME."
        contents.notes += [listed] * bool(tables)
        return pd.DataFrame()
    if named != ["trials"]:
        contents.notes.append(f"The trials are those of the table {named[0]}.")
    table = file["intervals"][named[0]]
    check_limit("trials", len(table["id"]), path)
    stored = scalar_columns(table)
    trials = standardise(stored.rename(columns=extras.renamed.get("trials", {})), "trials", path)
    if contents.spikes is not None:
        for name in (name for name in trials if name.endswith("_time")):
            _check_precision(trials[name].to_numpy(), name, path)
    if skipped := [name for name in column_names(table) if find(name, stored.columns) is None]:
        contents.notes.append(f"Trial columns without one value a trial are left out: {', '.join(skipped)}.")
    return trials


def _units_table(file: h5py.File, notes: list[str]) -> h5py.Group | None:
    """The file's units, or else the only table of units in its processing modules."""
    if "units" in file and len(file["units/id"]):
        return file["units"]
    tables = [
        table
        for module in file.get("processing", {}).values()
        for table in module.values()
        if table is not None and as_text(table.attrs.get("neurodata_type")) == "Units" and len(table["id"])
    ]
    places = ", ".join(table.name for table in tables)
    if len(tables) > 1:
        notes.append(f"It has several tables of units, and none is read: {places}. Copy one to /units in the file.")
    elif tables:
        notes.append(f"The units are those of {places}.")
    return tables[0] if len(tables) == 1 else None


def _read_units(
    table: h5py.Group, contents: Contents, rules: dict[str, TableRules], extras: Extras, path: Path
) -> None:
    check_limit("units", len(table["id"]), path)
    if "spike_times" not in table:
        contents.notes.append("The units table has no spike times, and is left out.")
        return
    check_limit("spikes", len(table["spike_times"]), path)
    foreign = contents.metadata is None
    units = scalar_columns(table, skip=("spike_times", "electrodes")).rename(columns=extras.renamed.get("units", {}))
    units = standardise(units, "units", path)
    if foreign or "unit" not in units:
        units = units.rename(columns={"unit": "unit_label"})
        names = units.pop("unit_name") if foreign and _are_names(units.get("unit_name")) else table["id"][:]
        units.insert(0, "unit", names)
    if foreign:
        peaks = TableRules(rules={name: rule for name, rule in rules["units"].rules.items() if name in PEAKS})
        notes = [] if "area" in rules["units"].rules else contents.notes
        units["area"] = unit_areas(table, peaks.apply(units, "units"), notes)
        if (resolution := float(table["spike_times"].attrs.get("resolution", 0))) > 0:
            contents.provenance = replace(contents.provenance, resolution=resolution)
    contents.units = rules["units"].apply(units, "units")
    times = table["spike_times"][:]
    _check_precision(times, "spike_times", path)
    contents.spikes = tuple(map(rules["spikes"].in_seconds, ragged(table, "spike_times", times)))
    if "obs_intervals" in table:
        limits = table["obs_intervals"][:].reshape(-1, 2)
        for end, infinity in zip(extras.open_ends or (), THROUGHOUT[0], strict=False):
            limits[limits == end] = infinity
        # In a lab's file, spikes with no interval at all show that the intervals were left out.
        contents.observed = tuple(
            THROUGHOUT
            if foreign and len(train) and not len(held)
            else rules["spikes"].in_seconds(held.ravel()).reshape(-1, 2)
            for held, train in zip(ragged(table, "obs_intervals", limits), contents.spikes, strict=True)
        )
    if (invalid := table.file.get("intervals/invalid_times")) is not None:
        gaps = np.column_stack([invalid[end][:] for end in ("start_time", "stop_time")])
        contents.observed = tuple(without(held, gaps) for held in contents.observed or [THROUGHOUT] * len(units))
        contents.notes.append(f"No unit counts as observed in the file's {len(gaps)} invalid times.")


def _are_names(column: pd.Series | None) -> bool:
    """NeuroConv keeps the sorter's ids in `unit_name`, and numbers the rows anew."""
    return column is not None and column.is_unique and bool(column.fillna("").astype(str).str.strip().ne("").all())


def _check_precision(times: np.ndarray, name: str, path: Path) -> None:
    if times.dtype == np.float32 and (latest := np.nanmax(np.abs(times), initial=0)) >= FLOAT32_REACH:
        raise InputError(
            f"{path} stores {name} as float32, which at {latest:.0f} s is only good to {np.spacing(latest):.3g} s. "
            "Write the file again with float64 times."
        )
