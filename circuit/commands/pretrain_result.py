"""What `pretrain` returns: tables, plots, files and simulation parameters."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from circuit.agents.pretraining import Tuner
from circuit.errors import InputError, unknown
from circuit.outputs import atomic_folder, write_json, write_table
from circuit.references import BUILT_IN
from circuit.simulation.config import Config

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WRITES = ["days.csv", "trials.csv", "settings.json"]


@dataclass(frozen=True, eq=False, repr=False)
class Pretraining:
    """How some agents' parameters and behaviour changed over days.

    Attributes
    ----------
    days
        A row per `agent` and `day`: the `tuned` parameters, `reward_rate` and the task's measures.
    trials
        Every trial, with the agent as `subject` and the day as `session`, as `fit` takes them.
    config
        The task, and the agent as it started.
    """

    days: pd.DataFrame
    trials: pd.DataFrame
    config: Config
    tuner: Tuner
    tuned: Sequence[str]

    def __repr__(self) -> str:
        return f"{self._lead()} Their median:\n{self._some_days().to_string(float_format='{:.3g}'.format)}"

    def _repr_html_(self) -> str:
        from circuit.page.notebook import card

        return card("Pretraining", [self._lead()], {"Median over agents": self._some_days()})

    @property
    def medians(self) -> pd.DataFrame:
        """A row per day."""
        return self.days.drop(columns="agent").groupby("day").median()

    def parameters(self, day: int, agent: int | None = None) -> dict[str, Any]:
        """One day's task and parameters, as `circuit.simulate(set=...)` takes them. By default, the agents' median."""
        rows = self.days[(self.days["day"] == day) & ((self.days["agent"] == agent) | (agent is None))]
        if rows.empty:
            last = self.days.iloc[-1]
            raise InputError(f"Days run from 1 to {last['day']:.0f}, and agents from 0 to {last['agent']:.0f}.")
        config = self.config
        named = {
            role: name if (name := getattr(config, role)) in BUILT_IN[role] else config.classes[role]
            for role in ("task", "agent")
        }
        given = config.protocol.model_dump(exclude_unset=True) | config.model.model_dump(
            exclude_unset=True, exclude_none=True
        )
        return named | given | rows[list(self.tuned)].median().to_dict()

    def plot(self, name: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """A parameter or a measure over days. By default, the first parameter."""
        from circuit.report.days import plot_days

        if name is not None and name not in self.medians:
            raise unknown("parameter or measure", name, self.medians)
        return plot_days(self.days, name or self.tuned[0], ax, "agent")

    def write(self, out: str | os.PathLike) -> Path:
        """Write the tables, `parameters/`, `report.html` and `figures/`. They appear together or not at all."""
        from circuit.page.document import Section, write_report
        from circuit.report.days import days_figure

        measures = [name for name in self.medians if name not in self.tuned]
        how = (
            f"Each agent plays blocks of {self.tuner.block} trials with its parameters jittered, and moves them toward "
            "a jitter that paid more than usual. Nothing tells it which values are good. A parameter that does not "
            "bear on reward only wanders, so its spread grows while its median stays."
        )
        sections = [
            Section("Parameters", how, {"parameters": days_figure(self.days, list(self.tuned), "agent")}),
            Section(
                "Behaviour",
                (),
                {"behaviour": days_figure(self.days, measures, "agent")},
                {"Median over agents": self._some_days()},
            ),
        ]
        with atomic_folder(Path(out)) as folder:
            write_table(self.days, folder / "days.csv")
            write_table(self.trials, folder / "trials.csv")
            write_json(
                {"tuned": self.tuned, **dict(self.tuner), "config": self.config.model_dump(mode="json")},
                folder / "settings.json",
            )
            (folder / "parameters").mkdir()
            for day in self.medians.index:
                values = self.parameters(day) | {"task": self.config.task, "agent": self.config.agent}
                lines = (f"{name} = {json.dumps(value)}\n" for name, value in values.items())
                (folder / "parameters" / f"day_{day}.toml").write_text("".join(lines), encoding="utf-8")
            write_report(folder, "Learning to learn", sections, self._lead())
        return Path(out)

    def _lead(self) -> str:
        agents, days, task = self.days["agent"].nunique(), self.days["day"].max(), self.config.protocol.called
        return f"Naive agents play the {task}. Agents: {agents}. Days: {days}. Trials a day: {self.config.trials}."

    def _some_days(self) -> pd.DataFrame:
        medians = self.medians
        return medians.loc[sorted({1, len(medians), *(day for day in (2, 5, 10, 20) if day < len(medians))})]
