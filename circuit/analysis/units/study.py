"""Every result of an analysis. Each is computed when it is first used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from circuit.analysis import areas
from circuit.analysis.behaviour.conditions import MOST_CONDITIONS
from circuit.analysis.finding import Finding, HasFindings
from circuit.analysis.units.coding import Coding, unit_coding
from circuit.analysis.units.plan import UnitPlan
from circuit.analysis.units.sessions import UnitSession
from circuit.errors import InputError
from circuit.forks import FEWEST_TO_SHARE, forked_map, keep
from circuit.progress import progress_bar
from circuit.recording.names import described, distinct, one_spelling
from circuit.references import name_of


@dataclass(frozen=True, eq=False, repr=False)
class UnitStudy(HasFindings):
    """The pooled sessions of one analysis.

    Attributes
    ----------
    sessions
        Those that have units.
    glm
        Whether the time course uses a Poisson GLM rather than least squares.
    progress
        Whether to show progress. By default, only long work shows it.
    usual, analyses
        The findings of the task, and further ones.
    by
        The trial column that sorts the sessions into groups to compare.
    own_measures
        The user's functions of a recording.
    """

    sessions: Sequence[UnitSession]
    glm: bool = False
    progress: bool | None = None
    usual: Sequence[type[Finding]] = ()
    analyses: Sequence[type[Finding]] = ()
    by: str | None = None
    own_measures: Sequence[Callable] = ()

    def __repr__(self) -> str:
        units = sum(len(session.units) for session in self.sessions)
        return f"<{type(self).__name__}: {units} units in {len(self.sessions)} session(s)>"

    @property
    def task(self) -> str | None:
        """The name of the task whose model gives the regressors, or None for the user's own."""
        return name_of(fit.task) if (fit := self.sessions[0].fit) else None

    @property
    def plan(self) -> UnitPlan:
        return self.sessions[0].plan

    @property
    def kinds(self) -> list[type[Finding]]:
        return [*self.usual, *self.analyses]

    @property
    def timed(self) -> list[UnitSession]:
        """The sessions that have spike times."""
        return [session for session in self.sessions if session.recording.counts is None]

    @cached_property
    def coding(self) -> Coding:
        with progress_bar("Testing units (%)", 100, self.progress) as update:
            return unit_coding(self.sessions, lambda share: update(round(100 * share)))

    @cached_property
    def units(self) -> pd.DataFrame:
        """A row per unit, design, window and variable, with the unit's own columns: the table in units.csv."""
        return self.coding.table.merge(self.unit_columns.drop(columns="area"), "left", ["recording", "unit"])

    @cached_property
    def unit_columns(self) -> pd.DataFrame:
        """A row per unit, with what the recording says of it. A name that a result has too gets `unit_` before it."""
        taken = {*self.coding.table, "label", "rate"}
        parts = [
            each.units[["recording", "unit", "area"]].join(
                described(each.recording.units.reset_index(drop=True)).rename(
                    columns=lambda name: f"unit_{name}" if name in taken else name
                )
            )
            for each in self.sessions
        ]
        table = pd.concat(parts, ignore_index=True)
        return table.set_axis(distinct(table.columns), axis="columns")

    @cached_property
    def proportions(self) -> pd.DataFrame:
        """The share of each area's units that is significant, for each design, window and variable."""
        return self.coding.by_family(areas.proportions)

    @cached_property
    def areas(self) -> pd.DataFrame:
        """The χ² comparison of those shares, for each pair of areas."""
        return self.coding.by_family(areas.compare_areas)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row per session: its units, its trials and those left out, its behaviour and the fitted parameters."""
        rows = []
        for session in self.sessions:
            names = session.units.iloc[0][["recording", "subject", "session"]].to_dict()
            fitted = fit.task.summarise(session.recording.trials) | fit.summary if (fit := session.fit) else {}
            rows.append(names | {"units": len(session.units)} | session.trial_counts | fitted)
        return pd.DataFrame(rows)

    @cached_property
    def measures(self) -> pd.DataFrame:
        """A row per session: its behaviour, rates, variability, shares of coding units, selectivity and gain."""
        from circuit.analysis.measures import measure_session

        found = forked_map(lambda session: measure_session(session, self.own_measures), self.sessions)
        return self.trials[["recording", "subject", "session"]].join(pd.DataFrame(found))

    @cached_property
    def groups(self) -> list[str]:
        """Each session's value of `by`."""
        found = []
        for recording in (session.recording for session in self.sessions):
            values = recording.trials[recording.require(str(self.by))[0]].dropna().unique()
            if len(values) != 1:
                raise InputError(
                    f"{self.by} has {len(values)} values in {recording.name}, but whole sessions are compared. "
                    "Name a column with one value in each session, or use it as a regressor."
                )
            found.append(str(values[0]))
        if not 2 <= (count := len({*(found := one_spelling(found))})) <= MOST_CONDITIONS:
            raise InputError(f"{self.by} has {count} value(s). Name a column with 2 to {MOST_CONDITIONS}.")
        return found

    def of_units(self, units: np.ndarray) -> Self:
        """The same analysis of the units at these positions, in a study of one session."""
        (session,) = self.sessions
        return replace(self, sessions=[replace(session, recording=session.recording[:, units])])

    def work_ahead(self) -> None:
        """Compute the results that a report needs. One session cannot be shared among cores, but its findings can."""
        _ = self.coding  # first, since findings may reuse its tests
        if len(self.sessions) < FEWEST_TO_SHARE:
            own = [each for each in self.findings.values() if type(each) not in self.analyses]
            keep([self, *own], "result", "proportions", "areas")

    def each_timed(self, description: str, compute: Callable[[UnitSession], pd.DataFrame]) -> pd.DataFrame:
        """The rows that `compute` gives for each session that has spike times, under the name of its `recording`."""
        shown = self.progress if len(self.sessions) > 1 else False
        with progress_bar(description, len(self.timed), shown) as update:
            parts = forked_map(lambda each: compute(each).assign(recording=each.recording.name), self.timed, update)
        return pd.concat(parts, ignore_index=True)
