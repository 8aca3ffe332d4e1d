"""How units are tested against any agent's variables, in any task that rewards a choice."""

from functools import partial

import pandas as pd

from circuit.analysis.units.design import CONTROLLED, WindowedDesign
from circuit.analysis.units.plan import Key, UnitPlan, with_null
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import task_windows
from circuit.paradigms.bandit.design import agent_design
from circuit.report.coding import CodingFound


class BanditUnitTests(UnitPlan):
    findings = (CodingFound,)
    power_tests = {"coding": CodingFound}

    def regressions(self, session: UnitSession) -> dict[Key, WindowedDesign]:
        assert session.fit
        build = partial(agent_design, agent=session.fit.definition.agent, options=session.fit.task.options)
        periods = task_windows(session.recording, session.window).items()
        return {
            (CONTROLLED, name): with_null(session, partial(build, window=name), windows) for name, windows in periods
        }

    def regressor(self, session: UnitSession, key: Key, variable: str, column: str) -> tuple[str, pd.Series]:
        name, values = super().regressor(session, key, variable, column)
        return name, values.mask(
            values.notna(), session.latents[column].to_numpy()
        ) if column in session.latents else values
