"""Read a folder of tables, or one that holds a sorting or an NWB file beside its trials."""

from pathlib import Path

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.columns import MAPPED, TableRules, numbers
from circuit.recording.contents import Contents
from circuit.recording.counts import read_counts
from circuit.recording.intervals import THROUGHOUT
from circuit.recording.limits import check_limit
from circuit.recording.names import PLACES, STANDARD, labels
from circuit.recording.nwb_zarr import is_zarr
from circuit.recording.signal_tables import StoredSignals
from circuit.recording.stamp import read_whole_stamp
from circuit.recording.table_files import PARQUET, locate, read_table
from circuit.recording.trial_clock import check_one_clock, origins, split_origin
from circuit.recording.values import words

STAMP_FILE = "recording.json"


def read_folder(folder: Path, rules: dict[str, TableRules], trials: pd.DataFrame | None = None) -> Contents:
    """With `trials` in place of its own, if they are given."""
    stamp, notes = folder / STAMP_FILE, list[str]()
    metadata, extras = read_whole_stamp(stamp.read_bytes() if stamp.is_file() else "", folder)
    found = {table: locate(folder, table, PARQUET) for table in MAPPED} | {"counts": locate(folder, "counts", ())}
    found["trials"] = locate(folder, "trials") if trials is None else None
    paths, own = {table: path for table, path in found.items() if path}, metadata is not None
    if "trials" in paths:
        trials = read_table(paths["trials"], "trials", rules["trials"], own, notes)
    if (folder / "spike_times.npy").is_file() and not paths.keys() & {"spikes", "counts"}:
        from circuit.recording.phy import read_phy

        contents = read_phy(folder, rules)
        contents.trials = contents.trials if trials is None else trials
        contents.notes += notes
        return contents
    files = sorted(
        each for each in folder.iterdir() if each.name[0] != "." and (each.suffix.lower() == ".nwb" or is_zarr(each))
    )
    if trials is None:
        inner = next((file.parent for depth in (1, 2) for file in folder.glob("*/" * depth + "spike_times.npy")), None)
        other = (
            f"the sorting in {inner}"
            if inner
            else "the path of an NWB file" + f", such as {[*files, ''][0]}" * bool(files)
        )
        raise InputError(f"{folder} has no trials table. Add a trials.csv, give --trial-table FILE, or give {other}.")
    if "spikes" in paths and "counts" in paths:
        raise InputError(f"{folder} has both {paths['spikes'].name} and {paths['counts'].name}. Keep only one.")
    tables = {
        table: read_table(paths[table], table, rules[table], own, notes) for table in MAPPED[1:] if table in paths
    }
    contents = Contents(trials, metadata=metadata, notes=notes, provenance=extras.provenance)
    contents.signals = StoredSignals(folder, extras.signals)
    units = _mapped(tables["units"], "units", rules["units"], paths["units"], own) if "units" in paths else None
    if "counts" in paths:
        contents.units, contents.counts = read_counts(paths["counts"], contents.trials, units)
    elif "spikes" in paths:
        spikes = _on_session_clock(tables["spikes"], contents.trials, rules, paths["spikes"], own)
        contents.units, contents.spikes = _spike_trains(spikes, units, paths["spikes"])
        if "observed" in paths:
            table = _mapped(tables["observed"], "observed", rules["observed"], paths["observed"], own)
            contents.observed = _observed(table, contents.units, paths["observed"])
        if not own and "units" in paths:
            _drop_spikeless(contents, paths["units"])
        contents.units = contents.units.reset_index(drop=True)
    elif len(files) == 1 and not own:
        from circuit.recording.nwb_read import read_nwb

        contents = read_nwb(files[0], rules, contents.trials)
        contents.metadata = None  # The trials are the user's, whoever wrote the units.
        contents.notes += [*notes, f"The units are from {files[0].name}."]
    elif files and not own:
        contents.notes.append(f"Its {len(files)} NWB files are left out. For their units, keep one in the folder.")
    if "units" in paths and not paths.keys() & {"spikes", "counts"}:
        contents.notes.append(f"{paths['units'].name} is left out, as there is no spikes.csv or counts.csv.")
    return contents


def _mapped(frame: pd.DataFrame, table: str, rules: TableRules, path: Path, own: bool) -> pd.DataFrame:
    frame = rules.apply(frame, table)
    for name in STANDARD[table]:
        if name not in frame and name != "area":
            raise InputError(
                f"{path} has no column {name!r}, only {', '.join(frame.columns[:20])}. "
                f"Name it with --column {table}.{name}=NAME."
            )
    if (missing := (frame["unit"] if own else words(frame["unit"])).isna()).any():
        others = f" and {missing.sum() - 1} more" * bool(missing.sum() > 1)
        raise InputError(f"{path} has no unit in row {missing.argmax() + 1}{others}. Fill in or remove such rows.")
    return frame


def _on_session_clock(
    spikes: pd.DataFrame, trials: pd.DataFrame, rules: dict[str, TableRules], path: Path, own: bool
) -> pd.DataFrame:
    """The spikes table, mapped, with `time` as numbers on the clock of the trials."""
    trials = rules["trials"].apply(trials, "trials")
    own_rules, origin = split_origin(rules["spikes"], spikes, trials)
    spikes = _mapped(spikes, "spikes", own_rules, path, own)
    times = _times(spikes, "time", path) + (origins(spikes, trials, origin, path) if origin else 0)
    if np.isnan(times).all():
        raise InputError(f"The time column of {path} is empty. Give each spike's time in seconds.")
    check_one_clock(spikes, times, own_rules.sources("time")[0], path)
    return spikes.assign(time=times)


def _drop_spikeless(contents: Contents, path: Path) -> None:
    """A row that no spike or observed interval bears out would be analysed as a silent unit."""
    spikes, held = contents.spikes or (), contents.observed
    kept = np.array([len(train) > 0 or bool(held and held[row] is not THROUGHOUT) for row, train in enumerate(spikes)])
    if not kept.all():
        rows = [f"{unit} (row {row + 1})" for row, unit in contents.units["unit"][~kept].items()]
        listed = ", ".join(rows[:8]) + (f" and {len(rows) - 8} more" if len(rows) > 8 else "")
        contents.notes.append(f"Units of {path.name} that have no spikes are left out: {listed}.")
        contents.keep_units(kept)


def _spike_trains(
    spikes: pd.DataFrame, units: pd.DataFrame | None, path: Path
) -> tuple[pd.DataFrame, tuple[np.ndarray, ...]]:
    check_limit("spikes", len(spikes), path)
    if units is None:
        units = spikes[[name for name in ("unit", *PLACES) if name in spikes]].drop_duplicates()
        units = units.assign(unit=labels(units["unit"])).drop_duplicates()
        units = units.sort_values("unit", kind="stable", ignore_index=True)
    units = units.drop_duplicates()
    check_limit("units", len(units), path)
    return units, tuple(_by_unit(spikes, spikes["time"].to_numpy(), units, path))


def _observed(table: pd.DataFrame, units: pd.DataFrame, path: Path) -> tuple[np.ndarray, ...]:
    rows = np.column_stack([_times(table, end, path) for end in ("start_time", "stop_time")])
    if not (rows[:, 0] <= rows[:, 1]).all():
        raise InputError(f"Every row of {path} needs a start_time, and a stop_time that is not before it.")
    return tuple(held if len(held) else THROUGHOUT for held in _by_unit(table, rows, units, path))


def _times(table: pd.DataFrame, name: str, path: Path) -> np.ndarray:
    try:
        return numbers(name, table[name]).to_numpy()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _by_unit(table: pd.DataFrame, values: np.ndarray, units: pd.DataFrame, path: Path) -> list[np.ndarray]:
    """The values of each row of `units`."""
    keys = [name for name in ("unit", *PLACES, "channel") if name in table and name in units]
    rows = {key: row for row, key in enumerate(_keys(units, keys))}
    if len(rows) < len(units):
        repeated = units["unit"][units.duplicated(keys, keep=False)].tolist() or units["unit"].tolist()
        raise InputError(
            f"The units table lists unit {repeated[0]} more than once, and {path} does not say which is meant. "
            "Give each unit its own id, or add an area or probe column to both tables."
        )
    groups = table.groupby(keys, observed=True, dropna=False, sort=False).ngroup().to_numpy()
    first = pd.Series(groups).drop_duplicates().sort_values().index
    found = _keys(table.iloc[first], keys)
    if unlisted := [key for key in found if key not in rows]:
        raise InputError(f"{path} has unit {' in '.join(unlisted[0])}, which the units table lacks. Add it there.")
    owners = np.array([rows[key] for key in found], np.uint16)[groups]
    ends = np.cumsum(np.bincount(owners, minlength=len(units)))
    return np.split(values[np.argsort(owners, kind="stable")], ends[:-1])


def _keys(table: pd.DataFrame, keys: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(map(str, labels(table[name])) for name in keys), strict=True))
