"""Spike times that count from an event of their own trial."""

from pathlib import Path

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.columns import ColumnRule, TableRules, numbers
from circuit.recording.names import SESSION, find, labels


def split_origin(rules: TableRules, spikes: pd.DataFrame, trials: pd.DataFrame) -> tuple[TableRules, str | None]:
    """The spikes' rules without the trial column that they add to each time, and that column."""
    rule = rules.rules.get("time", ColumnRule())
    origins = [name for name in rule.sum if not find(name, spikes.columns) and find(name, trials.columns)]
    if len(origins) != 1 or len(rule.sum) < 2:
        return rules, None
    rest = rule.model_copy(update={"sum": tuple(name for name in rule.sum if name not in origins)})
    return rules.model_copy(update={"rules": rules.rules | {"time": rest}}), find(origins[0], trials.columns)


def origins(spikes: pd.DataFrame, trials: pd.DataFrame, column: str, path: Path) -> np.ndarray:
    """For each spike, the value of that column in its trial."""
    keys = ["trial", *(name for name in SESSION if name in spikes and name in trials)]
    if "trial" not in spikes or "trial" not in trials or trials.duplicated(keys).any():
        raise InputError(
            f"To add {column} to the times of {path}, it and the trials both need a trial column, with a number for "
            "each trial. Add it, or name yours with --column trial=NAME or --column spikes.trial=NAME."
        )
    groups = spikes.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    named, listed = (
        pd.MultiIndex.from_arrays([list(map(str, labels(table[key]))) for key in keys])
        for table in (spikes.drop_duplicates(keys), trials)
    )
    rows = listed.get_indexer(named)[groups]
    if (rows < 0).any():
        row = int(np.argmin(rows))
        raise InputError(
            f"Row {row + 1} of {path} is of trial {spikes['trial'][row]}, which the trials table lacks. "
            "Number the trials alike in both tables."
        )
    return numbers(column, trials[column]).to_numpy()[rows]


def check_one_clock(spikes: pd.DataFrame, times: np.ndarray, time: str, path: Path) -> None:
    """On one clock, a moment belongs to one trial or two. `time` is the file's name for the times."""
    if "trial" not in spikes:
        return
    spans, middle = pd.Series(times).groupby(spikes["trial"]).agg(["min", "max"]), np.nanmedian(times)
    if ((spans["min"] <= middle) & (middle <= spans["max"])).sum() > max(3, len(spans) / 4):
        raise InputError(
            f"The times of {path} start again in each trial. If they count from its start, use --column "
            f"'spikes.time={time}+start_time', or name there the event from which they count. The trials' own times "
            "must be on one clock for the whole session."
        )
