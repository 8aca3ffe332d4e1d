"""Show what a file holds, how it will be read, and which analyses it can have."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from circuit.errors import InputError
from circuit.recording.choosing import filtered
from circuit.recording.columns import ColumnMapping, TableRules
from circuit.recording.contents import Contents
from circuit.recording.filters import Filters
from circuit.recording.for_task import as_of_task, how_to_name_a_task
from circuit.recording.load import assemble
from circuit.recording.names import STANDARD, TIMES, described
from circuit.recording.reading import Reading, TrialTable
from circuit.recording.recording import Recording
from circuit.recording.sources import Source, name_of, read
from circuit.recording.values import typed
from circuit.tasks.task import Task, as_task

LISTED_VALUES = 6


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """What `inspect` found. Print it, or use its parts.

    Attributes
    ----------
    recording
        The recording as every analysis will see it, or None if it cannot be read.
    columns
        Each trial column: its `role`, its `values` and the count `missing`.
    unit_columns
        The same for the units' other columns, such as the sorter's.
    areas
        The count of `units` and `spikes` in each area.
    notes
        What reading changes, and what it finds unclear.
    analyses
        Each `analysis`, whether it is `possible`, and a `detail` that says how, or what is lacking.
    """

    name: str
    recording: Recording | None
    columns: pd.DataFrame
    unit_columns: pd.DataFrame
    areas: pd.DataFrame
    notes: list[str]
    analyses: pd.DataFrame

    def __repr__(self) -> str:
        areas = [
            f"  {row.area}: {_count(row.units, 'unit')}" + (f", {_count(row.spikes, 'spike')}" if row.spikes else "")
            for row in self.areas.itertuples()
        ]
        analyses = [
            _wrapped(f"{'yes' if row.possible else 'no':<3}  {row.analysis}: {row.detail}", 7)
            for row in self.analyses.itertuples()
        ]
        notes = [_wrapped(note, 4) for note in self.notes] or ["  As it is."]
        parts = {"Trial columns": _listed(self.columns), "Units": areas}
        parts |= {"Unit columns": _listed(self.unit_columns)} if len(self.unit_columns) else {}
        parts |= {"How it is read": notes, "Analyses": analyses}
        if self.recording and self.recording.signals:
            parts["Signals"] = [_wrapped(", ".join(self.recording.signals) + ". To draw them, add --plot FILE.png.", 4)]
        blocks = [[self._headline()], *([title, *(lines or ["  None."])] for title, lines in parts.items())]
        # A file's text must not steer the terminal.
        return "\n\n".join("\n".join(re.sub(r"[^\n -~\xa0-\U0010ffff]", "?", line) for line in b) for b in blocks)

    def _repr_html_(self) -> str:
        from circuit.page.notebook import card

        return card(
            self._headline(),
            self.notes,
            {"Trial columns": self.columns, "Units": self.areas, "Analyses": self.analyses},
        )

    def _headline(self) -> str:
        if self.recording is None:
            return f"{self.name}: cannot be analysed as it is"
        trials, task = self.recording.trials, self.recording.task
        sessions = len(self.recording.sessions())
        subjects = trials["subject"].nunique() if "subject" in trials else 1
        sizes = _count(len(trials), "trial"), _count(sessions, "session"), _count(subjects, "subject")
        return f"{self.name}: {', '.join(sizes)}; task: {task or 'not recognised'}"


def inspect(
    data: Source,
    *,
    columns: ColumnMapping | None = None,
    trial_table: TrialTable = None,
    sampling_rate: float | None = None,
    keep_units: Filters = (),
    keep_trials: Filters = (),
    plot: str | Path | None = None,
    trial: int | None = None,
) -> Inspection:
    """Describe a recording, even one that cannot be analysed.

    Parameters
    ----------
    data
        Anything that `load` reads.
    columns, trial_table, sampling_rate, keep_units, keep_trials
        How to read the data, as for `load`.
    plot, trial
        A figure to write, of a simulation's signals; and the trial to draw, counted from 0.
    """
    if plot is None and trial is not None:
        raise InputError("trial would do nothing: it chooses what a plot shows. Add --plot FILE.png, or leave it out.")
    reading = Reading.of(columns, trial_table, sampling_rate, keep_units, keep_trials)
    rules, contents = reading.rules, read(data, reading)
    trials = rules["trials"].apply(contents.trials, "trials") if len(contents.trials) else contents.trials
    try:
        (recording,) = filtered([assemble(contents, reading, data)], reading.keep_units, reading.keep_trials)
    except InputError as error:
        if plot is not None:
            raise
        verdict = pd.DataFrame([{"analysis": "any", "possible": False, "detail": str(error)}])
        return Inspection(
            name_of(data),
            None,
            _columns(trials),
            _unit_columns(contents),
            _areas(contents),
            ["It is refused, for the reason below."],
            verdict,
        )
    if plot is not None:
        from circuit.page.style import save_figure

        save_figure(recording.plot_signals(trial), plot)
    notes = [*_mapped(rules), *recording.notes, *_left_out(recording), *dict.fromkeys(recording.unreadable.values())]
    verdicts = pd.DataFrame(_analyses(recording), columns=["analysis", "possible", "detail"])
    return Inspection(
        recording.name,
        recording,
        _columns(recording.trials),
        _unit_columns(recording),
        _areas(recording),
        notes,
        verdicts,
    )


def _listed(columns: pd.DataFrame) -> list[str]:
    return [
        f"  {row.column:<{columns['column'].str.len().max()}}  {row.role:<10}  {row.values}"
        + (f"  ({row.missing} missing)" if row.missing else "")
        for row in columns.itertuples()
    ]


def _unit_columns(source: Recording | Contents) -> pd.DataFrame:
    return _columns(described(source.units), ())


def _columns(table: pd.DataFrame, standard: Sequence[str] = STANDARD["trials"]) -> pd.DataFrame:
    rows = []
    for name in sorted(table.columns, key=lambda name: name not in standard):
        column = table[name] if name in standard else typed(table[name])
        numeric, seen = column.dtype.kind in "bif", column.dropna().unique()
        shown = [
            f"{value:.9g}" if column.dtype.kind in "if" else str(value)[:30]
            for value in sorted(seen, key=None if numeric else str)
        ]
        if len(seen) > LISTED_VALUES:
            shown = [f"{shown[0]} to {shown[-1]}" if numeric else f"{len(seen)} values, such as {shown[0]}"]
        role = "standard" if name in standard else "number" if numeric else "text"
        rows.append((name, role, ", ".join(shown) or "-", int(column.isna().sum())))
    return pd.DataFrame(rows, columns=["column", "role", "values", "missing"])


def _areas(source: Recording | Contents) -> pd.DataFrame:
    spikes = [len(train) for train in source.spikes] if source.spikes else 0
    units = source.units.reindex(columns=["area"]).astype(object).fillna("unknown").assign(units=1, spikes=spikes)
    return units.groupby("area", sort=False, as_index=False).sum()


def _mapped(rules: dict[str, TableRules]) -> list[str]:
    notes = []
    for table, each in rules.items():
        for name, rule in each.rules.items():
            steps = [(" or " if rule.any else " + ").join(rule.sources(name))]
            steps += [f"{old} as {new}" for old, new in rule.values.items()]
            steps += [f"times {rule.scale:g}"] if rule.scale else []
            steps += [f"plus {rule.offset:g}"] if rule.offset else []
            notes.append(f"{name if table == 'trials' else f'{table}.{name}'}: from {', '.join(steps)}.")
        if each.time_unit != "s":
            notes.append(f"Times of {table}: from {each.time_unit} to seconds.")
    return notes


def _left_out(recording: Recording) -> list[str]:
    trials, notes = recording.trials, []
    if "choice" in trials and (omissions := (trials["choice"] < 0).sum()):
        notes.append(f"Omissions, which no model scores: {omissions}.")
    if untimed := trials[[name for name in TIMES if name in trials]].isna().any(axis="columns").sum():
        notes.append(f"Trials that lack a time, and are left out of windows around it: {untimed}.")
    if recording.observed is not None:
        notes.append("Each unit is analysed only inside its observed intervals.")
    return notes


def _analyses(recording: Recording) -> list[tuple[str, bool, str]]:
    unfit = _why_no_fit(recording)
    no_units = None if len(recording.units) else "it has no units."
    no_units = no_units or recording.doubt
    events = [name for name in recording.trials if name.endswith("_time") and _aligns(recording, name)]
    untimed = None if events or recording.counts is not None else "it has no time column to align spikes to."
    windows = "counts are used as they are." if recording.counts is not None else f"--align {' | '.join(events)}"
    no_feedback = None if recording.counts is not None or "feedback_time" in events else "it has no feedback_time."
    no_model = "it needs a model fit." if unfit else None
    faults = {
        "fit": (unfit, f"the {recording.task} task's models."),
        "analyze": (no_units or no_model or no_feedback, f"units against the {recording.task} model's variables."),
        "analyze --regressors": (no_units or untimed, windows),
    }
    return [(name, fault is None, fault or detail) for name, (fault, detail) in faults.items()]


def _why_no_fit(recording: Recording) -> str | None:
    kind = recording.task_class
    try:
        recording.require(*(name for name in (kind or Task).columns if name in recording.unreadable))
        if kind is None and recording.task:
            return f"it is a simulation of a task of your own. Name that with --task {recording.task}."
        if kind is None:
            return f"its columns show no task. {how_to_name_a_task()} Name your columns with --column."
        task = as_of_task(recording, as_task(kind), {})[1]
        for session in recording.sessions():
            task.complete(session.trials)
    except InputError as error:
        return str(error)
    return None


def _aligns(recording: Recording, column: str) -> bool:
    try:
        recording.times(column)
    except InputError:
        return False
    return True


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, 110, initial_indent="  ", subsequent_indent=" " * indent, break_on_hyphens=False)
