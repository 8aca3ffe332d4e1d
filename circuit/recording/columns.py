"""A user's mapping from their own columns and values to the standard ones."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator, model_validator

from circuit.errors import InputError, unknown
from circuit.parameters import Parameters, read_toml
from circuit.recording.names import STANDARD, TIMES, find
from circuit.recording.values import TRUTH, not_numbers, typed, widen, words

ColumnMapping = Mapping[str, Any] | str | Path
MAPPED = ("trials", "units", "spikes", "observed")
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6}


class ColumnRule(Parameters):
    """How one column is made. With no `column`, `sum` or `any`, from the file's column of the same name."""

    column: str | None = None
    sum: tuple[str, ...] = ()
    any: tuple[str, ...] = ()
    values: dict[Any, bool | int | float | str] = Field(default_factory=dict)
    scale: float | None = Field(None, gt=0)
    offset: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, rule: Any) -> Any:
        return {"column": rule} if isinstance(rule, str) else rule

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.column) + bool(self.sum) + bool(self.any) > 1:
            raise ValueError("give only one of column, sum and any")
        return self

    def sources(self, name: str) -> tuple[str, ...]:
        return self.sum or self.any or (self.column or name,)

    def make(self, name: str, parts: list[pd.Series]) -> pd.Series:
        column = parts[0]
        if self.sum or self.any:
            stack = pd.concat([numbers(str(part.name), part) for part in parts], axis="columns")
            column = stack.sum(axis="columns", skipna=name not in TIMES, min_count=1)
            if self.any:
                column = stack.gt(0).any(axis="columns").astype(float).where(column.notna())
        if self.values:
            column = recode(column, self.values)
        if self.scale is not None or self.offset is not None:
            column = numbers(name, column) * (self.scale or 1) + (self.offset or 0)
        return column


class TableRules(Parameters):
    rules: dict[str, ColumnRule] = Field(default_factory=dict)
    time_unit: str = "s"
    gaps: Literal["unrecorded", "silent"] | None = None

    @field_validator("time_unit")
    @classmethod
    def _known_unit(cls, unit: str) -> str:
        _seconds(unit)
        return unit

    @property
    def states_time_unit(self) -> bool:
        return "time_unit" in self.model_fields_set

    @property
    def tick(self) -> float:
        """The seconds in one unit of time."""
        return _seconds(self.time_unit)

    def in_seconds(self, times: np.ndarray) -> np.ndarray:
        """One unit's spike times."""
        if not self.rules and self.time_unit == "s":
            return widen(times)
        return self.apply(pd.DataFrame({"time": times}), "spikes")["time"].to_numpy(float)

    def sources(self, name: str) -> tuple[str, ...]:
        """The file's own names for a column."""
        return self.rules.get(name, ColumnRule()).sources(name)

    def known(self, table: str) -> list[str]:
        """The names by which the table's header is recognised."""
        return [*STANDARD[table], *(source for name, rule in self.rules.items() for source in rule.sources(name))]

    def apply(self, frame: pd.DataFrame, table: str) -> pd.DataFrame:
        made, renamed = {}, set()
        for name, rule in self.rules.items():
            sources = [existing(source, frame, table) for source in rule.sources(name)]
            made[find(name, frame.columns) or name] = rule.make(name, [frame[source] for source in sources])
            if len(sources) == 1 and sources[0] in STANDARD[table]:
                renamed.add(sources[0])
        frame = frame.drop(columns=list(renamed - set(made))).assign(**made)
        if self.time_unit != "s":
            for name in (name for name in frame if name == "time" or name.endswith("_time")):
                frame[name] = numbers(name, frame[name]) * self.tick
        return frame


def _seconds(unit: str) -> float:
    if unit in SECONDS:
        return SECONDS[unit]
    rate = re.fullmatch(r"([1-9]\d*(?:\.\d+)?) ?(k?)hz", unit.lower())
    if rate is None:
        raise ValueError("give s, ms or us, or for sample numbers the sampling rate followed by Hz")
    return 1 / (float(rate[1]) * (1000 if rate[2] else 1))


def parse(columns: ColumnMapping | None) -> dict[str, TableRules]:
    """The rules of each table. Names outside a table's section belong to the trials."""
    given = read_toml(columns) if isinstance(columns, str | Path) else columns or {}
    tables: dict[str, dict[str, Any]] = {table: {} for table in MAPPED}
    for table, name, rule in entries(given):
        tables[table][find(name, STANDARD[table]) or name] = rule
    settings = {
        table: {name: rules.pop(name) for name in list(rules) if is_setting(table, name)}
        for table, rules in tables.items()
    }
    return {table: TableRules.parse(settings[table] | {"rules": rules}) for table, rules in tables.items()}


def is_setting(table: str, name: str) -> bool:
    """Whether an entry is about the whole table, rather than one of its columns."""
    return name == "time_unit" or (table, name) == ("spikes", "gaps")


def entries(mapping: Mapping[str, Any]) -> Iterable[tuple[str, str, Any]]:
    """The table, name and rule of each entry, whether it is nested or written as table.name."""
    for key, rule in mapping.items():
        table, _, name = key.partition(".")
        if key in MAPPED and isinstance(rule, Mapping):
            yield from ((key, name, inner) for name, inner in rule.items())
        else:
            yield (table, name, rule) if name and table in MAPPED else ("trials", key, rule)


def numbers(name: str, column: pd.Series) -> pd.Series:
    """The column as floats, or an error that quotes a cell which is not a number."""
    column = typed(column)
    if column.dtype.kind in "bif":
        return column.astype(float)
    if words(column).notna().any():
        raise InputError(not_numbers(name, column))
    return pd.Series(np.nan, column.index)


def recode(column: pd.Series, values: Mapping[Any, Any]) -> pd.Series:
    """Replace the listed values, whatever their case or the spelling of a number, and keep the others."""
    keys = pd.Series(list(values), dtype=object)
    new = _keys(column).map(dict(zip(_keys(keys), values.values(), strict=True)))
    return typed(column.astype(object).mask(new.notna(), new.astype(object)))


def matches(column: pd.Series, values: Iterable[Any]) -> pd.Series:
    """Whether each cell is one of the values, whatever their case or the spelling of a number."""
    return _keys(column).isin(_keys(pd.Series(list(values), dtype=object)))


def _keys(column: pd.Series) -> pd.Series:
    text = words(column).map(lambda word: TRUTH[word] if word in ("true", "false") else word)
    number = pd.to_numeric(text, errors="coerce").astype(float)
    return text.astype(object).mask(np.isfinite(number), number).map(str).replace("nan", "")


def existing(name: str, frame: pd.DataFrame, table: str) -> str:
    found = find(name, frame.columns)
    if found is None:
        raise unknown(f"{table} column", name, frame.columns)
    return found
