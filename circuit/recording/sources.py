"""Which reader a source needs, and where its trials come from."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias, cast

import pandas as pd

from circuit.errors import InputError
from circuit.recording.cohorts import session_files
from circuit.recording.columns import TableRules
from circuit.recording.contents import Contents
from circuit.recording.imports import is_import, read_object, trials_of
from circuit.recording.names import standardise
from circuit.recording.nwb_zarr import is_zarr
from circuit.recording.reading import Reading, TrialTable
from circuit.recording.recording import Recording
from circuit.recording.table_files import read_table, split_part, with_named_index
from circuit.recording.tables_read import read_folder

# Any stands for the objects of pynapple and SpikeInterface.
Source: TypeAlias = str | os.PathLike | pd.DataFrame | Recording | Any
NWB = (".nwb", ".h5", ".hdf5")


def listed(data: Source | Iterable[Source]) -> list[Source]:
    several = isinstance(data, Iterable) and not (isinstance(data, str | pd.DataFrame) or is_import(data))
    return list(cast(Iterable, data)) if several else [data]


def path_of(source: Source) -> Path | None:
    """The file or folder that it is, or that it was read from."""
    if isinstance(source, str | os.PathLike):
        return split_part(Path(source).expanduser())[0].resolve()
    return source.source if isinstance(source, Recording) else None


def name_of(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return (
            source.name if isinstance(source, Recording) else "table" if isinstance(source, pd.DataFrame) else "units"
        )
    path, part = split_part(Path(os.path.abspath(source)))
    if path.is_dir():
        return path.name.removesuffix(".zarr").removesuffix(".nwb") if is_zarr(path) else path.name
    stem = Path(path.name.removesuffix(".gz")).stem
    return (path.parent.name or stem if stem.lower() == "trials" else stem) + (f":{part}" if part else "")


def read(source: Source, reading: Reading) -> Contents:
    if len(tables := reading.trial_tables) > 1:
        raise InputError(f"There are {len(tables)} trial tables for one recording. Give one.")
    notes: list[str] = []
    trials = _trial_table(tables[0], source, reading.rules, notes) if tables else None
    contents = _contents(source, reading, trials)
    if isinstance(trials, pd.DataFrame):
        contents.metadata = None  # The trials are the user's, whoever wrote the units.
        contents.notes += notes
    if reading.sampling_rate and contents.spikes is None:
        raise InputError(f"{name_of(source)} has no spike times, so a sampling rate would do nothing. Leave it out.")
    return contents


def _contents(source: Source, reading: Reading, trials: pd.DataFrame | str | None) -> Contents:
    rules = reading.rules
    if isinstance(source, str | os.PathLike):
        return _from_path(Path(source).expanduser(), rules, trials)
    if isinstance(source, Recording):
        units, spikes = rules["units"].apply(source.units, "units"), source.spikes
        if spikes and reading.sampling_rate:  # A mapping's rules for the spikes were for reading their file.
            spikes = tuple(train / reading.sampling_rate for train in spikes)
        arrays = spikes, source.counts, source.observed
        own = standardise(source.trials, "trials", source.name)
        contents = Contents(own, units, *arrays, source.metadata, [*source.notes], source.provenance, source.signals)
    elif isinstance(source, pd.DataFrame):
        contents = Contents(standardise(with_named_index(source), "trials", "The table"))
    else:
        contents = read_object(source, rules)
    if isinstance(trials, pd.DataFrame):
        if contents.spikes is None:
            raise _has_no_spikes(name_of(source))
        contents.trials = trials
    return contents


def _from_path(path: Path, rules: dict[str, TableRules], trials: pd.DataFrame | str | None) -> Contents:
    if files := session_files(path):
        raise InputError(
            f"{path} holds a cohort, which analyze and fit take. Here, give one session, such as {files[0]}."
        )
    if not split_part(path)[0].exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    if _is_nwb(path):
        from circuit.recording.nwb_read import read_nwb

        return read_nwb(path, rules, trials)
    assert not isinstance(trials, str)
    if path.is_dir():
        return read_folder(path, rules, trials)
    if path.suffix == ".npy" or path.name == "params.py":
        raise InputError(f"{path} is one file of a sorting. Give its folder, {path.parent}.")
    if trials is not None:
        raise _has_no_spikes(path)
    notes: list[str] = []
    return Contents(read_table(path, "trials", rules["trials"], notes=notes), notes=notes)


def _is_nwb(path: Path) -> bool:
    return is_zarr(path) if path.is_dir() else path.suffix.lower() in NWB


def _has_no_spikes(source: object) -> InputError:
    return InputError(
        f"{source} is read as a table of trials, so it has no spikes to join a trial table to. For a table of spikes, "
        "name it spikes.csv and give its folder."
    )


def table_path(table: TrialTable, source: Source) -> Path | None:
    """A trial table's file: where its path leads, or else in the recording's own folder."""
    if not isinstance(table, str | os.PathLike):
        return None
    places = [Path(table).expanduser(), *([own / table] if (own := path_of(source)) else [])]
    return next((each for each in places if (file := split_part(each)[0]).is_file() or is_zarr(file)), None)


def _trial_table(
    table: TrialTable, source: Source, rules: dict[str, TableRules], notes: list[str]
) -> pd.DataFrame | str:
    """The trials, or the name of the NWB file's own table that holds them."""
    if not isinstance(table, str | os.PathLike):
        frame = with_named_index(table) if isinstance(table, pd.DataFrame) else trials_of(table)
        return standardise(frame, "trials", "The trial table")
    if (path := table_path(table, source)) is None:
        if isinstance(source, str | os.PathLike) and _is_nwb(Path(source).expanduser()) and not Path(table).suffix:
            return str(table)
        raise InputError(f"There is no trial table {table}. Check the path.")
    notes.append(f"The trials are from {path.name}.")
    if not _is_nwb(path):
        return read_table(path, "trials", rules["trials"], notes=notes)
    from circuit.recording.nwb_read import read_nwb_trials

    return read_nwb_trials(path, notes)
