"""What a sweep may do with each recording, checked before any is simulated."""

from typing import Any

import numpy as np
from pydantic import Field

from circuit.errors import InputError, unknown
from circuit.parameters import Parameters
from circuit.simulation.config import Config
from circuit.tasks.task import Task


class FitOptions(Parameters):
    """As for `circuit.fit`."""

    model: Any = None
    compare: bool = False
    analyses: list[Any] = Field(default_factory=list)

    def checked(self, config: Config) -> dict[str, Any]:
        """With the user's own objects in place of their names, since a worker may lack their files."""
        from circuit.analysis.behaviour.plan import fit_plan
        from circuit.analysis.finding import find_findings

        return dict(self) | {
            "model": fit_plan(config.protocol).find(self.model),
            "analyses": find_findings(self.analyses),
        }


class AnalyzeOptions(Parameters):
    """As for `circuit.analyze`."""

    regressors: list[str] | None = Field(None, min_length=1)
    align: str | None = None
    window: tuple[float, float] | None = None
    null: str | None = None
    seed: int = Field(0, ge=0)
    glm: bool = False
    model: Any = None
    analyses: list[Any] = Field(default_factory=list)

    def checked(self, config: Config) -> dict[str, Any]:
        from circuit.analysis.finding import find_findings
        from circuit.analysis.nulls import find_null
        from circuit.analysis.units.sessions import check_no_model, unit_model
        from circuit.analysis.windows import chosen_window

        if config.level == "equations":
            raise InputError("The equations level has no units to analyse. Use `fit = true`, or a circuit level.")
        if not (config.recording.units or config.recording.vta_units):
            raise InputError("No unit is recorded, so there are no units to analyse. Raise units, or drop `analyze`.")
        find_null(self.null)
        if self.regressors:
            check_no_model(model=self.model)
        chosen_window(self.align, self.window)
        columns = [*_trial_columns(config.protocol), *["manipulated"] * bool(config.all_manipulations())]
        for name in filter(None, [*(self.regressors or ()), self.align]):
            if name not in columns:
                raise unknown("trial column", name, columns)
        model = None if self.regressors else unit_model(self.model, config.protocol, {})
        return dict(self) | {"model": model, "analyses": find_findings(self.analyses)}


def _trial_columns(task: Task) -> list[str]:
    schedule, zeros = task.schedule(100, np.random.default_rng(0)), np.zeros(100, int)
    played = task.trials(schedule, zeros, dict.fromkeys(schedule.rules.logged, zeros))
    return [*task.times(task.durations(100), zeros, zeros == 0), *played]
