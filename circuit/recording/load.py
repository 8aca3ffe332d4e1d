"""From a file, a folder or a table to a checked Recording."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.forks import forked_map
from circuit.recording.clocks import check_no_reset, recorded_span
from circuit.recording.cohorts import session_files
from circuit.recording.columns import ColumnMapping, TableRules, parse
from circuit.recording.contents import Contents
from circuit.recording.copies import refuse_copies
from circuit.recording.gaps import mark_gaps, unobserved
from circuit.recording.limits import check_limit
from circuit.recording.names import AREA_COLUMNS, UNKNOWN_AREA, distinct, find, labels, one_spelling, standardise
from circuit.recording.order import anchor, in_order, session_numbers
from circuit.recording.recording import Recording
from circuit.recording.subjects import check_trial_numbers
from circuit.recording.tables_read import read_folder, read_table
from circuit.recording.trials import clean_trials
from circuit.recording.values import NO_VALUE, typed

Source: TypeAlias = str | os.PathLike | pd.DataFrame | Recording


def load(source: Source, columns: ColumnMapping | None = None) -> Recording:
    """Read a recording.

    Parameters
    ----------
    source
        An NWB file, a trials table, a folder of tables, a DataFrame of trials, or a Recording.
    columns
        A mapping from the standard columns to the file's own, or a TOML file that holds one.

    Returns
    -------
    Recording
        With every row of the file, in order, in standard codes. Its `notes` say what was changed.

    Examples
    --------
    >>> trials = pd.DataFrame({"Side": ["left", "right", None], "Reward": [True, False, False]})
    >>> load(trials, {"choice": "side"}).trials["choice"].tolist()
    [0, 1, -1]
    """
    rules = parse(columns)
    return assemble(read(source, rules), rules, source)


def load_all(sources: Source | Iterable[Source], columns: ColumnMapping | None = None) -> list[Recording]:
    """Read one recording or many, and give each a name of its own."""
    given = [sources] if isinstance(sources, Source) else list(sources)
    if not given:
        raise InputError("No recording was given. Name at least one file or folder.")
    given = [each for source in given for each in _or_its_sessions(source)]
    paths = [Path(source).resolve() for source in given if isinstance(source, str | os.PathLike)]
    if twice := [path for path in paths if paths.count(path) > 1]:
        raise InputError(f"{twice[0]} is given twice, which would count its data twice. Give it once.")
    recordings = forked_map(lambda source: load(source, columns), given)
    names = distinct(recording.name for recording in recordings)
    recordings = [
        each if each.name == name else replace(each, name=name) for each, name in zip(recordings, names, strict=True)
    ]
    if len(recordings) > 1:
        refuse_copies(recordings)
    return recordings


def _or_its_sessions(source: Source) -> list[Source]:
    files = session_files(Path(source).expanduser()) if isinstance(source, str | os.PathLike) else None
    return [*files] if files else [source]


def read(source: Source, rules: dict[str, TableRules]) -> Contents:
    if isinstance(source, Recording):
        units = rules["units"].apply(source.units, "units")
        trials = standardise(source.trials, "trials", source.name)
        arrays = source.spikes, source.counts, source.observed
        return Contents(trials, units, *arrays, source.metadata, [*source.notes], source.provenance, source.signals)
    if isinstance(source, pd.DataFrame):
        named_index = any(name is not None and name not in source for name in source.index.names)
        return Contents(standardise(source.reset_index() if named_index else source, "trials", "The table"))
    path = Path(source).expanduser()
    if (path / ".zgroup").is_file() or (path / "zarr.json").is_file():
        raise InputError(
            f"{path} is stored as Zarr, and only NWB stored as HDF5 is read. Convert it with the hdmf-zarr package: "
            "open it with NWBZarrIO, and pass that to NWBHDF5IO's export, with write_args={'link_data': False}."
        )
    if files := session_files(path):
        raise InputError(
            f"{path} holds a cohort, which analyze and fit take. Here, give one session, such as {files[0]}."
        )
    if path.is_dir():
        return read_folder(path, rules)
    if not path.is_file():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    if path.suffix.lower() in (".nwb", ".h5", ".hdf5"):
        from circuit.recording.nwb_read import read_nwb

        return read_nwb(path, rules)
    return Contents(read_table(path, "trials", rules["trials"]))


def assemble(contents: Contents, rules: dict[str, TableRules], source: Source) -> Recording:
    name = name_of(source)
    if contents.trials.empty:
        remedy = "Put this file and a trials.csv in a folder of their own, and give that folder."
        cause = f"{name} has no trials table, or an empty one."
        raise InputError(" ".join([cause, *contents.notes, remedy if isinstance(source, str | os.PathLike) else ""]))
    check_limit("trials", len(contents.trials), name)
    clean = clean_trials(contents.trials, rules["trials"], contents.metadata, name)
    notes = contents.notes + clean.notes
    order = in_order(clean.table, name)
    if contents.metadata is None and contents.units.empty:  # Units are those of one subject.
        check_trial_numbers(clean.table, session_numbers(clean.table), name)
    if contents.spikes is not None:
        check_no_reset(contents.spikes, name)
    if (np.diff(order) < 0).any():
        notes.append("The trials were out of order, and are sorted.")
    gaps = rules["spikes"].gaps
    earlier = source.unreadable if isinstance(source, Recording) else {}
    recording = Recording(
        clean.table.iloc[order].reset_index(drop=True),
        _clean_units(contents.units, notes),
        contents.spikes,
        None if contents.counts is None else np.asarray(contents.counts, float)[order],
        contents.observed,
        contents.metadata or {},
        name,
        tuple(notes),
        {column: why for column, why in earlier.items() if column not in clean.table} | clean.unreadable,
        replace(contents.provenance, silences_are_real=gaps == "silent") if gaps else contents.provenance,
        signals=contents.signals,
        source=_path_of(source),
    )
    if untimed := sum(map(len, contents.spikes or ())) - sum(map(len, recording.spikes or ())):
        recording = replace(recording, notes=(*notes, f"Spikes that have no time are left out: {untimed}."))
    if recording.metadata:
        return recording  # It is simulated, so its clocks agree and its silences are real.
    if isinstance(source, Recording) and source.observed is not None and not source.doubt:
        return recording  # It already says which trials its spikes cover.
    return _on_one_clock(recording, rules["spikes"])


def _path_of(source: Source) -> Path | None:
    if isinstance(source, Recording | pd.DataFrame):
        return source.source if isinstance(source, Recording) else None
    return Path(source).expanduser().resolve()


def name_of(source: Source) -> str:
    if isinstance(source, Recording | pd.DataFrame):
        return source.name if isinstance(source, Recording) else "table"
    path = Path(os.path.abspath(source))
    if path.is_dir():
        return path.name
    stem = Path(path.name.removesuffix(".gz")).stem
    return path.parent.name or stem if stem.lower() == "trials" else stem


def _clean_units(units: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    if units.empty:
        return units
    units = units.reset_index(drop=True)
    ids = labels(units["unit"])
    if (names := distinct(ids)) != ids:
        notes.append("Some units share an id. They stay separate, and the later ones are named id#2, id#3 ...")
    column = next((found for name in AREA_COLUMNS if (found := find(name, units.columns))), None)
    given = units.get(column, pd.Series("", units.index)).astype(object).fillna("").map(lambda area: str(area).strip())
    areas = one_spelling(UNKNOWN_AREA if area.lower() in NO_VALUE else area for area in given)
    others = {name: typed(units[name]) for name in units if name not in ("unit", "area")}
    return pd.DataFrame({"unit": names, "area": areas, **others})


def _on_one_clock(recording: Recording, rules: TableRules) -> Recording:
    column = anchor(recording.trials)
    if recording.spikes is None:
        return recording
    stated = recording.observed is not None and all(np.isfinite(rows).all() for rows in recording.observed)
    checked = recording if column is None else _within_spikes(recording, column, rules)
    return recording if recording.provenance.silences_are_real else mark_gaps(checked, bool(rules.gaps), stated)


def _within_spikes(recording: Recording, column: str, rules: TableRules) -> Recording:
    """Check the clocks, and mark the trials before the first spike or after the last as not observed."""
    assert recording.spikes is not None
    times = recording.trials[column]
    spans = times.groupby(session_numbers(recording.trials)).agg(["min", "max"]).dropna().sort_values("min")
    if (spans["min"].to_numpy()[1:] <= spans["max"].to_numpy()[:-1]).any():
        raise InputError(
            f"The sessions of {recording.name} overlap in time, so its spikes cannot be matched to their trials. "
            "Give each session its own file or folder."
        )
    held = recording.observed
    first, last = recorded_span(times.to_numpy(), recording.spikes, recording.name, rules, partial=held is not None)
    if held is not None:
        _check_observed(recording.spikes, held, recording.name)
    if np.isinf([first, last]).all():
        return recording
    note = f"{(~times.dropna().between(first, last)).sum()} trials lie outside the span of the spikes, as not observed."
    observed = unobserved(recording, np.array([[-np.inf, first], [last, np.inf]]))
    return replace(recording, observed=observed, notes=(*recording.notes, note))


def _check_observed(spikes: tuple[np.ndarray, ...], observed: tuple[np.ndarray, ...], name: str) -> None:
    inside = sum(np.diff(np.searchsorted(train, rows)).sum() for train, rows in zip(spikes, observed, strict=True))
    if inside < 0.01 * sum(map(len, spikes)):
        raise InputError(
            f"The spikes of {name} lie outside their units' observed intervals, so the two are on different clocks "
            "or in different time units. Give both in seconds, on the clock of the trials."
        )
