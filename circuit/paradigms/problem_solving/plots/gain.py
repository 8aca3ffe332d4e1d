"""The verdict and figure of the gain test."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from circuit.analysis.gain import CHOICE
from circuit.page.document import Section
from circuit.page.style import GREY, area_colours, axes, figure, plain
from circuit.paradigms.problem_solving.gain_verdict import gain_verdict

TITLE = "Gain test: DLPFC's slope on Q falls as MV rises"
CHANGE = "Change of the slope on Q per unit of MV"


def plot_gain(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each row of a `gain_test` table with its 95% intervals. Gain modulation lies left of zero."""
    tested = table[table["p"].notna()]
    ax, areas = axes(ax, (6.4, 1.5 + 0.55 * len(tested))), list(tested["area"])
    colours, rows = [area_colours(areas)[area] for area in areas], np.arange(len(areas))
    for name, offset, face in zip(CHOICE, (-0.14, 0.14), (colours, "white"), strict=True):
        ax.hlines(rows + offset, tested[f"low_{name}"], tested[f"high_{name}"], colors=colours)
        ax.scatter(tested[f"change_{name}"], rows + offset, facecolors=face, edgecolors=colours, zorder=3)
        ax.plot([], [], "ko", markerfacecolor="white" if face == "white" else "black", label=f"choice {name}")
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    ax.set_yticks(rows, [f"{plain(row.area)}\n{row.units} units" for row in tested.itertuples()])
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(xlabel=CHANGE, ylim=(max(len(areas), 1) - 0.5, -0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax


def section(table: pd.DataFrame) -> Section:
    """From a `gain_test` table."""
    if table["p"].isna().all():
        return Section(TITLE, verdict=gain_verdict(table))
    canvas, (ax,) = figure(figsize=(6.4, 1.5 + 0.55 * table["p"].count()))
    plot_gain(table, ax)
    text = (
        "An untried target has the same value before and after the first reward, and so has a failed one, but MV is "
        "higher before. The test compares the step in firing between the two across MV, so neither the spread of Q "
        "nor curved tuning can pass for gain. A fall must show both with the choice held fixed and with it ignored. "
        "MV moves by less than one unit, so the change per unit can pass −100%.",
        "The slope also falls if the phase sets the gain, or if MV is subtracted before the cells' threshold. So gain "
        "also needs the rate for an untried target to fall with the second error, by more than with the first, and by "
        "a larger share than the rate for a failed target, in cells that do not saturate. p_gain covers all of this. "
        "At the published constants these effects are too small for one session to show.",
    )
    shown = table[["area", "window", "units", "change", "low", "high", "p", "p_gain", "outcome"]]
    return Section(TITLE, text, {"gain": canvas}, {f"{CHANGE}, as a share of the slope": shown}, gain_verdict(table))
