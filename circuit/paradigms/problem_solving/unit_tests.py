"""How units are tested in the problem-solving task."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from circuit.agents.meta_learning import MetaLearner
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.units.design import CONTROLLED, PAPER, WindowedDesign
from circuit.analysis.units.plan import Key, UnitPlan, with_null
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import POST, PRE, task_windows
from circuit.errors import InputError
from circuit.paradigms.problem_solving import findings
from circuit.paradigms.problem_solving.designs import controlled_design, paper_design
from circuit.paradigms.problem_solving.labels import labels
from circuit.paradigms.problem_solving.prediction_selectivity import AREA
from circuit.paradigms.problem_solving.regressor_fit import GAIN, PUBLISHED, regressor_fit
from circuit.paradigms.problem_solving.signature import signer


class ProblemUnitTests(UnitPlan):
    power_tests = {"selectivity rise": findings.SelectivityRise, "gain modulation": findings.Gain}
    findings = (findings.MVSteps, findings.SelectivityRise, findings.Gain, findings.PaperCoding, findings.Decoding)
    area, area_is_fixed = AREA, True
    signer = staticmethod(signer)
    examples = {"Q": PRE, "RPE": POST, "MV": PRE}

    def check(self, model: Model) -> None:
        wanted = {name: kind for name, kind in MetaLearner.variables.items() if name != "beta"}
        if not wanted.items() <= model.agent.variables.items():
            raise InputError(
                f"The paper's tests need the variables {', '.join(wanted)}, which {model.name} lacks. For tests of "
                "any agent's variables, use --task bandit."
            )

    def refit(self, fit: SessionFit) -> SessionFit:
        return regressor_fit(fit)

    def regressions(self, session: UnitSession) -> dict[Key, WindowedDesign]:
        found, trials = {}, session.recording.trials
        uncertain = bool(
            ((trials["choice"] == trials["target"]) & (trials["choice"] >= 0) & (trials["reward"] == 0)).any()
        )
        for period, windows in task_windows(session.recording, session.window).items():
            controlled = partial(controlled_design, window=period, uncertain=uncertain)
            found[CONTROLLED, period] = with_null(session, controlled, windows)
            found[PAPER, period] = with_null(session, paper_design, windows)
        return found

    def labels(self, session: UnitSession, key: Key, tests: pd.DataFrame) -> np.ndarray:
        return labels(session, key, tests)

    def regressor(self, session: UnitSession, key: Key, variable: str, column: str) -> tuple[str, pd.Series]:
        values = super().regressor(session, key, variable, column)[1]
        if variable != "Q":
            return variable, values
        return variable + column[-1], values.mask(values.notna(), session.latents[column].to_numpy())  # not as scaled

    def notes(self, sessions: Sequence[UnitSession]) -> list[str]:
        untimed = any(session.recording.counts is not None for session in sessions)
        return ["Counts have no times, so the same counts stand for every window."] * untimed

    def remarks(self, fit: SessionFit) -> list[str]:
        held = fit.definition.held.get(GAIN) == PUBLISHED
        return [
            f"ω₁ is held at its published value of {PUBLISHED:g}, as it is where the choices set it no upper limit."
        ] * held

    def power_control(self, agent: Any) -> dict[str, Any]:
        return {"clamp_mv": agent.mv_reset} if isinstance(agent, MetaLearner) else {}
