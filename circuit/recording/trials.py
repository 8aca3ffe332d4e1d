"""Clean a trials table: standard codes, numeric times, and an account of what was changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from circuit.errors import InputError
from circuit.recording import codes
from circuit.recording.clocks import without_placeholders
from circuit.recording.columns import TableRules, matches, numbers, recode
from circuit.recording.names import SESSION, TIMES
from circuit.recording.recognition import task_of
from circuit.recording.subjects import with_labels
from circuit.recording.values import typed
from circuit.tasks.task import Task
from circuit.tasks.timing import OMISSION


@dataclass
class CleanTrials:
    """The table, how it was read, and why some columns could not be."""

    table: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)

    def decode(self, name: str, decoder: Callable[[], pd.Series]) -> None:
        """Replace a column, or set it aside: an unclear column stops only the analyses that use it."""
        try:
            decoded = decoder()
        except InputError as error:
            self.set_aside(name, str(error))
        else:
            self._note_changes(name, decoded)
            self.table[name] = decoded

    def set_aside(self, name: str, reason: str) -> None:
        self.unreadable[name] = reason
        self.table = self.table.rename(columns={name: f"{name}_unread"})

    def _note_changes(self, name: str, new: pd.Series) -> None:
        old = self.table[name]
        changed = (old.astype(object) != new.astype(object)) & (old.notna() | new.notna())
        pairs = pd.DataFrame({"old": old, "new": new})[changed].drop_duplicates().head(8).astype(object)
        none = "omission" if name in ("choice", "outcome") else "missing"
        read = [
            f"{'empty' if pd.isna(was) else was} as {none if pd.isna(now) or now == OMISSION else now}"
            for was, now in pairs.itertuples(index=False)
            if was != none and str(was) != str(now)
        ]
        if read:
            self.notes.append(f"{name}: read {', '.join(sorted(read))}.")


def clean_trials(
    raw: pd.DataFrame, rules: TableRules, metadata: Mapping[str, Any] | None, source: object
) -> CleanTrials:
    """A table that has `metadata` was written by this package, and its numbers are already standard."""
    standard = metadata is not None
    table = rules.apply(raw.reset_index(drop=True), "trials")
    notes: list[str] = []
    table = with_labels(table, standard, source, notes)
    for name in table.columns.difference(SESSION):
        table[name] = typed(table[name])
        if not standard and table[name].dtype.kind == "O" and (absent := table[name] == "NA").any():
            table[name] = table[name].mask(absent)
            notes.append(f"{name}: read NA as missing.")
    clean = CleanTrials(table, notes)
    for name in (name for name in TIMES if name in table):
        clean.decode(name, partial(_times, name, clean.table))
    task = task_of(table, metadata or {}) or Task
    if "reward" in table and table["reward"].dtype.kind not in "bif":  # Rewards help to tell omissions from choices.
        clean.decode("reward", partial(codes.flag, "reward", table["reward"], table["reward"].notna()))
    _decode_options(clean, task, rules, standard, simulated=bool(metadata))
    answered = clean.table.get("choice", pd.Series(0, table.index)) != OMISSION
    for name in (name for name in codes.FLAG_WORDS if name in clean.table and table[name].dtype != bool):
        clean.decode(name, partial(codes.flag, name, clean.table[name], answered))
    if "forced" in clean.unreadable:  # It is optional, so no analysis would miss it.
        raise InputError(f"{source}: {clean.unreadable['forced']}")
    task.tidy(clean)
    return clean


def _times(name: str, table: pd.DataFrame) -> pd.Series:
    starts = table[["start_time"]].select_dtypes("number") if "start_time" in table else table
    return without_placeholders(numbers(name, table[name]), starts)


def _decode_options(clean: CleanTrials, task: type[Task], rules: TableRules, standard: bool, simulated: bool) -> None:
    partner = task.option_column
    names = [name for name in ("choice", partner) if name and name in clean.table]
    recoded = {name: rules.rules[name].values for name in names if name in rules.rules and rules.rules[name].values}
    if len(names) == 2 and list(recoded) == ["choice"] and matches(clean.table[partner], recoded["choice"]).any():
        # Swapping the sides of the choices alone would turn common transitions into rare ones.
        clean.decode(names[1], partial(recode, clean.table[partner], recoded["choice"]))
        recoded[names[1]] = recoded["choice"]

    given = clean.table.copy()
    count = None if simulated else task.options_in(given, vouched=standard or "choice" in recoded)

    def decoder(name: str) -> pd.Series:
        """By the column's own values, or else together with its partner's, which may show an unused option."""
        stated = standard or name in recoded
        try:
            return codes.options(given, [name], count, stated)[name]
        except InputError as alone:
            stated = stated or (task.shares_codes and bool(recoded))
            try:
                return codes.options(given, [name, *(other for other in names if other != name)], count, stated)[name]
            except InputError:
                raise alone from None

    for name in names:
        clean.decode(name, partial(decoder, name))
