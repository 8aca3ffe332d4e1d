"""The tables in a MATLAB file."""

import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from circuit.errors import InputError

WORKSPACE = "workspace"
HOW = (
    "A table is a struct array with an element for each trial, or a struct or a workspace of vectors of one length. "
    "Save a MATLAB table as one with trials = table2struct(T), and strings or categoricals with cellstr."
)


def matlab_tables(path: Path) -> dict[str, pd.DataFrame]:
    """By the names that MATLAB would call them. Each notes, in `attrs`, the fields that it could not take."""
    from pymatreader import read_mat, whosmat

    try:
        with warnings.catch_warnings(action="ignore"):
            variables = {name: value for name, value in read_mat(path).items() if name[0] not in "_#"}
    except Exception as error:  # SciPy and h5py raise many kinds for a damaged file.
        raise InputError(f"Cannot read {path} as a MATLAB file: {error}. Check that it was copied whole.") from None
    if tables := dict(_tables(variables, "")):
        return tables
    try:
        held = ", ".join(f"{name} ({'×'.join(map(str, shape))} {kind})" for name, shape, kind in whosmat(path)[:12])
    except TypeError:  # SciPy cannot list MATLAB's objects.
        held = "objects that only MATLAB can read"
    raise InputError(f"{path} has no table that can be read. It holds {held or 'nothing'}. {HOW}")


def _tables(value: Any, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        parts = [table for place, each in enumerate(value, 1) for table in _tables(each, f"{name}{{{place}}}")]
        fields = dict.fromkeys(field for each in value for field in each)
        # A cell array with a struct for each trial, unless each is a table of its own.
        yield from parts or _tables({field: [each.get(field, np.nan) for each in value] for field in fields}, name)
    elif isinstance(value, dict):
        if (table := _table(value)) is not None:
            yield name or WORKSPACE, table
        for field in sorted(value):
            yield from _tables(value[field], f"{name}.{field}".lstrip("."))


def _table(fields: dict[str, Any]) -> pd.DataFrame | None:
    vectors = {name: vector for name in sorted(fields) if (vector := _vector(fields[name])) is not None}
    lengths = Counter(len(vector) for name, vector in vectors.items() if not isinstance(fields[name], str))
    rows = max(lengths, key=lambda length: (lengths[length], length), default=0)
    if rows < 2 or lengths[rows] < 2:
        return None
    columns: dict[str, Any] = {name: vector for name, vector in vectors.items() if len(vector) == rows}
    # One name or number, such as the animal's, holds for every trial.
    columns |= {name: fields[name] for name in sorted(fields) if name not in columns and np.isscalar(fields[name])}
    table = pd.DataFrame(columns)
    table.attrs["left_out"] = sorted(fields.keys() - columns.keys())
    return table


def _vector(value: Any) -> Any:
    """One value for each row, or None. An empty cell is a missing value, and a word may be a letter a trial."""
    if isinstance(value, str):
        return list(value)
    if isinstance(value, np.ndarray):
        return value if value.ndim == 1 and value.size and value.dtype.kind in "biufU" else None
    if not isinstance(value, list):
        return None
    cells = [np.nan if isinstance(each, np.ndarray) and not each.size else each for each in value]
    return cells if all(map(np.isscalar, cells)) else None
