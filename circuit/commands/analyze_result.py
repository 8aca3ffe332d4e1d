"""What `analyze` returns: its tables, plots and files."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.units.design import PAPER
from circuit.analysis.units.study import UnitStudy
from circuit.errors import InputError, unknown
from circuit.forks import forked_map
from circuit.outputs import atomic_folder, safe_name, write_json, write_table
from circuit.page.document import Section, write_report
from circuit.page.notebook import card
from circuit.page.verdict import Verdict
from circuit.paradigms.problem_solving.findings import Decoding, Gain, MVSteps, SelectivityRise
from circuit.paradigms.problem_solving.plots import decoding, gain, prediction_mv, prediction_selectivity
from circuit.paradigms.problem_solving.prediction_mv import MVPrediction
from circuit.paradigms.problem_solving.prediction_selectivity import SelectivityPrediction
from circuit.paradigms.two_step.plots import pokes
from circuit.paradigms.two_step.poke_indices import UnitIndices
from circuit.paradigms.two_step.unit_tests import HistoryIndices
from circuit.report import activity, analysis, browser, coding, examples, timecourse
from circuit.report.behaviour import plot_session
from circuit.report.groups import Groups

_PST, _TWO_STEP = (f"a recording of the {task!r} task, analysed without regressors" for task in ("pst", "two-step"))
_TIMED = "spike times, and not only counts"


class Analysis(UnitStudy):
    """The results of `circuit.analyze`. Tables are DataFrames, and each plot method takes `ax` and returns it.

    A result is computed when it is first used, so a script that reads only `selectivity_tests` and `gain` pays for
    nothing else.
    """

    def _repr_html_(self) -> str:
        main = self.proportions[self.proportions["design"] != PAPER]
        shares = main.pivot_table("share", ["window", "variable"], "area", sort=False).rename_axis(columns=None)
        return card(
            analysis.title(self), analysis.lead(self), {"Share of units that are significant": shares}, self.verdicts
        )

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """The conclusions that the report prints."""
        return self._verdicts_of_findings()

    @property
    def time_course(self) -> pd.DataFrame:
        """What each variable explains alone, for each unit in sliding windows."""
        return self._result_of(timecourse.TimeCourses, _TIMED)

    @property
    def mv_prediction(self) -> MVPrediction:
        """Prediction 1, on held-out problems."""
        return self._result_of(MVSteps, _PST)

    @property
    def selectivity_prediction(self) -> SelectivityPrediction:
        """Prediction 2: each unit's selectivity, and the tests of the ensembles."""
        return self._result_of(SelectivityRise, _PST)

    @property
    def selectivity(self) -> pd.DataFrame:
        """A row per unit: the table in selectivity.csv."""
        return self.selectivity_prediction.units

    @property
    def selectivity_tests(self) -> pd.DataFrame:
        """A row per area and ensemble: the mean index and its tests."""
        return self.selectivity_prediction.tests

    @property
    def gain(self) -> pd.DataFrame:
        """A row per area: whether the slope of firing on Q falls as MV rises."""
        return self._result_of(Gain, _PST)

    @property
    def decoding(self) -> pd.DataFrame:
        """Cross-validated decoding of Q, MV, RPE and choice, from each area in each phase of each session."""
        return self._result_of(Decoding, f"{_PST}, with {_TIMED}")

    @property
    def indices(self) -> UnitIndices:
        """Each two-step unit's model-based and model-free index, and the tests of the ensembles."""
        return self._result_of(HistoryIndices, _TWO_STEP)

    @property
    def group_differences(self) -> pd.DataFrame:
        """Each measure's mean in each group, and its difference from the baseline: the table in groups.csv."""
        return self._result_of(Groups, "`by`, to name the groups")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The settings, verdicts and ensemble tests: what summary.json holds."""
        first = self.sessions[0]
        tables = {"sessions": self.trials, "proportions": self.proportions, "areas": self.areas}
        tables |= {name: table for each in self.findings.values() for name, table in each.summary().items()}
        return {
            "task": self.task,
            "null": first.null.name,
            "seed": first.seed,
            "n_units": int(self.trials["units"].sum()),
            "n_trials": int(self.trials["analysed"].sum()),
            "n_trials_left_out": int((self.trials["trials"] - self.trials["analysed"]).sum()),
            "notes": analysis.notes(self),
            "verdicts": {name: asdict(verdict) for name, verdict in self.verdicts.items()},
            **{name: table.to_dict("records") for name, table in tables.items()},
            "versions": {name: version(name) for name in ("circuit", "numpy", "scipy", "pandas")},
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that `write` saves, by the names of their files."""
        tables = {"units": self.units, "proportions": self.proportions, "areas": self.areas}
        return self._with_findings_tables(
            tables | ({"measures": self.measures} if self.by or self.own_measures else {})
        )

    def sections(self) -> list[Section]:
        """The parts of the report, verdicts first."""
        return [make() for make in analysis.sections(self)]

    def write(
        self,
        folder: str | Path,
        sections: Sequence[Section] | None = None,
        *,
        title: str | None = None,
        lead: Sequence[str] | None = None,
    ) -> Path:
        """Write the tables, `summary.json`, the two pages and `figures/`. They appear together or not at all.

        `sections`, `title` and `lead` (the opening paragraphs) replace the report's own.
        """
        page = analysis.sections(self) if sections is None else sections
        with atomic_folder(folder, inputs=[each.recording for each in self.sessions]) as new:
            tables = self.tables()
            forked_map(lambda name: write_table(tables[name], new / f"{safe_name(name)}.csv"), list(tables))
            write_json(self.summary, new / "summary.json")
            browser.write_browser(self, new, analysis.title(self))
            links = {browser.FILE: "Browse the units, one by one"}
            write_report(new, title or analysis.title(self), page, analysis.lead(self) if lead is None else lead, links)
        return Path(folder)

    def plot_behaviour(self, session: int = 0, ax: Axes | None = None) -> Axes:
        """100 trials of choices and the fitted values."""
        if (fit := self.sessions[session].fit) is None:
            raise InputError("No model was fitted, so there are no values to plot. Analyse without regressors.")
        return plot_session(fit, ax)

    def plot_raster(self, align: str = "feedback_time", session: int = 0, ax: Axes | None = None) -> Axes:
        """Spikes of a sample of each area's units, with a line at each event."""
        return activity.plot_raster(self.sessions[session].recording, align, ax)

    def plot_rates(self, area: str, align: str = "feedback_time", session: int = 0, ax: Axes | None = None) -> Axes:
        """The mean rate around an event of an area, or of a simulation's "VTA dopamine" or "VTA GABA" cells."""
        recording = self.sessions[session].recording
        groups = pd.concat([recording.units["area"], activity.shown_apart(recording.units)])
        ax = activity.plot_rates(recording, _one_of("area", area, groups), align, ax)
        ax.legend()
        return ax

    def plot_proportions(self, window: str | None = None, design: str | None = None, ax: Axes | None = None) -> Axes:
        """Each area's share of significant units. By default, in the first window of the design that labels them."""
        design, window = (
            _one_of("design", design, self.units["design"]),
            _one_of("window", window, self.units["window"]),
        )
        return coding.plot_proportions(self.proportions, design, window, ax, self.plan.examples)

    def plot_null(self, ax: Axes | None = None) -> Axes:
        """The distribution of the p values, beside those that shuffling gives."""
        return coding.plot_null(self.units, self.sessions[0].null, ax)

    def plot_example(self, variable: str | None = None, ax: Axes | None = None) -> Axes:
        """The best unit for a variable, trial by trial."""
        variable = _one_of("variable", variable, self.units["variable"][self.units["design"] != PAPER])
        if (example := examples.best_example(self.sessions, self.units, variable)) is None:
            raise InputError(f"No unit is significant for {variable!r}, so there is no example. Choose another.")
        return examples.plot_trials(example, ax)

    def plot_mv(self, ax: Axes | None = None) -> Axes:
        """Prediction 1: the MV units' changes of rate on held-out problems."""
        return prediction_mv.plot_mv(self.mv_prediction, ax)

    def plot_selectivity(self, ax: Axes | None = None, *, area: str = "DLPFC") -> Axes:
        """Prediction 2: each unit's selectivity in repetition against that in search."""
        return prediction_selectivity.plot_selectivity(self.selectivity_prediction, area, ax)

    def plot_selectivity_index(
        self, beside: "dict[str, Analysis] | None" = None, name: str = "", area: str = "DLPFC", ax: Axes | None = None
    ) -> Axes:
        """The selectivity indices, under `name`, and those of other analyses beside them under their names."""
        predictions = {label: each.selectivity_prediction for label, each in {name: self, **(beside or {})}.items()}
        return prediction_selectivity.plot_indices(predictions, area, ax)

    def plot_gain(self, ax: Axes | None = None) -> Axes:
        """The gain test in each area."""
        return gain.plot_gain(self.gain, ax)

    def plot_pokes(self, area: str | None = None, ax: Axes | None = None) -> Axes:
        """Two-step task: an area's share of significant units for each poke and variable."""
        return pokes.plot_pokes(self.proportions, area, ax)

    def plot_unit_indices(self, area: str | None = None, ax: Axes | None = None) -> Axes:
        """Two-step task: each unit's model-based index against its model-free index."""
        return pokes.plot_unit_indices(self.indices, area, ax)

    def plot_time_course(self, area: str | None = None, align: str | None = None, ax: Axes | None = None) -> Axes:
        """What each variable explains alone around an event, by default over all units."""
        return timecourse.plot_time_course(self.time_course, area, align, ax)

    def plot_decoding(self, phase: str = "all", ax: Axes | None = None) -> Axes:
        """Held-out decoding scores in a phase: "all", "search" or "repetition"."""
        return decoding.plot_decoding(self.decoding, phase, ax)


def _one_of(kind: str, name: str | None, present: pd.Series) -> str:
    if name is not None and name not in set(present):
        raise unknown(kind, name, present.unique())
    return present.iloc[0] if name is None else name
