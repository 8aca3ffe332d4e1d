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
    rows, across = -(-len(tests) // 4), min(len(tests), 4)
    canvas, panels = figure(rows, across, (min(3 + 3 * across, 10), 1.2 + 2.4 * rows), sharey=True)
    for ax in panels.flat[len(tests) :]:
        ax.remove()
    for test, ax in zip(tests, panels.flat, strict=False):
        plot_power(table, test, ax).legend().remove()
        ax.set_ylabel(ax.get_ylabel() * ax.get_subplotspec().is_first_col())
    canvas.legend(*panels.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    return canvas


def plot_confusion(confusion: pd.DataFrame, units: int, trials: int, ax: Axes | None = None) -> Axes:
    """How often experiments of one size are taken for each mechanism."""
    shares = (
        confusion.query("units == @units and trials == @trials").set_index("rival").drop(columns=["units", "trials"])
    )
    ax, places = axes(ax, (4.8, 4)), range(len(shares))
    ax.pcolormesh(places, places, shares, vmin=0, vmax=1, cmap="Blues")
    for (row, column), share in np.ndenumerate(shares):
        ax.text(column, row, f"{share:.0%}", ha="center", va="center", color="white" if share > 0.6 else "black")
    ax.set_xticks(places, shares.columns, rotation=30, ha="right")
    ax.set_yticks(places, shares.index)
    ax.set(xlabel="Taken for", ylabel="True mechanism", ylim=(len(shares) - 0.5, -0.5))
    ax.set_title(f"{units} units, {trials:,} trials")
    return ax


def _confusion_section(confusion: pd.DataFrame) -> Section:
    sizes = confusion[["units", "trials"]]
    ends = dict.fromkeys([tuple(sizes.min()), tuple(sizes.max())])
    canvas, panels = figure(1, len(ends), (4.9 * len(ends), 4))
    for (units, trials), ax in zip(ends, panels, strict=True):
        plot_confusion(confusion, units, trials, ax)
    text = (
        "Each experiment is taken for the mechanism whose mean signature, in other sessions, is nearest to its own. "
        "These are the smallest size and the greatest. confusion.csv has all."
    )
    return Section("Mechanisms told apart", text, {"confusion": canvas})


def needed_table(table: pd.DataFrame) -> pd.DataFrame:
    """Units by tests: the trials needed, in words."""
    needed = trials_needed(table)
    needed["words"] = [_in_words(row.trials, row.sessions) for row in needed.itertuples()]
    return needed.pivot(index="units", columns="test", values="words")[table["test"].unique()].rename_axis(columns=None)


def _in_words(trials: int, sessions: float) -> str:
    if np.isnan(sessions):
        return f"over {trials:,}"
    return f"{trials:,}" if sessions == 1 else f"about {sessions:.0f} sessions of {trials:,}"


def sections(table: pd.DataFrame, confusion: pd.DataFrame | None = None) -> list[Section]:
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
    return [
        overview,
        *([] if confusion is None else [_confusion_section(confusion)]),
        *(_test_section(table[table["test"] == test], test) for test in table["test"].unique()),
    ]


def _test_section(rows: pd.DataFrame, test: str) -> Section:
    text = "Sets of units on the same trials share noise, so the 95% interval counts only separate stretches of trials."
    shown = rows.drop(columns=["test", "level"]).dropna(axis=1, how="all").rename(columns={"clamped": "MV clamped"})
    return Section(test.capitalize(), text, tables={"Each size": shown}, verdict=power_verdict(rows), collapsed=True)
