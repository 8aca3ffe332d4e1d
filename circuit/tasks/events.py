"""The columns of a trials table as plain arrays."""

import numpy as np
import pandas as pd

from circuit.tasks.timing import OMISSION

KEPT = "kept_for_analysis"


def starts(trials: pd.DataFrame, *columns: str) -> np.ndarray:
    """True on the first trial, and wherever the subject, the session or one of `columns` changes."""
    changed = np.arange(len(trials)) == 0
    for column in ("subject", "session", *columns):
        if column in trials:
            changed[1:] |= np.diff(pd.factorize(trials[column].ffill().bfill())[0]) != 0
    return changed


def integers(trials: pd.DataFrame, column: str) -> np.ndarray:
    """A column of options, with -1 where it is empty."""
    return trials[column].to_numpy(float, na_value=-1).astype(np.int64)


def rewards(trials: pd.DataFrame) -> np.ndarray:
    return np.array(trials["reward"].to_numpy(float, na_value=0))


def kept(trials: pd.DataFrame) -> np.ndarray:
    return integers(trials, KEPT) != 0 if KEPT in trials else np.ones(len(trials), bool)


def scored(trials: pd.DataFrame) -> np.ndarray:
    """The choices that a likelihood scores, with -1 for those that are omitted, forced or not kept."""
    forced = integers(trials, "forced") > 0 if "forced" in trials else False
    return np.where(forced | ~kept(trials), OMISSION, trials["choice"].to_numpy(np.int64))
