"""Clean a trials table: standard codes, numeric times, and an account of what was changed."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording import codes
from circuit.recording.cells import typed
from circuit.recording.clocks import without_placeholders
from circuit.recording.columns import TableRules, lists_any, numbers, recode
from circuit.recording.names import SESSION, TIMES, labels, one_spelling
from circuit.tasks.timing import OMISSION

UNREAD = "{}_unread"


@dataclass
class CleanTrials:
    """The table, how it was read, and why some columns could not be."""

    table: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)

    def decode(self, names: list[str], decoder: Callable[[], pd.Series | pd.DataFrame]) -> None:
        """Replace columns, or set them aside: an unclear column stops only the analyses that use it."""
        try:
            decoded = pd.DataFrame(decoder()).set_axis(names, axis="columns")
        except InputError as error:
            self.set_aside(names, str(error))
            return
        for name in names:
            self._note_changes(name, decoded[name])
            self.table[name] = decoded[name]

    def set_aside(self, names: list[str], reason: str) -> None:
        self.unreadable |= dict.fromkeys(names, reason)
        self.table = self.table.rename(columns={name: UNREAD.format(name) for name in names})

    def _note_changes(self, name: str, new: pd.Series) -> None:
        old = self.table[name]
        changed = (old.astype(object) != new.astype(object)) & (old.notna() | new.notna())
        pairs = pd.DataFrame({"old": old, "new": new})[changed].drop_duplicates().head(8).astype(object)
        none = "omission" if name in ("choice", "outcome") else "missing"
        read = [
            f"{'empty' if pd.isna(was) else was} as {none if pd.isna(now) or now == OMISSION else now}"
            for was, now in pairs.itertuples(index=False)
            if was != none
        ]
        if read:
            self.notes.append(f"{name}: read {', '.join(sorted(read))}.")


def clean_trials(raw: pd.DataFrame, rules: TableRules, standard: bool, source: object) -> CleanTrials:
    """`standard` says that the table's numbers already follow this package's conventions."""
    table = rules.apply(raw.reset_index(drop=True), "trials")
    for name in table:
        table[name] = _session_labels(table[name], source) if name in SESSION else typed(table[name])
    clean = CleanTrials(table)
    for name in (name for name in TIMES if name in table):
        clean.decode([name], lambda: without_placeholders(numbers(name, table[name]), clean.table))  # noqa: B023
    task = codes.task_of(table)
    if "reward" in table and table["reward"].dtype.kind not in "bif":
        clean.decode(["reward"], lambda: codes.flag("reward", table["reward"], table["reward"].notna()))
    _decode_options(clean, task, rules, standard)
    answered = clean.table.get("choice", pd.Series(0, table.index)) != OMISSION
    for name in (name for name in codes.FLAG_WORDS if name in clean.table and table[name].dtype != bool):
        clean.decode([name], lambda: codes.flag(name, clean.table[name], answered))  # noqa: B023
    if "forced" in clean.unreadable:  # It is optional, so no analysis would miss it.
        raise InputError(f"{source}: {clean.unreadable['forced']}")
    if task == "pst" and "phase" in table:
        clean.decode(["phase"], lambda: codes.phase(table["phase"]))
    return clean


def _session_labels(column: pd.Series, source: object) -> pd.Series:
    rows, found = pd.factorize(column.mask(column == ""))
    if (rows < 0).any():
        raise InputError(f"{source} has no {column.name} in trial row {np.argmin(rows) + 1}. Fill in every row.")
    names = np.array(labels(found))[rows]
    numbered = column.name == "session" and names.dtype.kind == "i"
    return pd.Series(names if numbered else one_spelling(names.astype(str).tolist()), column.index)


def _decode_options(clean: CleanTrials, task: str | None, rules: TableRules, standard: bool) -> None:
    partner = {"pst": "target", "two-step": "outcome"}.get(task or "")
    names = [name for name in ("choice", partner) if name and name in clean.table]
    recoded = {name: rules.rules[name].values for name in names if name in rules.rules and rules.rules[name].values}
    if len(names) == 2 and list(recoded) == ["choice"] and lists_any(recoded["choice"], clean.table[partner]):
        # Swapping the sides of the choices alone would turn common transitions into rare ones.
        clean.decode(names[1:], lambda: recode(clean.table[partner], recoded["choice"]))
        recoded[names[1]] = recoded["choice"]

    def decoder(group: list[str]) -> pd.DataFrame:
        stated = standard or all(name in recoded for name in group)
        return codes.options(clean.table, group, codes.OPTIONS.get(task or ""), stated)

    groups = [[name] for name in names]
    if len(names) == 2:
        try:
            decoder(names)
            groups = [names]
        except InputError:
            pass  # Each may have a coding of its own.
    for group in groups:
        clean.decode(group, lambda: decoder(group))  # noqa: B023
    if task == "pst" and {"choice", "target", "reward"} <= set(clean.table):
        paid = clean.table[(clean.table["reward"] > 0) & (clean.table["choice"] != OMISSION)]
        if len(paid) >= 10 and (paid["choice"] == paid["target"]).mean() < 0.1:
            clean.set_aside(
                ["target"],
                "Rewarded choices do not match 'target', so the two columns number the targets differently. "
                "Give both the same numbers with --recode.",
            )
