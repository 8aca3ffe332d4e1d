"""Plots of parameters and measures over days."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from circuit.page.document import Section
from circuit.page.style import COLOURS, GREY, axes, grid, plain
from circuit.page.verdict import Verdict


def plot_days(days: pd.DataFrame, name: str, ax: Axes | None = None, who: str = "subject") -> Axes:
    """A line for each animal, with its interval if the table has one. Many animals are grey, under their median."""
    ax, animals = axes(ax), days.groupby(who, sort=False)
    few = animals.ngroups < len(COLOURS)
    for place, (animal, rows) in enumerate(animals):
        colour = COLOURS[place] if few else GREY
        ax.plot(
            rows["day"],
            rows[name],
            color=colour,
            linewidth=1.3 if few else 0.5,
            alpha=1 if few else 0.5,
            label=plain(animal) if few else None,
        )
        if few and f"{name}_low" in rows:
            ax.fill_between(rows["day"], rows[f"{name}_low"], rows[f"{name}_high"], color=colour, alpha=0.12, lw=0)
    if not few:
        ax.plot(days.groupby("day")[name].median(), color=COLOURS[0], linewidth=2, label="median")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.set_xlabel("Day")
    ax.set_title(plain(name))
    return ax


def days_figure(days: pd.DataFrame, names: list[str], who: str = "subject") -> Figure:
    canvas = grid(names, lambda name, ax: plot_days(days, name, ax, who))
    canvas.legend(*canvas.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    return canvas


def section(title: str, days: pd.DataFrame, forecasts: pd.DataFrame, tests: pd.DataFrame, verdict: Verdict) -> Section:
    text = (
        "Each parameter takes a small random step from one session to the next, so a day borrows strength from its "
        "neighbours. The size of the steps is estimated for each subject. Bands are approximate 95% intervals.",
        "Each session is also forecast from the earlier ones alone, and scored on its own choices. A gain on "
        "yesterday's fit shows that sharing strength helps. A gain on one fit to all earlier days shows that the "
        "parameters change.",
    )
    names = [name for name in days if f"{name}_low" in days]
    totals = forecasts.drop(columns=["session", "day"]).groupby("subject", sort=False).sum()
    tables = {"Following against each baseline": tests.drop(columns="median tested"), "Held-out log-likelihood": totals}
    return Section(title, text, {"days": days_figure(days, names)}, tables, verdict)
