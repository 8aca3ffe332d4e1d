"""Some of a recording's units and trials."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.columns import matches
from circuit.recording.contents import Contents
from circuit.recording.filters import Filter
from circuit.recording.names import find
from circuit.recording.order import session_numbers
from circuit.recording.recording import Recording
from circuit.recording.values import words
from circuit.tasks.events import KEPT

# Where sorters and curators call a cluster noise. A person's label comes before a program's.
JUDGEMENTS = ("group", "quality", "label", "unit_label", "KSLabel", "decoder_label", "bc_unitType")
NOISE, VERDICTS = "noise", ("noise", "good", "mua", "sua")


def drop_noise(contents: Contents, filters: Sequence[Filter]) -> None:
    """Unless a filter asks for them. A file that this package wrote already holds just what its writer chose."""
    judged = contents.units[[name for each in JUDGEMENTS if (name := find(each, contents.units.columns))]]
    if judged.empty or any(each.sign == "=" and matches(pd.Series(each.values), [NOISE]).any() for each in filters):
        return
    verdicts = judged.apply(words)
    noise = (verdicts.where(verdicts.isin(VERDICTS)).bfill(axis="columns").iloc[:, 0] == NOISE).to_numpy()
    if not noise.any():
        return
    count, column = f"{noise.sum():,} of {len(noise):,}", (verdicts[noise] == NOISE).sum().idxmax()
    if contents.metadata is not None:
        if not any(note.startswith("Units marked as noise") for note in contents.notes):
            contents.notes.append(f"Units marked as noise are kept: {count}. See --keep-units '{column}!=noise'.")
        return
    contents.notes.append(f"Units marked as noise are left out: {count}. To see them: --keep-units {column}=noise.")
    contents.keep_units(~noise)


def sliced(recording: Recording, trials: Any, units: Any) -> Recording:
    if not _is_all(trials):
        chosen = np.isin(np.arange(len(recording.trials)), _positions(trials, len(recording.trials), "trials"))
        recording = replace(recording, trials=recording.trials.assign(**{KEPT: chosen & recording.kept}))
    if _is_all(units):
        return recording
    places = _positions(units, len(recording.units), "units")
    spikes, held = (each and tuple(each[unit] for unit in places) for each in (recording.spikes, recording.observed))
    # Gaps were looked for in the whole file. A pause in a few of its units is none.
    judged = recording.provenance.silences_are_real or (recording.source is not None and not recording.doubt)
    return replace(
        recording,
        units=recording.units.iloc[places].reset_index(drop=True),
        spikes=spikes,
        observed=held,
        counts=None if recording.counts is None else recording.counts[:, places],
        provenance=replace(recording.provenance, silences_are_real=judged),
    )


def _is_all(key: Any) -> bool:
    return isinstance(key, slice) and key == slice(None)


def _positions(key: Any, count: int, kind: str) -> np.ndarray:
    try:
        places = np.ravel(np.arange(count)[key])
    except (IndexError, TypeError):
        raise InputError(
            f"Choose among the {count} {kind} by positions, a slice, or a true or false for each. To choose by a "
            f"column, use .keep({kind}='COLUMN=VALUE')."
        ) from None
    return places


def filtered(recordings: Sequence[Recording], units: Sequence[Filter], trials: Sequence[Filter]) -> list[Recording]:
    """Each with a note of what it lost. One may lose everything, if another does not."""
    for kind, filters, table_of in ("unit", units, _unit_table), ("trial", trials, _trial_table):
        if filters:
            recordings = _filtered(recordings, filters, kind, [table_of(each, filters) for each in recordings])
    return list(recordings)


def _filtered(
    recordings: Sequence[Recording], filters: Sequence[Filter], kind: str, tables: list[pd.DataFrame]
) -> list[Recording]:
    if not any(map(len, tables)):
        raise InputError(f"{recordings[0].name} has no units to choose from. Leave out --keep-units.")
    passed = [np.ones(len(table), bool) for table in tables]
    for (rows, table), each in product(zip(passed, tables, strict=True), filters):
        rows &= each.passed(table, kind) if len(table) else False
    everything, said = pd.concat(tables), " and ".join(map(str, filters))
    if not any(each.any() for each in passed):
        raise InputError(f"No {kind} passes {said}: {'; '.join(each.held(everything, kind) for each in filters)}.")
    slips = [f" No {kind} has {each.column}={value}." for each in filters for value in each.absent(everything, kind)]
    results = []
    for recording, rows in zip(recordings, passed, strict=True):
        note = f"{rows.sum():,} of {len(rows):,} {kind}s are kept, by {said}.{''.join(slips)}"
        part = recording[:, rows] if kind == "unit" else recording[rows]
        results.append(replace(part, notes=(*part.notes, note)))
    return results


def _unit_table(recording: Recording, filters: Sequence[Filter]) -> pd.DataFrame:
    if not recording.spikes or find("rate", recording.units.columns):
        return recording.units
    return recording.units.assign(rate=recording.rates())


def _trial_table(recording: Recording, filters: Sequence[Filter]) -> pd.DataFrame:
    recording.require(*(each.column for each in filters if find(each.column, recording.unreadable)))
    trials = recording.trials
    added = {"trial": trials.groupby(session_numbers(trials)).cumcount(), "subject": recording.name}
    return trials.assign(**{name: values for name, values in added.items() if name not in trials})
