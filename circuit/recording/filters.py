"""Conditions such as `group=good,mua` or `trial<200`. They are parsed, and never run as code."""

import operator
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.columns import existing, matches, numbers

Filters: TypeAlias = str | Iterable[str] | Mapping[str, Any] | None
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FILTER = re.compile(r"([^=!<>]+)(==?|!=|<=?|>=?)([^=<>].*)")


class Filter(NamedTuple):
    column: str
    sign: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{','.join(self.values)}"

    def passed(self, table: pd.DataFrame, kind: str) -> np.ndarray:
        """Whether each row passes. An empty cell passes only `!=`."""
        column = self._column(table, kind)
        if self.sign in ORDERS:
            return ORDERS[self.sign](numbers(self.column, column).to_numpy(), float(self.values[0]))
        return matches(column, self.values).to_numpy() == (self.sign == "=")

    def absent(self, table: pd.DataFrame, kind: str) -> list[str]:
        """The listed values that no row has, which may be slips."""
        column = self._column(table, kind)
        return [value for value in self.values if self.sign not in ORDERS and not matches(column, [value]).any()]

    def held(self, table: pd.DataFrame, kind: str) -> str:
        """What the column holds, for a message."""
        seen = self._column(table, kind).dropna().drop_duplicates()
        if seen.dtype.kind in "if" and len(seen) > 8:
            return f"{self.column} runs from {seen.min():g} to {seen.max():g}"
        return f"{self.column} has {', '.join(map(str, seen[:8])) or 'no values'}" + " and more" * (len(seen) > 8)

    def _column(self, table: pd.DataFrame, kind: str) -> pd.Series:
        return table[existing(self.column, table, kind)].reset_index(drop=True)


def parse_filters(given: Filters) -> tuple[Filter, ...]:
    """A mapping gives each column's value, or a list of values."""
    if isinstance(given, Mapping):
        return tuple(
            Filter(name, "=", tuple(map(str, np.array(each, object, ndmin=1)))) for name, each in given.items()
        )
    return tuple(map(_parsed, [given] if isinstance(given, str) else given or ()))


def _parsed(text: str) -> Filter:
    found = _FILTER.fullmatch(str(text).strip())
    values = tuple(value.strip().strip("'\"") for value in found[3].strip(" []()").split(",")) if found else ()
    if not (found and all(values)) or re.search("[=<>]", found[3]):
        raise InputError(
            f"Cannot read the filter {text!r}. Write one condition, such as group=good,mua or 'trial<200', and repeat "
            "the option for another. In a shell, < and > need quotes."
        )
    if found[2] in ORDERS and not (len(values) == 1 and np.isfinite(pd.to_numeric(values[0], errors="coerce"))):
        raise InputError(f"In the filter {text!r}, {found[2]} needs one number after it.")
    return Filter(found[1].strip(), found[2].replace("==", "="), values)
