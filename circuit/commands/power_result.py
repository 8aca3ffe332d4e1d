"""What `power` returns: tables, a plot and files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.power import power_verdict, trials_needed
from circuit.analysis.rivals import confusion, distances, pair_power
from circuit.outputs import atomic_folder, write_json, write_table
from circuit.page.document import Section, write_report
from circuit.page.notebook import card
from circuit.report import power as report
from circuit.simulation.config import Config


@dataclass(frozen=True, eq=False, repr=False)
class Power:
    """The power of some tests.

    Attributes
    ----------
    table
        A row per `test`, `units` and `trials`. `power` is the share of the `experiments` that detect the effect, and
        `low` and `high` bound its 95% interval. `clamped` is the same share with MV clamped: for gain modulation, the
        false-positive rate. It is NaN in a task that has no such control. `z` is the mean normal
        score of p, and `level` the one-sided p that counts.
    config
        The simulated circuit.
    sessions
        How many were simulated in each condition.
    confusion
        With mechanisms: for each size and true `rival`, the share of experiments that is taken for each mechanism.
        A `test` is then a pair of them, `power` is how often the false one is rejected, and `wrong` the true one.
    """

    table: pd.DataFrame
    config: Config
    sessions: int
    area: str
    confusion: pd.DataFrame | None = None

    @classmethod
    def of_rivals(cls, experiments: pd.DataFrame, config: Config, area: str) -> Self:
        """From the `rivals.signatures` of each `rival` and `session`."""
        apart = distances(experiments)
        table = pair_power(apart).rename(columns={"rate": "power"}).assign(clamped=np.nan)
        return cls(table, config, experiments["session"].nunique(), area, confusion(apart))

    def __repr__(self) -> str:
        return f"Trials for 80% power, by {self.area} units:\n{report.needed_table(self.table).to_string()}"

    def _repr_html_(self) -> str:
        verdicts = {str(test): power_verdict(rows) for test, rows in self.table.groupby("test", sort=False)}
        return card(
            f"Power with {self.area} units",
            tables={"Trials for 80% power": report.needed_table(self.table)},
            verdicts=verdicts,
        )

    @property
    def needed(self) -> pd.DataFrame:
        """For each `test` and count of `units`, the `trials` and `sessions` for 80% power. See `trials_needed`."""
        return trials_needed(self.table)

    def plot(self, test: str | None = None, ax: Axes | None = None) -> Axes:
        """Power against trials, a line for each count of units. By default, for the last test."""
        return report.plot_power(self.table, test or self.table["test"].iloc[-1], ax)

    def sections(self) -> list[Section]:
        """The parts of the report."""
        return report.sections(self.table, self.confusion)

    def write(self, out: str | os.PathLike) -> Path:
        """Write `power.csv`, `needed.csv`, `settings.json`, `report.html` and `figures/`, together or not at all."""
        lead = (
            f"From {self.sessions} session(s) of the {self.config.level} circuit"
            f"{' under each mechanism' * (self.confusion is not None)}"
            f"{', and as many with MV clamped' * bool(self.table['clamped'].notna().any())}. "
            f"Units are {self.area} cells of any tuning, recorded together. A real experiment needs more if its cells "
            "are less strongly tuned than the circuit's. The biophysical level's are the most like a monkey's. The "
            "circuit's parameters are in settings.json."
        )
        with atomic_folder(Path(out)) as folder:
            write_table(self.table, folder / "power.csv")
            write_table(self.needed, folder / "needed.csv")
            if self.confusion is not None:
                write_table(self.confusion, folder / "confusion.csv")
            write_json(
                {"sessions": self.sessions, "config": self.config.model_dump(mode="json")}, folder / "settings.json"
            )
            write_report(folder, "Units and trials needed", self.sections(), lead)
        return Path(out)
