"""Recordings split into sessions and checked, with the regressors and windows that each is to be tested on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.plan import ModelLike, fit_plan
from circuit.analysis.behaviour.session import SessionFit, fit_sessions
from circuit.analysis.nulls import Null
from circuit.analysis.regress import Regression
from circuit.analysis.task_of_data import split_settings, task_for
from circuit.analysis.units.column_design import column_designs
from circuit.analysis.units.design import Design, WindowedDesign
from circuit.analysis.units.plan import Key, UnitPlan, unit_plan
from circuit.analysis.windows import AFTER_FEEDBACK, Window
from circuit.errors import InputError
from circuit.forks import forked_map, keep
from circuit.recording.for_task import as_of_task
from circuit.recording.recording import Recording
from circuit.tasks.events import KEPT
from circuit.tasks.task import Task, TaskLike

RESIMULATIONS = 199


@dataclass(frozen=True, eq=False)
class UnitSession:
    """One session's recording, and either the task's fitted model or the user's regressors.

    Attributes
    ----------
    window
        The user's window, if any.
    others
        The `fit` or the `columns` of every other session.
    tested
        The result of each of the `regressions` that has been run whole.
    """

    recording: Recording
    plan: UnitPlan
    fit: SessionFit | None
    columns: Design | None
    window: Window | None
    null: Null
    seed: int
    others: Sequence
    tested: dict[Key, Regression] = field(default_factory=dict, init=False, repr=False)
    _counted: dict[Window, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def units(self) -> pd.DataFrame:
        """What names each unit in a pooled table."""
        first = self.recording.trials.iloc[0]
        names = self.recording.units[["unit", "area"]].reset_index(drop=True)
        return names.assign(recording=self.recording.name, subject=first["subject"], session=first["session"])

    @property
    def latents(self) -> pd.DataFrame:
        assert self.fit
        return self.fit.latents

    @property
    def measure(self) -> str:
        return "Hz" if self.recording.counts is None else "spikes"

    @cached_property
    def regressions(self) -> dict[Key, WindowedDesign]:
        """By the names of their design and window."""
        return self.plan.regressions(self)

    @cached_property
    def borrowed(self) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
        """The trials and latents of each session, real or re-simulated, that the null borrows."""
        if self.fit and self.null.name == "resimulated":
            return [(each, each) for each in self.fit.resimulate(RESIMULATIONS, np.random.default_rng(self.seed))]
        return [(other.trials, other.latents) for other in self.others] if self.null.borrows else []

    def counts(self, *windows: Window) -> np.ndarray:
        """Trials by windows by units. Each window is counted once."""
        for window in set(windows).difference(self._counted):
            counts = window.count(self.recording)
            # Single precision holds a count of spikes exactly, but not any number that a user's table may have.
            self._counted[window] = counts.astype(np.float32) if self.recording.counts is None else counts
        return np.stack([self._counted[window] for window in windows], axis=1)

    @cached_property
    def trial_counts(self) -> dict[str, int]:
        """How many trials there are, and how many the regressions use or leave out for each reason."""
        trials, models = self.recording.trials, self.regressions.values()
        windows = {window for model in models for window in model.windows} if self.recording.counts is None else ()
        aborted = np.zeros(len(trials), bool) if self.fit is None else trials["choice"].to_numpy() < 0
        for window in windows:
            aborted |= np.isnan(self.recording.times(window.align))
        incomplete = ~aborted & np.any([model.design.columns.isna().any(axis=1) for model in models], axis=0)
        kept = self.recording.kept
        reasons = {"aborted": aborted & kept, "missing_regressor": incomplete & kept, "not_kept": ~kept}
        counts = {name: int(rows.sum()) for name, rows in reasons.items()}
        return {"trials": len(trials), "analysed": len(trials) - sum(counts.values()), **counts}


def prepare_sessions(
    recordings: Sequence[Recording],
    regressors: Sequence[str],
    window: Window | None,
    null: Null,
    seed: int,
    model: ModelLike = None,
    task: TaskLike = None,
    settings: Mapping[str, Any] | None = None,
) -> list[UnitSession]:
    """The sessions that have units. The others serve the nulls, and what the next session's fit carries over.

    `settings` holds parameters of the model at given values, or gives those of the task.
    """
    parts = [part for recording in recordings for part in _named_sessions(recording)]
    if not any(len(part.units) for part in parts):
        raise InputError(
            f"{', '.join(each.name for each in recordings)} holds no units, so there is no firing to analyse. Give a "
            "recording with spikes or counts, or use `circuit fit` for behaviour alone."
        )
    for part in parts:
        if len(part.units):
            _check_window(part, window or (AFTER_FEEDBACK if part.counts is None else None))
    if null.name == "sessions":
        null.require(len(parts) - 1)
    elif null.borrows and regressors:
        raise InputError(
            f"The {null.name!r} null needs the task's fitted model, which cannot produce your own regressors. Leave "
            "out --regressors, or choose another null."
        )

    fits: Sequence[SessionFit | None] = [None] * len(parts)
    designs: Sequence[Design | None] = [None] * len(parts)
    if regressors:
        check_no_model(model=model, task=task, set=settings or None)
        plan, designs = UnitPlan(), column_designs(parts, regressors)
    else:
        kind = task_for(recordings, task, model, "Or name the columns to regress on, with --regressors.")
        own, held = split_settings(kind, settings or {})
        plan, definition = unit_plan(kind), unit_model(model, kind, held)
        typed = [as_of_task(recording, kind, own) for recording in recordings]
        parts, tasks = map(
            list, zip(*((part, each) for whole, each in typed for part in _named_sessions(whole)), strict=True)
        )  # type: ignore[assignment]
        if null.borrows and len({each.options for each in tasks}) > 1:
            raise InputError(f"The {null.name!r} null needs sessions with the same number of options. Choose another.")
        # Every trial is fitted: trials that are chosen by their outcome, say, would bias the model's variables.
        fitted = fit_sessions([part.trials.drop(columns=KEPT, errors="ignore") for part in parts], tasks, definition)
        needed = [place for place, part in enumerate(parts) if len(part.units) or null.borrows]
        finished = dict(zip(needed, forked_map(plan.refit, [fitted[place] for place in needed]), strict=True))
        fits = [finished.get(place, fit) for place, fit in enumerate(fitted)]
    sources, sessions = [*(designs if regressors else fits)], []
    for place, (part, fit, design) in enumerate(zip(parts, fits, designs, strict=True)):
        if len(part.units):
            completed, others = (
                replace(part, trials=fit.trials.join(part.trials.filter([KEPT]))) if fit else part,
                sources[:place] + sources[place + 1 :],
            )
            sessions.append(UnitSession(completed, plan, fit, design, window, null, seed, others))
    # Missing or unreadable times are refused now, before any long work.
    keep(sessions, "units", "regressions", "trial_counts")
    return sessions


def unit_model(model: ModelLike, task: Task, held: Mapping[str, Any]) -> Model:
    """The model whose variables the units are tested against."""
    definition = fit_plan(task).find(model).holding(held)
    unit_plan(task).check(definition)
    return definition


def check_no_model(**options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"With --regressors no model is fitted. Leave out --{given[0]}, or --regressors.")


def _named_sessions(recording: Recording) -> list[Recording]:
    parts = [part if part.kept.any() else part[:, :0] for part in recording.sessions()]
    names = (f"{recording.name}/{part.trials.at[0, 'subject']}/{part.trials.at[0, 'session']}" for part in parts)
    return parts if len(parts) == 1 else [replace(part, name=name) for part, name in zip(parts, names, strict=True)]


def _check_window(recording: Recording, window: Window | None) -> None:
    if window is None:
        return
    if recording.counts is not None:
        raise InputError(
            f"{recording.name} has counts and no spike times, so its window cannot be chosen. Leave out --align and "
            "--window."
        )
    if np.isnan(recording.times(window.align)).all():
        raise InputError(f"The column {window.align!r} of {recording.name} holds no times. Give --align a time column.")
