"""How a task's units are tested. Each paradigm derives its own plan from this one."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.finding import Finding
from circuit.analysis.timecourse import time_course
from circuit.analysis.units.design import COLUMNS, PAPER, Design, WindowedDesign
from circuit.analysis.windows import AFTER_FEEDBACK, BEFORE_CHOICE, POST, PRE, Window
from circuit.recording.recording import Recording
from circuit.references import find
from circuit.tasks.task import Task

if TYPE_CHECKING:
    from circuit.analysis.units.sessions import UnitSession

MARGIN = 0.5  # s of time course on each side of the tested windows
STEP, MOST_STEPS = 0.1, 40  # a long span gets longer steps
SPANS = {PRE: (-1.0, 0.6), POST: (-0.2, 1.0)}

Key = tuple[str, str]  # the names of a design and of a window


class UnitPlan:
    """As it stands, the plan for the user's own regressors.

    Attributes
    ----------
    findings
        What is worked out from the units.
    power_tests, area, area_is_fixed
        The findings whose power `power` estimates, by their names there, the area that it records, and whether they
        speak of that area alone.
    signer
        What gives the marks by which `power` tells a circuit's mechanisms apart, if the task has any.
    examples
        The variables for which the report shows a unit, with the window in which to look first. By default, any.
    """

    findings: ClassVar[Sequence[type[Finding]]] = ()
    power_tests: ClassVar[Mapping[str, type[Finding]]] = {}
    area: ClassVar[str] = "ACC"
    area_is_fixed: ClassVar[bool] = False
    signer: ClassVar[Callable | None] = None
    examples: ClassVar[Mapping[str, str]] = {}

    def check(self, model: Model) -> None:
        """Refuse a model that lacks the variables to test."""

    def refit(self, fit: SessionFit) -> SessionFit:
        """The fit whose variables become the regressors."""
        return fit

    def regressions(self, session: UnitSession) -> dict[Key, WindowedDesign]:
        assert session.columns
        window, others = session.window or AFTER_FEEDBACK, [other.columns for other in session.others]
        return {(COLUMNS, window.name(session.recording)): WindowedDesign(session.columns, (window,), others)}

    def labels(self, session: UnitSession, key: Key, tests: pd.DataFrame) -> np.ndarray | None:
        """What each unit is said to code, where the task has such labels."""
        return None

    def time_course(self, session: UnitSession, recording: Recording, glm: bool) -> pd.DataFrame:
        """For the units of `recording`, which are some of the session's."""
        parts = []
        for (design, name), ((columns, groups), windows, _) in session.regressions.items():
            if design != PAPER:
                window = BEFORE_CHOICE if BEFORE_CHOICE in windows else windows[-1]
                around = (windows[0].start - MARGIN, windows[-1].stop + MARGIN)
                span = around if session.window else SPANS.get(name, around)
                step = STEP * math.ceil((span[1] - span[0]) / STEP / MOST_STEPS)
                kind = "poisson" if glm else "ols"
                parts.append(
                    time_course(recording, columns, groups, window.align, span, kind, width=2 * step, step=step)
                )
        return pd.concat(parts)

    def regressor(self, session: UnitSession, key: Key, variable: str, column: str) -> tuple[str, pd.Series]:
        """The name and the values under which an example unit's regressor is drawn."""
        return column, session.regressions[key].design.columns[column]

    def notes(self, sessions: Sequence[UnitSession]) -> list[str]:
        return []

    def remarks(self, fit: SessionFit) -> list[str]:
        """What a reader should know of the fit that `refit` gave."""
        return []

    def power_control(self, agent: Any) -> dict[str, Any]:
        """The settings of a control in which the tested effect is absent, if the task has one."""
        return {}


def with_null(
    session: UnitSession, build: Callable[[pd.DataFrame, pd.DataFrame], Design], windows: tuple[Window, ...]
) -> WindowedDesign:
    """The design that `build` makes of trials and latents, for the session and for those that its null borrows."""
    others = [build(*each).columns for each in session.borrowed]
    return WindowedDesign(build(session.recording.trials, session.latents), windows, others)


def unit_plan(task: Task) -> UnitPlan:
    return find("unit_tests", task.unit_tests, UnitPlan)()
