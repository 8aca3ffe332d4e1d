"""Rasters and mean rates, by area."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.subsets import in_batches
from circuit.errors import InputError
from circuit.page.document import Section
from circuit.page.style import GREY, KIND_COLOURS, area_colours, axes, figure, plain
from circuit.recording.recording import Recording
from circuit.tasks.task import Task

RASTER_UNITS, RASTER_SECONDS = 40, 30.0
BIN = 0.05
MOST_AREAS = 6


def largest_areas(areas: pd.Series) -> list[str]:
    """As many areas as a figure can show."""
    return sorted(areas.value_counts().index[:MOST_AREAS])


def shown_apart(units: pd.DataFrame) -> pd.Series:
    """Each unit's area. Dopamine cells and their neighbours respond in opposite ways, so those are told apart."""
    if "population" not in units:
        return units["area"]
    kind = units["population"].astype(str).str.partition("_")[0]
    mixed = (kind == "dopamine").groupby(units["area"]).transform("any")
    return units["area"].mask(mixed, units["area"].astype(str) + " " + kind.replace("gaba", "GABA"))


def event_rates(recording: Recording, align: str, span: tuple[float, float]) -> tuple[np.ndarray, pd.DataFrame]:
    """Bin centres, and the mean rate of the observed units, trials by bins."""
    edges = np.arange(span[0], span[1] + BIN / 2, BIN)
    total, seen = np.zeros((2, len(recording.trials), len(edges) - 1))
    for batch in in_batches(recording):
        counts = batch.binned(align, edges)
        sums = counts.sum(2)
        whole = not np.isnan(sums).any()
        total += sums if whole else np.nansum(counts, axis=2)
        seen += counts.shape[2] if whole else (~np.isnan(counts)).sum(2)
    return edges[:-1] + BIN / 2, pd.DataFrame(total / np.where(seen, seen, np.nan) / BIN)


def event_name(align: str) -> str:
    return plain(align.removesuffix("_time").replace("_", " "))


def plot_raster(recording: Recording, align: str = "feedback_time", ax: Axes | None = None) -> Axes:
    """Thirty seconds from the middle of a session, for up to 40 units of each area, with a line at each event."""
    if recording.spikes is None:
        raise InputError(f"{recording.name} has only counts, and a raster needs spike times.")
    ax, trials, events = axes(ax, (10, 4)), recording.trials, recording.times(align)
    unpaid = np.isfinite(events) & (trials["reward"] == 0 if "reward" in trials else False)  # shows both outcomes
    start = np.nanquantile(events[unpaid] if unpaid.any() else events, 0.5, method="lower") - RASTER_SECONDS / 2
    groups = shown_apart(recording.units)
    areas = largest_areas(groups)
    row, middles = 0, []
    for area in areas:
        units = np.flatnonzero(groups == area)
        units = units[np.linspace(0, len(units) - 1, min(len(units), RASTER_UNITS)).astype(int)]
        trains = [recording.spikes[unit] for unit in units]
        trains = [train[slice(*np.searchsorted(train, [start, start + RASTER_SECONDS]))] for train in trains]
        rows = row + np.repeat(np.arange(len(units)), [len(train) for train in trains])
        ax.plot(np.concatenate(trains), rows, "|", color=area_colours(areas)[area], ms=2, mew=0.4, rasterized=True)
        middles.append(row + (len(units) - 1) / 2)
        row += len(units) + 2
    for trial in np.flatnonzero((events >= start) & (events < start + RASTER_SECONDS)):
        ax.axvline(events[trial], color="black", linewidth=0.6)
        if align == "feedback_time" and "reward" in trials:
            outcome = "no reward" if np.asarray(unpaid)[trial] else "reward" * pd.notna(trials["reward"].iloc[trial])
            ax.text(events[trial], 1.01, outcome, transform=ax.get_xaxis_transform(), ha="center", fontsize=8)
    ax.set_yticks(middles, [plain(area) for area in areas])
    ax.set(xlim=(start, start + RASTER_SECONDS), ylim=(row - 1, -2))
    ax.set_xlabel(f"Time (s); lines mark {event_name(align)}")
    return ax


def plot_rates(recording: Recording, area: str, align: str = "feedback_time", ax: Axes | None = None) -> Axes:
    """The mean rate of an area or a part of it around an event, for each kind of trial that the task has."""
    ax, trials = axes(ax), recording.trials
    local = recording[:, (recording.units["area"] == area) | (shown_apart(recording.units) == area)]
    times, rates = event_rates(local, align, (-2, 1) if align == "feedback_time" else (-1, 1))
    kinds = {"all trials": pd.Series(True, trials.index)}
    if "reward" in trials and trials["reward"].dtype.kind in "bif":
        kinds = (recording.task_class or Task).kinds_of_trial(trials)
    for (name, rows), colour in zip(kinds.items(), cycle(KIND_COLOURS)):
        ax.plot(times, rates[np.asarray(rows, bool)].mean(), color=colour, label=name)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.locator_params(nbins=4)
    ax.set_title(f"{plain(area)} ({len(local.units)} units)")
    ax.set(xlabel=f"Time from {event_name(align)} (s)", ylabel="Mean rate (Hz)")
    return ax


def section(recording: Recording, align: str) -> Section:
    areas = largest_areas(shown_apart(recording.units))
    rows = 1 + (len(areas) > 3)
    rates, panels = figure(rows, -(-len(areas) // rows))
    for area, ax in zip(areas, panels.flat, strict=False):
        plot_rates(recording, area, align, ax)
    for ax in panels.flat[len(areas) :]:
        ax.remove()
    if len(panels.flat[0].get_legend_handles_labels()[1]) > 1:
        rates.legend(*panels.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    raster, (ax,) = figure(figsize=(10, 4))
    plot_raster(recording, align, ax)
    text = f"Spikes of a sample of units from {recording.name}, and each area's mean rate."
    return Section("Firing by area", text, {"raster": raster, "rates": rates})
