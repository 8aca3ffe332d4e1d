"""Plots of fitted parameters, of model comparison and of changes between conditions."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from circuit.page.style import COLOURS, GREY, axes, plain

MOST_LABELS = 12
LONGEST_LABEL = 18


def _short(name: object) -> str:
    text = str(name)
    return plain(text if len(text) <= LONGEST_LABEL else f"…{text[1 - LONGEST_LABEL :]}")


def plot_parameter(intervals: pd.DataFrame, name: str, ax: Axes | None = None) -> Axes:
    """One parameter in every fit, with its 95% interval. Grey marks those that the data do not constrain."""
    ax = axes(ax)
    rows = intervals[intervals["parameter"] == name]
    x, colours = np.arange(len(rows)), np.where(rows["status"].str.contains("unconstrained"), GREY, COLOURS[0])
    ax.vlines(x, rows["low"], rows["high"], colors=colours.tolist(), linewidth=1 if len(x) < 50 else 0.4)
    ax.scatter(x, rows["estimate"], 16 if len(x) < 50 else 4, colours.tolist(), zorder=3)
    keys = [key for key in ("subject", "session") if key in rows and rows[key].nunique() > 1] or ["subject"]
    every = -(-len(rows) // MOST_LABELS)
    names = [_short(" ".join(map(str, each))) for each in rows[keys].to_numpy()[::every]]
    ax.set_xticks(x[::every], names, rotation=90 if sum(map(len, names)) > 20 else 0)
    ax.set(xlim=(-0.6, len(x) - 0.4))
    ax.set_title(name)
    return ax


def plot_comparison(comparison: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each model's held-out log-likelihood less the fitted model's: a dot per fit, and a bar at their mean."""
    models = list(comparison.groupby("model", sort=False)["delta_cv"])
    ax = axes(ax, figsize=(8, 1.2 + 0.35 * len(models)))
    for row, (_, values) in enumerate(models):
        ax.plot(values.to_numpy(), np.full(len(values), row), "o", color=COLOURS[0], markersize=4, alpha=0.5)
        ax.plot(values.mean(), row, "|", color="black", markersize=14)
    ax.axvline(0, color=GREY, linewidth=0.6)
    ax.set_xscale("symlog", linthresh=10)
    low, high = min(-10, 1.5 * comparison["delta_cv"].min()), max(10, 1.5 * comparison["delta_cv"].max())
    ticks = [tick for size in (0, 5, 10, 100, 1000, 10_000) for tick in {-size, size} if low <= tick <= high]
    ax.set_xticks(ticks, [f"{tick:,}".replace("-", "−") for tick in ticks])
    ax.set_yticks(range(len(models)), [plain(name) for name, _ in models])
    ax.set(xlabel="Held-out log-likelihood, less the fitted model's", xlim=(low, high), ylim=(len(models) - 0.5, -0.5))
    return ax


def plot_changes(subjects: pd.DataFrame, means: pd.DataFrame, name: str, ax: Axes | None = None) -> Axes:
    """A parameter's change from the baseline: each subject in grey, and the mean with its 95% interval."""
    ax = axes(ax)
    subjects, means = subjects[subjects["parameter"] == name], means[means["parameter"] == name]
    x = np.arange(len(means))
    places = subjects["condition"].map(dict(zip(means["condition"], x, strict=True)))
    ax.plot(places - 0.12, subjects["change"], "o", color=GREY, markersize=3.5)
    ax.vlines(x + 0.05, means["low"], means["high"], color=COLOURS[0])
    ax.plot(x + 0.05, means["change"], "o", color=COLOURS[0])
    ax.axhline(0, color=GREY, linewidth=0.6)
    ax.set_xticks(x, map(_short, means["condition"]), rotation=90 if len(x) > 4 else 0)
    ax.set(ylabel=f"Change from {_short(means['baseline'].iloc[0])}", xlim=(-0.6, len(x) - 0.4))
    ax.set_title(name)
    return ax
