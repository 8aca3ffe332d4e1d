"""The units and trials that each test needs."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from circuit.analysis.power import WANTED, power_verdict, trials_needed
from circuit.errors import unknown
from circuit.page.document import Section
from circuit.page.style import GREY, axes, figure, plain


def plot_power(table: pd.DataFrame, test: str, ax: Axes | None = None) -> Axes:
    """One test's power against trials, a line for each count of units. Dotted lines are with MV clamped."""
    if test not in set(table["test"]):
        raise unknown("test", test, table["test"].unique())
    ax, lines = axes(ax), table[table["test"] == test].groupby("units")
    for (units, rows), colour in zip(lines, colormaps["viridis"](np.linspace(0.85, 0, lines.ngroups)), strict=True):
        ax.plot(rows["trials"], rows["power"], "o-", color=colour, markersize=3.5, label=f"{units} units")
        ax.plot(rows["trials"], rows["clamped"], "x:", color=colour, markersize=3, linewidth=0.9)
    if table["clamped"].notna().any():
        ax.plot([], [], "x:", color=GREY, markersize=3, label="MV clamped")
    ax.axhline(WANTED, color=GREY, linestyle="--", linewidth=0.8, zorder=0)
    ax.set(xscale="log", xlabel="Trials", ylabel="Experiments that detect it", ylim=(-0.03, 1.03))
    ax.set_xticks(table["trials"].unique(), [f"{each:,}" for each in table["trials"].unique()])
    ax.minorticks_off()
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_title(plain(test.capitalize()))
    ax.legend()
    return ax


def power_figure(table: pd.DataFrame) -> Figure:
    tests = table["test"].unique()
    canvas, panels = figure(1, len(tests), (min(3 + 3 * len(tests), 10), 3.6), sharey=True)
    for test, ax in zip(tests, panels, strict=True):
        plot_power(table, test, ax).legend().remove()
        ax.label_outer()
    canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    return canvas


def needed_table(table: pd.DataFrame) -> pd.DataFrame:
    """Units by tests: the trials needed, in words."""
    needed = trials_needed(table)
    needed["words"] = [_in_words(row.trials, row.sessions) for row in needed.itertuples()]
    return needed.pivot(index="units", columns="test", values="words")[table["test"].unique()].rename_axis(columns=None)


def _in_words(trials: int, sessions: float) -> str:
    if np.isnan(sessions):
        return f"over {trials:,}"
    return f"{trials:,}" if sessions == 1 else f"about {sessions:.0f} sessions of {trials:,}"


def sections(table: pd.DataFrame) -> list[Section]:
    clamped = (
        " With MV clamped the gain is constant, so what the gain test then detects is a false positive. Selectivity "
        "rises with MV clamped too, because the values themselves spread apart."
    )
    text = (
        "The dashed line is 80% power." + clamped * bool(table["clamped"].notna().any()),
        "Where one session is not enough, the count of sessions to pool, each with new units, is extrapolated.",
    )
    needed = {"Trials for 80% power, of those tried": needed_table(table)}
    overview = Section("Power", text, {"power": power_figure(table)}, needed)
    return [overview, *(_test_section(table[table["test"] == test], test) for test in table["test"].unique())]


def _test_section(rows: pd.DataFrame, test: str) -> Section:
    text = "Sets of units on the same trials share noise, so the 95% interval counts only separate stretches of trials."
    shown = rows.drop(columns=["test", "level"]).dropna(axis=1, how="all").rename(columns={"clamped": "MV clamped"})
    return Section(test.capitalize(), text, tables={"Each size": shown}, verdict=power_verdict(rows), collapsed=True)
