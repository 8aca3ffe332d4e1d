"""The objects of pynapple and SpikeInterface as a recording's contents. Neither library is imported here."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.own_code import package_of
from circuit.recording.columns import TableRules
from circuit.recording.contents import Contents
from circuit.recording.exports import PYNAPPLE_NAMES
from circuit.recording.limits import check_limit
from circuit.recording.names import standardise
from circuit.recording.provenance import Provenance


def is_import(source: object) -> bool:
    return isinstance(source, Mapping) or any(
        package_of(kind) in ("pynapple", "spikeinterface") for kind in type(source).__mro__
    )


def read_object(source: Any, rules: dict[str, TableRules]) -> Contents:
    if hasattr(source, "get_unit_spike_train") or hasattr(source, "sorting"):
        contents = _sorting(source)
    elif _is_a(source, "TsGroup"):
        contents = _group(source)
    elif _is_a(source, "IntervalSet"):
        return Contents(trials_of(source))
    elif isinstance(source, Mapping) and _is_a(source.get("units"), "TsGroup"):
        contents = _group(source["units"])
        contents.trials = trials_of(source["trials"]) if "trials" in source else contents.trials
        if "observed" in source:
            contents.observed = tuple(source["observed"][key].values for key in source["units"])
    else:
        raise InputError(
            f"A {type(source).__name__} is not a recording. From pynapple give a TsGroup, or a dictionary with `units` "
            "and `trials`. From SpikeInterface give a sorting or a SortingAnalyzer."
        )
    check_limit("units", len(contents.units), "The recording")
    contents.units = rules["units"].apply(standardise(contents.units, "units", "The units"), "units")
    contents.spikes = tuple(map(rules["spikes"].in_seconds, contents.spikes or ()))
    return contents


def trials_of(intervals: Any) -> pd.DataFrame:
    """An IntervalSet's metadata comes first, since it may have the times from before pynapple trimmed them."""
    if not _is_a(intervals, "IntervalSet"):
        raise InputError(f"A {type(intervals).__name__} is not a table of trials. Give a DataFrame or an IntervalSet.")
    table = standardise(_metadata(intervals), "trials", "The trials")
    limits = {"start_time": intervals.start, "stop_time": intervals.end}
    return table.assign(**{name: times for name, times in limits.items() if name not in table})


def _is_a(thing: object, kind: str) -> bool:
    return any(each.__name__ == kind for each in type(thing).__mro__)


def _metadata(thing: Any) -> pd.DataFrame:
    table = thing.metadata.drop(columns="rate", errors="ignore").reset_index(drop=True)
    return table.rename(columns={f"{name}_": name for name in PYNAPPLE_NAMES})


def _group(group: Any) -> Contents:
    units, support = _metadata(group), group.time_support.values
    units = units.loc[:, [all(map(np.isscalar, units[name].dropna())) for name in units]]
    return Contents(
        pd.DataFrame(),
        units if "unit" in units else units.assign(unit=group.index),
        tuple(group[key].t for key in group.index),
        observed=(support,) * len(units) if len(support) > 1 else None,  # after `restrict`
    )


def _sorting(source: Any) -> Contents:
    sorting = getattr(source, "sorting", source)
    if (segments := sorting.get_num_segments()) > 1:
        raise InputError(
            f"The sorting has {segments} segments, each with its own clock. Give one of them, from "
            "spikeinterface.select_segment_sorting(sorting, 0)."
        )
    properties = {name: sorting.get_property(name) for name in sorting.get_property_keys()}
    units = pd.DataFrame({name: each for name, each in properties.items() if each.ndim == 1}, sorting.unit_ids)
    if source is not sorting and source.has_extension("quality_metrics"):
        metrics = source.get_extension("quality_metrics").get_data()
        units = units.join(metrics.drop(columns=units.columns, errors="ignore"))
    return Contents(
        pd.DataFrame(),
        units.assign(unit=sorting.unit_ids).reset_index(drop=True),
        tuple(sorting.get_unit_spike_train(unit, return_times=True) for unit in sorting.unit_ids),
        provenance=Provenance(resolution=1 / sorting.sampling_frequency),
    )
