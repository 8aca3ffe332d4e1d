"""From a file, a folder or a table to a checked Recording."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.forks import forked_map
from circuit.recording.choosing import drop_noise, filtered
from circuit.recording.clocks import check_no_reset, recorded_span
from circuit.recording.cohorts import session_files
from circuit.recording.columns import ColumnMapping, TableRules
from circuit.recording.contents import Contents
from circuit.recording.copies import refuse_copies
from circuit.recording.filters import Filters
from circuit.recording.gaps import mark_gaps, unobserved
from circuit.recording.limits import check_limit
from circuit.recording.names import AREA_COLUMNS, UNKNOWN_AREA, distinct, find, labels, one_spelling
from circuit.recording.order import anchor, in_order, session_numbers
from circuit.recording.probes import joined
from circuit.recording.reading import Reading, TrialTable
from circuit.recording.recording import Recording
from circuit.recording.sources import Source, listed, name_of, path_of, read, table_path
from circuit.recording.subjects import check_trial_numbers
from circuit.recording.trials import clean_trials
from circuit.recording.values import NO_VALUE, typed


def load(
    source: Source,
    columns: ColumnMapping | None = None,
    *,
    trial_table: TrialTable = None,
    sampling_rate: float | None = None,
    keep_units: Filters = (),
    keep_trials: Filters = (),
) -> Recording:
    """Read a recording.

    Parameters
    ----------
    source
        An NWB file, a Phy or Kilosort folder, a folder of tables, or a table of trials. Or an object: a DataFrame of
        trials, a Recording, pynapple's TsGroup, or SpikeInterface's sorting or SortingAnalyzer.
    columns
        A mapping from the standard columns to the file's own, or a TOML file that holds one.
    trial_table
        The trials, where the source lacks them: a CSV, Excel, Parquet, MATLAB or NWB file, a DataFrame, pynapple's
        IntervalSet, or the name of a table of intervals in the source's NWB file.
    sampling_rate
        In Hz, for spike times that are sample numbers.
    keep_units, keep_trials
        Conditions that must all hold, as for `Recording.keep`.

    Returns
    -------
    Recording
        With every trial of the file, in order, in standard codes. Its `notes` say what was changed.

    Raises
    ------
    InputError
        If the source cannot be read, or can be read in two ways. The message gives the remedy.

    Examples
    --------
    >>> trials = pd.DataFrame({"Side": ["left", "right", None], "Reward": [True, False, False]})
    >>> load(trials, {"choice": "side"}).trials["choice"].tolist()
    [0, 1, -1]
    """
    return load_one(source, Reading.of(columns, trial_table, sampling_rate, keep_units, keep_trials))


def load_one(source: Source, reading: Reading) -> Recording:
    return filtered([assemble(read(source, reading), reading, source)], reading.keep_units, reading.keep_trials)[0]


def load_all(sources: Source | Iterable[Source], reading: Reading | None = None) -> list[Recording]:
    """Read one recording or many, and give each a name of its own."""
    reading, given = reading or Reading(), [each for source in listed(sources) for each in _or_its_sessions(source)]
    if not given:
        raise InputError("No recording was given. Name at least one file or folder.")
    paths = [Path(source).resolve() for source in given if isinstance(source, str | os.PathLike)]
    if twice := [path for path in paths if paths.count(path) > 1]:
        raise InputError(f"{twice[0]} is given twice, which would count its data twice. Give it once.")
    readings, sessions = _with_trial_tables(given, reading)
    pairs = list(zip(given, readings, strict=True))
    recordings = forked_map(lambda pair: assemble(read(*pair), pair[1], pair[0]), pairs)
    names = distinct(recording.name for recording in recordings)
    recordings = [
        each if each.name == name else replace(each, name=name) for each, name in zip(recordings, names, strict=True)
    ]
    if len(recordings) > 1:
        refuse_copies(recordings)
    recordings = [joined([recordings[place] for place in places]) for places in sessions]
    return filtered(recordings, reading.keep_units, reading.keep_trials)


def _or_its_sessions(source: Source) -> list[Source]:
    files = session_files(Path(source).expanduser()) if isinstance(source, str | os.PathLike) else None
    return [*files] if files else [source]


def _with_trial_tables(sources: list[Source], reading: Reading) -> tuple[list[Reading], list[list[int]]]:
    """Each source's reading, and the places of the sources that share a table of trials."""
    given = reading.trial_tables or [None]
    tables, sessions = given * len(sources) if len(given) == 1 else given, dict[object, list[int]]()
    for place, (source, table) in enumerate(zip(sources, tables, strict=False)):
        named = table is None or isinstance(table, str | os.PathLike)
        key = path.resolve() if (path := table_path(table, source)) else place if named else ("object", id(table))
        sessions.setdefault(key, []).append(place)
    if len(tables) != len(sources) or len(given) == 1 < max(map(len, sessions.values())):
        raise InputError(
            f"There are {len(sources)} recordings and {len(given)} trial table(s). Give --trial-table once for each, "
            "in the same order. Recordings that are given the same table are joined, as probes of one session."
        )
    return [replace(reading, trial_table=table) for table in tables], list(sessions.values())


def assemble(contents: Contents, reading: Reading, source: Source) -> Recording:
    name, rules = name_of(source), reading.rules
    if contents.trials.empty:
        option = "--trial-table FILE" if isinstance(source, str | os.PathLike) else "trial_table"
        remedy = f"Give the trials with {option}." * (contents.spikes is not None)
        raise InputError(" ".join([f"{name} has no trials table, or an empty one.", *contents.notes, remedy]).strip())
    drop_noise(contents, reading.keep_units)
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
        source=path_of(source),
    )
    if untimed := sum(map(len, contents.spikes or ())) - sum(map(len, recording.spikes or ())):
        recording = replace(recording, notes=(*notes, f"Spikes that have no time are left out: {untimed}."))
    if recording.metadata:
        return recording  # It is simulated, so its clocks agree and its silences are real.
    if isinstance(source, Recording) and source.observed is not None and not source.doubt:
        return recording  # It already says which trials its spikes cover.
    return _on_one_clock(recording, rules["spikes"])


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
