"""A sweep's measures against its settings."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.sweeps import POINT
from circuit.errors import unknown
from circuit.page.document import Section
from circuit.page.style import OPTION_COLOURS, axes, figure, plain
from circuit.report.comparison import label

ACROSS, MOST_ROWS = 4, 60


def plot_effect(table: pd.DataFrame, measure: str, x: str | None = None, ax: Axes | None = None) -> Axes:
    """From `sweeps.effects`. One other setting gets a line for each value, and any more stay at their first."""
    if measure not in set(table["measure"]):
        raise unknown("measure", measure, table["measure"].unique())
    names = _settings(table)
    x = x or _axes_of(names)[0]
    if x not in names:
        raise unknown("swept setting", x, names)
    ax, (split, held) = axes(ax), _others(table, x)
    rows = table[(table["measure"] == measure) & (table[list(held)] == pd.Series(held)).all(axis="columns")]
    numeric, values = table[x].dtype.kind in "iuf", list(table[x].unique())
    lines = rows.groupby(split, sort=False) if split else [("", rows)]
    for place, (name, own) in enumerate(lines):
        own = own.sort_values(x) if numeric else own
        step = np.ptp(values) / 80 if numeric else 0.08
        where = (own[x] if numeric else own[x].map(values.index)) + step * (place - (len(lines) - 1) / 2)
        look: dict = {"color": OPTION_COLOURS[place], "markersize": 3.5, "linewidth": 1.1, "label": plain(name)}
        ax.errorbar(where, own["mean"], own["high"] - own["mean"], fmt="o-" if numeric else "o", **look)
    if not numeric:
        ax.set_xticks(range(len(values)), map(plain, values), rotation=30, ha="right", fontsize=8)
        ax.set_xlim(-0.5, len(values) - 0.5)
    ax.set_xlabel(plain(x))
    ax.set_title(textwrap.fill(plain(label(measure)), 30), fontsize=9.5)
    if split:
        ax.legend(title=plain(split))
    return ax


def sections(table: pd.DataFrame) -> list[Section]:
    found = [_section(table, x) for x in _axes_of(_settings(table))] if len(table) else []
    changes = table.dropna(subset="holm_p").sort_values("holm_p", kind="stable").query("holm_p <= 0.05")
    shown = changes.head(MOST_ROWS)[[POINT, "against", "measure", "change", "change_low", "change_high", "holm_p"]]
    text = (
        f"{len(changes):,} changes reach p ≤ 0.05 after Holm's correction for the measures of their point. There is no "
        "correction for the number of points. effects.csv has every mean and change, with its 95% interval."
        if table["p"].count()
        else "Changes are tested only with two seeds or more, and two points or more. effects.csv has every mean."
    )
    tables = {"The clearest changes": shown.assign(measure=shown["measure"].map(label))} if len(shown) else {}
    return [*found, Section("Changes", text, tables=tables)]


def _section(table: pd.DataFrame, x: str) -> Section:
    measures, (split, held) = list(table["measure"].unique()), _others(table, x)
    rows = -(-len(measures) // ACROSS)
    canvas, panels = figure(rows, ACROSS, (10, 0.5 + 2.1 * rows))
    for ax in panels.flat[len(measures) :]:
        ax.remove()
    for measure, ax in zip(measures, panels.flat, strict=False):
        if legend := plot_effect(table, measure, x, ax).get_legend():
            legend.remove()
    if split:
        entries = panels.flat[0].get_legend_handles_labels()
        canvas.legend(*entries, title=plain(split), loc="outside upper center", ncols=4, frameon=False)
    text = "Each dot is a mean over seeds, with its 95% interval."
    text += "".join(f" Here {name} is {value}." for name, value in held.items())
    return Section(f"Against {x}", text, {f"sweep_{x}": canvas})


def _settings(table: pd.DataFrame) -> list[str]:
    return list(table.columns[1 : table.columns.get_loc(POINT)]) or [POINT]


def _axes_of(names: list[str]) -> list[str]:
    return [name for name in names if name != "condition"] or names


def _others(table: pd.DataFrame, x: str) -> tuple[str | None, dict[str, object]]:
    """The setting that gets a line for each value, if one has few enough, and the values at which the rest are held."""
    others = [name for name in _settings(table) if name != x]
    split = next((name for name in others if table[name].nunique() <= len(OPTION_COLOURS)), None)
    return split, {name: table[name].iloc[0] for name in others if name != split}
