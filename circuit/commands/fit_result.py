"""What `fit` returns: tables, plots, files and simulation parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from circuit.agents.agent import Agent
from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.behaviour.study import FitStudy
from circuit.analysis.behaviour.trials import label
from circuit.errors import InputError, unknown
from circuit.outputs import atomic_folder, safe_name, write_table
from circuit.paradigms.two_step.planning_index import Planning
from circuit.references import BUILT_IN, find, name_of
from circuit.report.across_days import AcrossDays

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from circuit.page.document import Section


@dataclass(frozen=True, eq=False, repr=False)
class Fit(FitStudy):
    """A model fitted to each session of the problem-solving task, or to each subject of any other.

    Attributes
    ----------
    estimates, intervals, fits, latents, behaviour, comparison : DataFrame
        For any task.
    indices, history : DataFrame
        For the two-step task.
    changes, subject_changes : DataFrame
        Where a condition was named.
    days, forecasts : DataFrame
        With `across_days`.
    findings : dict
        Each `Finding`, by its name.
    verdicts : dict
        The conclusions that the report prints.
    """

    inputs: Sequence[object] = ()  # `write` leaves these files alone

    def __repr__(self) -> str:
        return f"<Fit of {self.sessions[0].definition.name!r} to {len(self.sessions)} {self.task} {self.keys[-1]}(s)>"

    def _repr_html_(self) -> str:
        from circuit.page.notebook import card

        return card(repr(self)[1:-1], self.notes, {"Estimates": self.estimates.drop(columns="model")}, self.verdicts)

    @property
    def indices(self) -> pd.DataFrame:
        """A row per rat: `model_based`, `model_free` and their `difference` with standard errors, and the `status`.

        Columns that end in `_all_trials` follow Miller's code, and those in `_simulated` are the fitted model's own.
        """
        return self._result_of(Planning, "a fit of the two-step task").indices

    @property
    def history(self) -> pd.DataFrame:
        """The history regression's weights, by rat, `source` (data, all_trials or simulated), `kind` and `lag`."""
        return self._result_of(Planning, "a fit of the two-step task").history

    @property
    def days(self) -> pd.DataFrame:
        """A row per subject and session: each parameter, with its `_low` and `_high`, given all the sessions."""
        return self._result_of(AcrossDays, "across_days=True").days

    @property
    def forecasts(self) -> pd.DataFrame:
        """A row per session but each subject's first: its log-likelihood under three forecasts from earlier ones."""
        return self._result_of(AcrossDays, "across_days=True").forecasts

    def select(self, subject: object = None, session: object = None) -> SessionFit:
        """One fit. The subject and the session may be left out where there is only one."""
        if session is not None and "session" not in self.keys:
            raise InputError("This fit pools a subject's sessions. Name only the subject.")
        fits = list(self.sessions)
        for key, wanted in zip(self.keys, (subject, session), strict=False):
            names = list(dict.fromkeys(str(label(fit.trials, key)) for fit in fits))
            if wanted is None and len(names) > 1:
                raise InputError(f"There are several fits. Name a {key}: {', '.join(names)}.")
            if wanted is not None and str(wanted) not in names:
                raise unknown(key, wanted, names)
            fits = [fit for fit in fits if wanted is None or str(label(fit.trials, key)) == str(wanted)]
        return fits[0]

    def parameters(self, subject: object = None, session: object = None) -> dict[str, Any]:
        """One fit's parameters, held ones included, in the form that `circuit.simulate(set=...)` takes."""
        fit = self.select(subject, session)
        kind = fit.definition.agent
        named = {"agent": name_of(kind) if name_of(kind) in BUILT_IN["agent"] else kind}
        return ({} if kind is find("agent", fit.task.agent, Agent) else named) | fit.model.model_dump(exclude_none=True)

    def plot_session(self, subject: object = None, session: object = None, ax: "Axes | None" = None) -> "Axes":
        """The first trials' choices, with the fitted model's values."""
        from circuit.report.behaviour import plot_session

        return plot_session(self.select(subject, session), ax)

    def plot_parameter(self, name: str, ax: "Axes | None" = None) -> "Axes":
        """One parameter in every fit, with its 95% interval."""
        from circuit.report.behaviour_fits import plot_parameter

        if name not in self.free:
            raise unknown("free parameter", name, self.free)
        return plot_parameter(self.intervals, name, ax)

    def plot_comparison(self, ax: "Axes | None" = None) -> "Axes":
        """Each model's held-out log-likelihood against the fitted model's."""
        from circuit.report.behaviour_fits import plot_comparison

        return plot_comparison(self.comparison, ax)

    def plot_history(self, subject: object = None, ax: "Axes | None" = None) -> "Axes":
        """The four lines of the history regression, for a rat beside its fitted model."""
        from circuit.paradigms.two_step.plots.history import plot_history

        name = label(self.select(subject).trials, "subject")
        return plot_history(self.history[self.history["subject"] == name], ax)

    def plot_indices(self, ax: "Axes | None" = None) -> "Axes":
        """Each rat's model-based index against its model-free index."""
        from circuit.paradigms.two_step.plots.history import plot_indices

        return plot_indices(self.indices, ax)

    def plot_changes(self, name: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """One parameter's change in each condition. By default, the model's first."""
        from circuit.report.behaviour_fits import plot_changes

        free = list(self.changes["parameter"].unique())
        if name is not None and name not in free:
            raise unknown("parameter that may change", name, free)
        return plot_changes(self.subject_changes, self.changes, name or free[0], ax)

    def plot_days(self, name: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """One parameter over each subject's sessions. By default, the model's first."""
        from circuit.report.days import plot_days

        if name is not None and f"{name}_low" not in self.days:
            raise unknown("free parameter", name, self.free)
        return plot_days(self.days, name or self.free[0], ax)

    def sections(self) -> list["Section"]:
        """The parts of the report."""
        from circuit.report.behaviour_report import sections

        return sections(self)

    def write(self, out: str | Path) -> Path:
        """Write the tables, `report.html` and `figures/`. They appear together or not at all."""
        from circuit.page.document import write_report
        from circuit.report.behaviour_report import lead

        with atomic_folder(out, inputs=self.inputs) as folder:
            for name, table in self.tables().items():
                write_table(table, folder / f"{safe_name(name)}.csv")
            write_report(folder, "Model fits", self.sections(), lead(self))
        return Path(out)
