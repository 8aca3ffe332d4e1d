"""Trials tables as the arrays that the compiled step functions read."""

from collections.abc import Mapping

import numpy as np
import pandas as pd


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


def record(fields: np.dtype, values: Mapping[str, float]) -> np.ndarray:
    """One set of parameters, as an array of one record."""
    return np.array([tuple(values[name] for name in fields.names or ())], fields)
