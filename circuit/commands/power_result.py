"""What `power` returns: tables, a plot and files."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.power import TESTS, trials_needed
from circuit.outputs import atomic_folder, write_json, write_table
from circuit.report import power as report
from circuit.report.page import Section, write_report
from circuit.simulation.config import Config


@dataclass(frozen=True, eq=False, repr=False)
class Power:
    """The power of the two ensemble tests.

    Attributes
    ----------
    table
        A row per `test`, `units` and `trials`. `power` is the share of the `experiments` that detect the effect, and
        `low` and `high` bound its 95% interval. `clamped` is the same share with MV clamped: for gain modulation, the
        false-positive rate. `z` is the mean normal score of p.
    config
        The simulated circuit.
    sessions
        How many were simulated in each condition.
    """

    table: pd.DataFrame
    config: Config
    sessions: int

    def __repr__(self) -> str:
        return f"Trials for 80% power, by DLPFC units:\n{report.needed_table(self.table).to_string()}"

    @property
    def needed(self) -> pd.DataFrame:
        """For each `test` and count of `units`, the `trials` and `sessions` for 80% power. See `trials_needed`."""
        return trials_needed(self.table)

    def plot(self, test: str = TESTS[1], ax: Axes | None = None) -> Axes:
        """Power against trials, a line for each count of units, for "selectivity rise" or "gain modulation"."""
        return report.plot_power(self.table, test, ax)

    def sections(self) -> list[Section]:
        """The parts of the report."""
        return report.sections(self.table)

    def write(self, out: str | os.PathLike) -> Path:
        """Write `power.csv`, `needed.csv`, `settings.json`, `report.html` and `figures/`, together or not at all."""
        lead = (
            f"From {self.sessions} session(s) of the {self.config.level} circuit, and as many with MV clamped. "
            "Units are DLPFC cells of any tuning, recorded together. A real experiment needs more if its cells are "
            "less strongly tuned than the circuit's. The circuit's parameters are in settings.json."
        )
        with atomic_folder(Path(out)) as folder:
            write_table(self.table, folder / "power.csv")
            write_table(self.needed, folder / "needed.csv")
            write_json(
                {"sessions": self.sessions, "config": self.config.model_dump(mode="json")}, folder / "settings.json"
            )
            write_report(folder, "Units and trials needed", self.sections(), lead)
        return Path(out)
