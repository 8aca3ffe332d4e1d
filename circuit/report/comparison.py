"""Control beside manipulation."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.comparison import verdicts
from circuit.page.document import Section
from circuit.page.style import COLOURS, GREY, axes, figure, plain

UNITS = {"reaction_time": " (s)", "search_length": " (trials)"}


def label(measure: str) -> str:
    is_area = measure.endswith("_rate") and measure != "reward_rate"
    return measure.replace("_", " ") + (" (Hz)" if is_area else UNITS.get(measure, ""))


def plot_measure(runs: pd.DataFrame, table: pd.DataFrame, measure: str, ax: Axes | None = None) -> Axes:
    """A row for each condition: a dot for each seed or subject, and the mean with its 95% interval."""
    rows = table[table["measure"] == measure]
    ax = axes(ax, (4.6, 1.1 + 0.45 * len(rows)))
    for place, row in enumerate(rows.to_dict("records")):
        colour = GREY if pd.isna(row["against"]) else COLOURS[1]
        values = runs[measure][runs["condition"] == row["condition"]]
        ax.plot(values, [place - 0.14] * len(values), "o", color=colour, alpha=0.5, markersize=4, markeredgewidth=0)
        ax.errorbar(row["mean"], place + 0.1, xerr=row["high"] - row["mean"], fmt="o", color=colour)
    ax.set_yticks(range(len(rows)), [textwrap.fill(plain(name), 24) for name in rows["condition"]], fontsize=8)
    ax.set(ylim=(len(rows) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=4)
    ax.set_title(textwrap.fill(plain(label(measure)), 30), fontsize=9.5)
    return ax


def overview(runs: pd.DataFrame, table: pd.DataFrame, title: str, text: str) -> Section:
    measures, across = list(table["measure"].unique()), 4
    rows = -(-len(measures) // across)
    canvas, grid = figure(rows, across, (10, rows * (0.7 + 0.36 * runs["condition"].nunique())), sharey=True)
    for ax in grid.flat[len(measures) :]:
        ax.remove()
    for name, ax in zip(measures, grid.flat, strict=False):
        plot_measure(runs, table, name, ax)
    return Section(title, text, {"comparison": canvas})


def changes(table: pd.DataFrame, name: str) -> dict[str, pd.DataFrame]:
    """One condition's table, under its caption."""
    rows = table[table["condition"] == name]
    control = table[table["condition"] == rows["against"].iloc[0]].set_index("measure")["mean"].rename("control")
    shown = rows.join(control, on="measure")[
        ["measure", "control", "mean", "change", "change_low", "change_high", "holm_p"]
    ]
    caption = f"{name} against {rows['against'].iloc[0]}, with 95% intervals over {table.columns[2]}"
    return {f"{caption}; holm_p allows for the number of measures": shown.assign(measure=shown["measure"].map(label))}


def sections(runs: pd.DataFrame, table: pd.DataFrame) -> list[Section]:
    text = "Each dot is a seed, and each bar is the 95% interval of the mean. Conditions share their seeds."
    each = [Section(name, tables=changes(table, name), verdict=verdict) for name, verdict in verdicts(table).items()]
    return [overview(runs, table, "Control beside manipulation", text), *each]
