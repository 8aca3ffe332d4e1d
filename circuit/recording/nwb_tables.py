"""The columns of an NWB table, read as plain HDF5."""

from typing import Any

import h5py
import numpy as np
import pandas as pd


def scalar_columns(table: h5py.Group, skip: tuple[str, ...] = ()) -> pd.DataFrame:
    """The columns that have at most one number or string a row."""
    rows, columns, names = len(table["id"]), {}, column_names(table)
    for name in (name for name in names if name in table):
        data = table[name]
        simple = data.dtype.kind in "biuf" or h5py.check_string_dtype(data.dtype)
        if name in skip or not simple or data.size != len(data) or len(data) > rows or "elements" in data.attrs:
            continue
        values = decoded(data[:].ravel())
        if f"{name}_index" in table and f"{name}_index" not in names:
            lengths = np.diff(table[f"{name}_index"][:].astype(np.int64), prepend=0)
            if len(lengths) == rows and (lengths <= 1).all():
                columns[name] = pd.Series(values, np.flatnonzero(lengths))
        else:
            columns[name] = pd.Series(values)
    return pd.DataFrame(columns, index=range(rows))


def column_names(table: h5py.Group) -> list[str]:
    return [as_text(name) for name in table.attrs["colnames"]]


def ragged(table: h5py.Group, name: str, values: np.ndarray) -> list[np.ndarray]:
    index = table.get(f"{name}_index")
    return np.split(values, np.arange(1, len(values)) if index is None else index[:-1].astype(np.int64))


def decoded(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind in "OS":
        return np.array([as_text(value) for value in values], object)
    return values.astype(np.int64) if values.dtype.kind in "iu" else values


def text_at(file: h5py.File, place: str) -> str:
    return as_text(np.ravel(file[place][()])[0]).strip() if place in file else ""


def as_text(value: Any) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
