"""The fits of a whole data set, as tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.comparison import compare_models
from circuit.analysis.behaviour.conditions import mean_changes, subject_changes
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.plan import FitPlan
from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.behaviour.trials import label
from circuit.analysis.behaviour.verdicts import changes_verdict, comparison_verdict
from circuit.analysis.finding import Finding, HasFindings
from circuit.errors import InputError
from circuit.forks import forked_map
from circuit.page.verdict import Verdict
from circuit.progress import progress_bar
from circuit.references import name_of
from circuit.tasks.events import KEPT


@dataclass(frozen=True, eq=False, repr=False)
class FitStudy(HasFindings):
    """Each table is computed when it is first used. `analyses` are findings besides the task's own."""

    sessions: Sequence[SessionFit]
    rivals: Sequence[Model] = ()
    condition: str | None = None
    baseline: object = None
    seed: int = 0
    notes: Sequence[str] = ()
    progress: bool | None = None
    analyses: Sequence[type[Finding]] = ()

    @property
    def plan(self) -> FitPlan:
        return self.sessions[0].plan

    @property
    def task(self) -> str:
        """The task's name."""
        return name_of(self.plan.task)

    @property
    def kinds(self) -> list[type[Finding]]:
        return [*self.plan.findings, *self.analyses]

    @property
    def keys(self) -> list[str]:
        """The columns that name a fit."""
        return ["subject", "session"] if self.plan.per_session else ["subject"]

    @property
    def free(self) -> list[str]:
        """The parameters that are estimated in at least one fit."""
        return max((fit.free for fit in self.sessions), key=len)

    def stack(
        self, what: str, make: Callable[[SessionFit], pd.DataFrame | dict[str, Any]], shared: bool = False
    ) -> pd.DataFrame:
        """The rows that `make` gives for each fit, under its names. `shared` work may go to other cores."""
        with progress_bar(what, len(self.sessions), self.progress) as update:
            if shared:
                parts = forked_map(make, self.sessions, update)
            else:
                parts = []
                for fit in self.sessions:
                    parts.append(make(fit))
                    update(len(parts))
        return pd.DataFrame(
            {key: label(fit.trials, key) for key in self.keys} | row
            for fit, made in zip(self.sessions, parts, strict=True)
            for row in ([made] if isinstance(made, dict) else made.to_dict("records"))
        )

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row per fit: its parameters, `log_likelihood`, `n_trials`, `normalised_likelihood` and `predicted`."""
        blank = dict.fromkeys(self.free, np.nan)
        return self.stack("Fitting", lambda fit: {"model": fit.definition.name} | blank | fit.summary)

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row per fit and parameter: `estimate`, the 95% interval from `low` to `high`, and `status`."""
        return self.stack("Intervals", lambda fit: fit.intervals)

    @cached_property
    def fits(self) -> pd.DataFrame:
        """`estimates`, with each parameter's `_low` and `_high`, what the session before gave, and `warnings`."""
        extras = self.stack("Intervals", _intervals_and_warnings)
        return pd.concat([self.estimates, extras.drop(columns=self.keys)], axis=1)

    @cached_property
    def latents(self) -> pd.DataFrame:
        """A row per trial, omitted ones included, with the model's variables. `trial` counts from 0 in a session."""
        agent = self.sessions[0].definition.agent
        columns = ["subject", "session", *dict.fromkeys([*self.plan.task.columns, *agent.cues, *agent.outcomes, KEPT])]
        table = pd.concat([fit.trials.filter(columns).join(fit.latents) for fit in self.sessions], ignore_index=True)
        table.insert(2, "trial", table.groupby(["subject", "session"], dropna=False).cumcount())
        return table

    @cached_property
    def behaviour(self) -> pd.DataFrame:
        """A row per fit, with the measures that need no model."""
        return self.stack("Behaviour", lambda fit: fit.task.summarise(fit.trials))

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row per fit and model: BIC and the cross-validated log-likelihood, against the fitted model's."""
        return self.stack("Comparing models", lambda fit: compare_models(fit, self.rivals), shared=True)

    @cached_property
    def subject_changes(self) -> pd.DataFrame:
        """Each subject's change in each parameter, from the baseline to each other condition."""
        if self.condition is None:
            raise InputError("No condition was fitted. Name its column with `condition`.")
        return subject_changes(self.sessions, self.condition, self.baseline)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The mean change in each parameter over subjects, with its interval and test."""
        return mean_changes(self.subject_changes)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """Those of `changes`, of each finding, and of `comparison`, where the task and the options call for them."""
        verdicts = {"changes": changes_verdict(self.changes)} if self.condition else {}
        verdicts |= self._verdicts_of_findings()
        return verdicts | ({"comparison": comparison_verdict(self.comparison)} if self.rivals else {})

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that `write` saves, by the names of their files."""
        names = ["fits", "latents", "behaviour", *["comparison"] * bool(self.rivals)]
        names += ["changes", "subject_changes"] if self.condition else []
        return self._with_findings_tables({name: getattr(self, name) for name in names})


def _intervals_and_warnings(fit: SessionFit) -> dict[str, Any]:
    rows = fit.intervals.to_dict("records")
    limits = {f"{row['parameter']}_{side}": row[side] for row in rows for side in ("low", "high")}
    carried = {name: fit.constants[name] for name in fit.plan.carries if name in fit.constants}
    each = {f"{name}_{place}": value for name, values in carried.items() for place, value in enumerate(values)}
    return limits | each | {"warnings": fit.warnings}
