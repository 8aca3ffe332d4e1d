"""How well each area's population tells the model's variables and the choice."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from circuit.errors import unknown
from circuit.page.document import Section
from circuit.page.style import GREY, area_colours, axes, figure, plain
from circuit.report.activity import largest_areas

TITLE = "Decoding"
TITLES = {"all": "All trials", "search": "Search", "repetition": "Repetition"}
PHASES = tuple(TITLES)


def plot_decoding(table: pd.DataFrame, phase: str = "all", ax: Axes | None = None) -> Axes:
    """Held-out scores from a `decode` table, averaged over sessions, with a dash at chance."""
    if phase not in PHASES:
        raise unknown("phase", phase, PHASES)
    ax, variables, areas = axes(ax), table["variable"].unique(), largest_areas(table["area"])
    width = 0.8 / max(len(areas), 1)
    for place, area in enumerate(areas):
        rows = table[(table["area"] == area) & (table["phase"] == phase)]
        means = rows.groupby("variable")[["score", "chance"]].mean().reindex(variables)
        x = np.arange(len(variables)) + (place + 0.5) * width - 0.4
        ax.bar(x, means["score"], width * 0.92, color=area_colours(areas)[area], label=plain(area))
        ax.hlines(means["chance"], x - width / 2, x + width / 2, color="black", linewidth=0.9)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set_xticks(range(len(variables)), variables)
    ax.set(xlim=(-0.6, len(variables) - 0.4), ylim=(-0.25, 1), ylabel="r (choice: accuracy)")
    ax.set_title(TITLES[phase])
    ax.legend(loc="lower left", ncols=3, borderpad=0, columnspacing=1, handlelength=1)
    return ax


def section(table: pd.DataFrame) -> Section:
    """From one or more concatenated `decode` tables."""
    reasons = ", ".join(table["note"][table["score"].isna()].unique())
    if table["score"].isna().all():
        return Section(TITLE, f"Nothing could be decoded: {reasons or 'no units'}.")
    canvas, panels = figure(1, len(PHASES), (10, 3.1), sharey=True)
    for phase, ax in zip(PHASES, panels, strict=True):
        plot_decoding(table, phase, ax).label_outer()
        ax.legend().remove()
    canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    text = (
        "Ridge decoding from each area's units, scored on held-out problems: Pearson's r, or balanced accuracy for "
        "the choice. An unrelated variable passes the dash about once in twenty. A variable that decodes need not be "
        "coded: Q follows the choice, and MV follows the phase."
    )
    gaps = f" A missing bar means: {reasons}." if reasons else ""
    return Section(TITLE, text + gaps, {"decoding": canvas})
