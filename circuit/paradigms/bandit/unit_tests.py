"""How units are tested against any agent's variables, in any task that rewards a choice."""

from functools import partial

import numpy as np
import pandas as pd

from circuit.analysis.units.design import CONTROLLED, PAPER, WindowedDesign
from circuit.analysis.units.labels import in_words, passing
from circuit.analysis.units.plan import Key, UnitPlan, with_null
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import task_windows
from circuit.paradigms.bandit.design import agent_design, variables_alone
from circuit.report.coding import CodingFound

FAINT = 0.05  # of a variable's variance


class BanditCoding(CodingFound):
    name = "coding"

    def remarks(self) -> list[str]:
        tests = self.study.units
        own = tests[tests["design"] == CONTROLLED].groupby("variable", sort=False)["unique"].median().dropna()
        faint = ", ".join(f"{name} ({share:.1%})" for name, share in own[own < FAINT].items())
        text = [
            "The controlled design holds choice, reward, traces of both and slow drift fixed, and gives the verdict. "
            "The paper's design has the model's variables alone, so there a cell that only follows the choice can "
            "pass as a value, and one that only follows the reward as a prediction error."
        ]
        warning = (
            f"In these trials, some variables have little variance that the other regressors do not share: {faint}. "
            "Only very strong units can pass their controlled tests, so a low bar is no evidence against them."
        )
        return text + [warning] * bool(faint)


class BanditUnitTests(UnitPlan):
    findings = (BanditCoding,)
    power_tests = {"coding": BanditCoding}

    def regressions(self, session: UnitSession) -> dict[Key, WindowedDesign]:
        assert session.fit
        agent, found = session.fit.definition.agent, {}
        for name, windows in task_windows(session.recording, session.window).items():
            for design, build in (CONTROLLED, agent_design), (PAPER, variables_alone):
                built = partial(build, agent=agent, options=session.fit.task.options, window=name)
                found[design, name] = with_null(session, built, windows)
        return found

    def labels(self, session: UnitSession, key: Key, tests: pd.DataFrame) -> np.ndarray:
        """What an agent works out at feedback is mostly the reward, so each such variable is a blend with it."""
        assert session.fit
        kinds, groups = session.fit.definition.agent.variables, session.regressions[key].design.groups
        blends = [(title, "reward") for title, (column, *_) in groups.items() if kinds.get(column) == "feedback"]
        alone, blended = passing(session, key, tests, blends)
        return in_words(alone | blended, tests)

    def regressor(self, session: UnitSession, key: Key, variable: str, column: str) -> tuple[str, pd.Series]:
        name, values = super().regressor(session, key, variable, column)
        return name, values.mask(
            values.notna(), session.latents[column].to_numpy()
        ) if column in session.latents else values
