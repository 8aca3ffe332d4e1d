"""Control beside manipulation."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.comparison import CONTROL, verdicts
from circuit.page.document import Section
from circuit.page.style import COLOURS, GREY, axes, figure, plain

UNITS = {"reaction_time": " (s)", "search_length": " (trials)"}


def _label(measure: str) -> str:
    is_area = measure.endswith("_rate") and measure != "reward_rate"
    return measure.replace("_", " ") + (" (Hz)" if is_area else UNITS.get(measure, ""))


def plot_measure(runs: pd.DataFrame, table: pd.DataFrame, measure: str, ax: Axes | None = None) -> Axes:
    """A dot for each seed, and the mean with its 95% interval."""
    rows = table[table["measure"] == measure]
    ax = axes(ax, (1.6 + 1.1 * len(rows), 2.8))
    for place, row in enumerate(rows.to_dict("records")):
        colour = GREY if row["condition"] == CONTROL else COLOURS[1]
        values = runs[measure][runs["condition"] == row["condition"]]
        ax.plot([place - 0.12] * len(values), values, "o", color=colour, alpha=0.5, markersize=4, markeredgewidth=0)
        ax.errorbar(place + 0.08, row["mean"], row["high"] - row["mean"], fmt="o", color=colour)
    ax.set_xticks(range(len(rows)), [textwrap.fill(plain(name), 16) for name in rows["condition"]], fontsize=8)
    ax.set(xlim=(-0.5, len(rows) - 0.5))
    ax.set_title(textwrap.fill(_label(measure), 28))
    return ax


def sections(runs: pd.DataFrame, table: pd.DataFrame) -> list[Section]:
    measures = list(table["measure"].unique())
    columns = 4 if runs["condition"].nunique() <= 2 else 2
    rows = -(-len(measures) // columns)
    canvas, grid = figure(rows, columns, (10, 2.5 * rows))
    for ax in grid.flat[len(measures) :]:
        ax.remove()
    for name, ax in zip(measures, grid.flat, strict=False):
        plot_measure(runs, table, name, ax)
    text = "Each dot is a seed, and each bar is the 95% interval of the mean. Conditions share their seeds."
    parts = [Section("Control beside manipulation", text, {"comparison": canvas})]
    control = table[table["condition"] == CONTROL].set_index("measure")["mean"].rename(CONTROL)
    for name, verdict in verdicts(table).items():
        kept = ["measure", CONTROL, "mean", "change", "change_low", "change_high", "holm_p"]
        shown = table[table["condition"] == name].join(control, on="measure")[kept]
        shown = shown.assign(measure=shown["measure"].map(_label)).rename(columns={"mean": "manipulated"})
        caption = "Changes, with 95% intervals over seeds; holm_p allows for the number of measures"
        parts.append(Section(name, tables={caption: shown}, verdict=verdict))
    return parts
