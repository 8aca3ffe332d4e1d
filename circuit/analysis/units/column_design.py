"""A user's trial columns as the regressors that units are tested against."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from circuit.analysis.units.design import Design
from circuit.errors import InputError

MOST_LEVELS = 20


def column_designs(sessions: Sequence[pd.DataFrame], options: Collection[str] = ()) -> list[Design]:
    """Each session's trial columns as they are. A column of words becomes indicators, which are tested jointly.

    So does a column in `options` that holds more than two whole numbers, because their order means nothing.
    """
    trials = pd.concat(sessions, ignore_index=True)
    parts = {name: _numeric(trials[name], name in options) for name in trials}
    columns = pd.concat(parts.values(), axis=1)
    groups = {name: list(part.columns) for name, part in parts.items()}
    stops = np.cumsum([len(each) for each in sessions])
    return [
        Design(columns.iloc[stop - len(each) : stop].reset_index(drop=True), groups)
        for each, stop in zip(sessions, stops, strict=True)
    ]


def _numeric(column: pd.Series, names_options: bool) -> pd.DataFrame:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    words = column[numbers.isna() & column.notna()]
    if words.empty:
        numbers = numbers.mask(np.isinf(numbers))
        codes = numbers.dropna().unique()
        if names_options and 2 < len(codes) <= MOST_LEVELS and not (codes % 1).any():
            return _indicators(numbers.astype("Int64"))
        return numbers.to_frame()
    if numbers.notna().any() or column.nunique() > MOST_LEVELS:
        raise InputError(
            f"The regressor {column.name!r} holds {words.iloc[0]!r} among {column.nunique()} different values. It must "
            f"hold only numbers, or at most {MOST_LEVELS} different words. Leave missing values empty."
        )
    return _indicators(column)


def _indicators(column: pd.Series) -> pd.DataFrame:
    levels = sorted(column.dropna().astype(str).unique())
    indicators = {f"{column.name}={level}": column.astype(str) == level for level in levels[1:] or levels}
    return pd.DataFrame(indicators).astype(float).mask(column.isna(), axis=0)
