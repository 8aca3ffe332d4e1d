"""The paper's claims about the units, and the tests that stand beside them."""

import numpy as np
import pandas as pd

from circuit.analysis.decoding import decode
from circuit.analysis.finding import Detector, Finding
from circuit.analysis.gain import AROUND_STIMULUS, gain_slopes, gain_test
from circuit.analysis.nulls import ALPHA
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.units.study import UnitStudy
from circuit.analysis.windows import AFTER_FEEDBACK, BEFORE_CHOICE, has_times
from circuit.forks import forked_map
from circuit.page.document import Section
from circuit.page.verdict import Verdict
from circuit.paradigms.problem_solving.designs import MODEL_VARIABLES, value_columns
from circuit.paradigms.problem_solving.gain_verdict import gain_verdict
from circuit.paradigms.problem_solving.plots import decoding, gain
from circuit.paradigms.problem_solving.plots import prediction_mv as mv_plots
from circuit.paradigms.problem_solving.plots import prediction_selectivity as selectivity_plots
from circuit.paradigms.problem_solving.prediction_mv import MVPrediction, in_area, mv_prediction
from circuit.paradigms.problem_solving.prediction_selectivity import (
    ALL,
    AREA,
    VALUE,
    SelectivityPrediction,
    selectivity_prediction,
    unit_selectivity,
)
from circuit.paradigms.problem_solving.selectivity import PHASES
from circuit.recording.recording import Recording
from circuit.report import coding


class MVSteps(Finding):
    name = "prediction_1"

    def compute(self) -> MVPrediction:
        return mv_prediction(self.study.sessions)

    def summary(self) -> dict[str, pd.DataFrame]:
        return {"mv": self.result.tests}

    def verdict(self) -> Verdict:
        return self.result.verdict

    def section(self) -> Section:
        return mv_plots.section(self.result)


class SelectivityRise(Finding):
    name = "prediction_2"
    level = ALPHA / 2

    def compute(self) -> SelectivityPrediction:
        return selectivity_prediction(forked_map(unit_selectivity, self.study.sessions), self.study.sessions[0].measure)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"selectivity": self.result.units}

    def summary(self) -> dict[str, pd.DataFrame]:
        return {"selectivity": self.result.tests}

    def measures(self) -> dict[str, float]:
        means = self.result.of_area()["mean"]
        names = {f"{AREA}_selectivity_index": ALL, f"{AREA}_value_units_selectivity_index": VALUE}
        return {name: means.get(ensemble, np.nan) for name, ensemble in names.items()} if len(means) else {}

    def verdict(self) -> Verdict:
        return self.result.verdict

    def section(self) -> Section:
        return selectivity_plots.section(self.result)

    def detector(self) -> Detector:
        (session,) = self.study.sessions
        indices = unit_selectivity(session)
        return lambda units: (
            (p := selectivity_prediction([indices.of_units(units)], session.measure).rise_p()),
            p <= self.level,
        )


class Gain(Finding):
    def compute(self) -> pd.DataFrame:
        usable = [
            session
            for session in self.study.sessions
            if session.recording.counts is not None or has_times(session.recording, AROUND_STIMULUS)
        ]
        return gain_test(forked_map(_slopes, usable), [session.units["subject"].iloc[0] for session in usable])

    def summary(self) -> dict[str, pd.DataFrame]:
        return self.tables()

    def measures(self) -> dict[str, float]:
        return {f"{AREA}_gain_change": change for change in self.result["change"][in_area(self.result, AREA)]}

    def verdict(self) -> Verdict:
        return gain_verdict(self.result)

    def section(self) -> Section:
        return gain.section(self.result)

    def detector(self) -> Detector:
        (session,) = self.study.sessions
        slopes, names = _slopes(session), session.units["unit"]
        return lambda units: (
            (p := gain_test([slopes[slopes["unit"].isin(names.iloc[units])]])["p_gain"].min()),
            p <= self.level,
        )


class PaperCoding(Finding):
    """The counterpart of the paper's figure 4."""

    name = "coding"

    def compute(self) -> None:
        return None

    def section(self) -> Section:
        text = [
            "The controlled design also holds choice, reward, phase, the last outcome and other plain events, and it "
            "labels the units. In the paper's design a cell that only follows the phase passes as MV, and one that "
            "only follows the chosen target passes as Q. Reward and phase explain most of RPE and MV, so the "
            "controlled design finds only their stronger units. Before feedback, RPE can only reflect the chosen "
            "value.",
            "The paper's monkeys: Q in 48% of ACC and 77% of DLPFC units, and MV in 52% and 28%, by shuffling.",
        ]
        return coding.section(self.study.proportions, self.study.sessions[0].null, text, MODEL_VARIABLES)


class Decoding(Finding):
    detail = True

    @classmethod
    def applies_to(cls, study: UnitStudy) -> bool:
        return bool(study.timed)

    def compute(self) -> pd.DataFrame:
        return self.study.each_timed("Decoding", lambda each: decode_model(each.recording, each.latents, each.seed))

    def section(self) -> Section:
        return decoding.section(self.result)


def decode_model(recording: Recording, latents: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Each Q and MV around the stimulus, RPE after feedback and the choice before it, in all trials and each phase."""
    recording.require("problem", "phase", "choice")
    trials = recording.trials
    values = {f"Q{target}": column for target, column in enumerate(value_columns(latents))} | {"MV": "mv"}
    targets = {
        AROUND_STIMULUS: {name: latents[column].to_numpy(float) for name, column in values.items()},
        AFTER_FEEDBACK: {"RPE": latents["rpe"].to_numpy(float)},
        BEFORE_CHOICE: {"choice": trials["choice"].to_numpy()},
    }
    made = trials["choice"].to_numpy() >= 0
    phases = {"all": made} | {phase: made & (trials["phase"] == phase).to_numpy() for phase in PHASES}
    return decode(recording, targets, phases, trials["problem"].to_numpy(), seed)


def _slopes(session: UnitSession) -> pd.DataFrame:
    return gain_slopes(session.recording, session.latents)
