"""How units are tested in the two-step task."""

import pandas as pd

from circuit.analysis.behaviour.models import Model
from circuit.analysis.finding import Finding
from circuit.analysis.units.design import CONTROLLED, WindowedDesign
from circuit.analysis.units.plan import Key, UnitPlan, with_null
from circuit.analysis.units.sessions import UnitSession
from circuit.errors import InputError
from circuit.page.document import Section
from circuit.page.verdict import Verdict
from circuit.paradigms.two_step.plots import pokes
from circuit.paradigms.two_step.poke_design import VALUES, poke_design, poke_windows
from circuit.paradigms.two_step.poke_indices import UnitIndices, unit_indices
from circuit.paradigms.two_step.pokes import poke_time_course
from circuit.recording.recording import Recording
from circuit.report.coding import CodingFound


class PokeCoding(CodingFound):
    name = "coding"

    def section(self) -> Section:
        return pokes.section(self.study.proportions)


class HistoryIndices(Finding):
    name = "indices"

    def compute(self) -> UnitIndices:
        return unit_indices(self.study.sessions)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"unit_indices": self.result.units}

    def summary(self) -> dict[str, pd.DataFrame]:
        return {"indices": self.result.tests}

    def measures(self) -> dict[str, float]:
        return {f"{row.area}_model_based_lead": row.mean - row.expected for row in self.result.tests.itertuples()}

    def verdict(self) -> Verdict:
        return self.result.verdict

    def section(self) -> Section:
        return pokes.indices_section(self.result)


class PokeUnitTests(UnitPlan):
    findings = (PokeCoding, HistoryIndices)
    power_tests = {"coding": PokeCoding, "model-based index": HistoryIndices}
    area = "OFC"

    def check(self, model: Model) -> None:
        absent = "beta_mb" in model.agent.model_fields and "beta_mb" not in model.free and not model.held.get("beta_mb")
        if absent or not set(VALUES) <= set(model.agent.variables):
            raise InputError(
                f"Units are tested against the planner's values, and {model.name!r} has no planner. Add mb to it, or "
                "use --task bandit for tests of any agent's variables."
            )

    def regressions(self, session: UnitSession) -> dict[Key, WindowedDesign]:
        design, timed = with_null(session, poke_design, ()), poke_windows(session.recording, session.window)
        return {(CONTROLLED, poke): design._replace(windows=windows) for poke, windows in timed.items()}

    def time_course(self, session: UnitSession, recording: Recording, glm: bool) -> pd.DataFrame:
        """Around the pokes, always by a Poisson GLM."""
        return (
            super().time_course(session, recording, glm)
            if session.window
            else poke_time_course(recording, session.latents)
        )
