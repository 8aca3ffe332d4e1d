"""One trial of a simulation, seen from inside: a panel for each of its signals."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circuit.errors import InputError
from circuit.page.style import GREY, OPTION_COLOURS, axes, figure, plain
from circuit.recording.signal import Signal

if TYPE_CHECKING:
    from circuit.recording.recording import Recording

EVENTS = {"stimulus_time": "targets", "choice_time": "touch", "feedback_time": "feedback"}
# Each SI unit's everyday one, and the factor to it.
SHOWN = {"volts": ("mV", 1e3), "siemens": ("nS", 1e9), "mol/m^3": ("nM", 1e6), "1": ("", 1)}
BACKGROUND = ("mixed", "untuned", "local", "feedforward", "screen", "body", "opposing", "background")
MOST_NAMED, MOST_STACKED, MOST_DRAWN = 9, 4, 50  # channels
FIRST_SHOWN = ("dopamine", "choice", "value")


def plot_signal(
    signal: Signal,
    span: tuple[float, float],
    columns: Sequence[int] | None = None,
    ax: Axes | None = None,
    zero: float = 0,
) -> Axes:
    """Some columns over a span of time, which is counted from `zero`. Of many, an even sample is drawn."""
    ax, (unit, size) = axes(ax), SHOWN.get(signal.unit, (signal.unit, 1))
    times, values = _within(signal, span)
    columns = range(len(signal.channels)) if columns is None else columns
    columns, line = columns[:: -(-len(columns) // MOST_DRAWN)], "," if signal.values.dtype.kind == "i" else "-"
    few = len(columns) <= MOST_NAMED
    names = [str(signal.channels[column]) for column in columns]
    # Where all are of one population or area, a title can give that.
    shared = [mark for mark in "[." if len({name.partition(mark)[0] for name in names}) == 1]
    for place, (column, name) in enumerate(zip(columns, names, strict=True)):
        style = {"color": OPTION_COLOURS[place % len(OPTION_COLOURS)]} if few else {"color": GREY, "alpha": 0.5}
        label = plain(name.partition(shared[0])[2].rstrip("]" * (shared[0] == "[")) if shared else name)
        ax.plot(times - zero, size * values[:, column], line, label=label, linewidth=1, rasterized=not few, **style)
    if few and len(columns) > 1:
        tight = {"handlelength": 0.8, "handletextpad": 0.3, "columnspacing": 0.7, "borderpad": 0, "borderaxespad": 0.3}
        ax.legend(fontsize=8, loc="lower right", bbox_to_anchor=(1, 1), ncols=5, **tight)
    ax.set(xlabel="Time (s)", ylabel=plain(unit))
    return ax


def watched_trials(recording: "Recording") -> np.ndarray:
    """The trials in which every signal has samples."""
    trials = recording.trials
    if not recording.signals or not {"start_time", "stop_time"} <= set(trials):
        return np.empty(0, int)
    middle = trials[["start_time", "stop_time"]].to_numpy() @ [[0.75, 0.25], [0.25, 0.75]]
    return np.flatnonzero(
        np.all([np.ptp(np.searchsorted(each.times, middle), axis=1) for each in recording.signals.values()], axis=0)
    )


def telling_trial(recording: "Recording") -> int:
    """Of the watched trials, the first reward after none, in which the most happens."""
    if not len(watched := watched_trials(recording)):
        raise InputError(f"{recording.name} has no signals to plot. Simulate it with --record, as in --record rates.")
    reward = recording.trials.get("reward", pd.Series(0, recording.trials.index))
    return int(watched[(reward > reward.shift()).to_numpy()[watched].argmax()])


def plot_trial(recording: "Recording", trial: int | None = None) -> Figure:
    """Every signal in one trial, with time counted from the stimulus."""
    trial = telling_trial(recording) if trial is None else trial
    if trial not in (watched := watched_trials(recording)):
        kept = (
            f"They cover {len(watched)} trial(s), from {watched[0]} to {watched[-1]}" if len(watched) else "It has none"
        )
        raise InputError(f"{recording.name} has no signals in trial {trial}. {kept}.")
    row, units = recording.trials.iloc[trial], recording.units
    zero, span = row.get("stimulus_time", row["start_time"]), (row["start_time"], row["stop_time"])
    panels: dict[str, Callable[..., object]] = {}
    for name, signal in sorted(recording.signals.items(), key=lambda each: each[0] != "rates"):
        if name == "rates":
            panels |= {title: partial(plot_signal, signal, span, own) for title, own in _by_population(signal).items()}
        elif name == "voltage" and "population" in units and np.isin(signal.channels, units["unit"]).all():
            panels["Membrane potentials, with spikes as ticks"] = partial(_voltages, recording, span)
        elif name == "lfp":
            panels["Field-potential proxy, less its mean"] = partial(_fields, signal, span)
        else:
            panels[_TITLES.get(name, name)] = partial(plot_signal, signal, span)
    across = min(len(panels), 2)
    rows = -(-len(panels) // across)
    canvas, grid = figure(rows, across, (5 * across, 0.6 + 1.85 * rows), sharex=True)
    for (title, draw), ax in zip(panels.items(), grid.flat, strict=False):
        draw(ax=ax, zero=zero)
        ax.set_title(plain(title), loc="left", fontsize=9.5)
        ax.set(xlabel="", xlim=np.subtract(span, zero))
        for column in EVENTS.keys() & row.dropna().index:
            ax.axvline(row[column] - zero, color=GREY, linewidth=0.7, linestyle=":", zorder=0)
    for ax in grid.flat[len(panels) :]:
        ax.remove()
    for ax in grid.flat[len(panels) - across : len(panels)]:
        ax.xaxis.set_tick_params(labelbottom=True)
    marked = ", ".join(name for column, name in EVENTS.items() if pd.notna(row.get(column)))
    canvas.supxlabel(f"Time in trial {trial} (s). Dotted lines: {marked}", fontsize=10)
    return canvas


_TITLES = {"weights": "Plastic synapses", "mean_weights": "Mean weights", "dopamine": "Dopamine"}


def _within(signal: Signal, span: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    rows = slice(*np.searchsorted(signal.times, span))
    return signal.times[rows], np.asarray(signal.values[rows], float)


def _by_population(rates: Signal) -> dict[str, list[int]]:
    """A panel for each population that has a pool for each option, and one for each area's others."""
    panels: dict[str, list[int]] = {}
    for column, label in enumerate(map(str, rates.channels)):
        population, bracket, _ = label.partition("[")
        area, _, name = population.partition(".")
        if name not in BACKGROUND:
            panels.setdefault(f"Rates in {population if bracket else area}", []).append(column)
    return panels


def _voltages(recording: "Recording", span: tuple[float, float], ax: Axes, zero: float) -> None:
    signal, units = recording.signals["voltage"], recording.units.reset_index(drop=True)
    rows = pd.Index(units["unit"]).get_indexer(signal.channels)
    populations = units["population"].to_numpy()[rows]
    rank = [FIRST_SHOWN.index(each) if each in FIRST_SHOWN else len(FIRST_SHOWN) for each in populations]
    shown, (times, values) = np.argsort(rank, kind="stable")[:MOST_STACKED], _within(signal, span)
    for place, column in enumerate(shown):
        offset, colour = 50 - 40 * place, OPTION_COLOURS[place]  # which puts each threshold on its tick
        ax.plot(times - zero, 1e3 * values[:, column] + offset, color=colour, linewidth=0.5)
        if recording.spikes:
            train = recording.spikes[rows[column]]
            ax.vlines(
                train[slice(*np.searchsorted(train, span))] - zero, offset - 50, offset - 42, colour, linewidth=0.6
            )
    names = [f"{units['area'][rows[column]]}.{populations[column]}" for column in shown]
    ax.set_yticks(-40 * np.arange(len(shown)), [f"{plain(name)}\n−50 mV" for name in names], fontsize=7)
    ax.set_ylabel("40 mV apart")


def _fields(signal: Signal, span: tuple[float, float], ax: Axes, zero: float) -> None:
    times, values = _within(signal, span)
    values = 1e6 * (values - values.mean(axis=0))
    gap = float(f"{np.ptp(values, axis=0).max():.1g}")
    for place, column in enumerate(values.T):
        ax.plot(times - zero, column - gap * place, color=OPTION_COLOURS[place % len(OPTION_COLOURS)], linewidth=0.5)
    ax.set_yticks(-gap * np.arange(len(signal.channels)), [*map(plain, signal.channels)], fontsize=7)
    ax.set_ylabel(f"{gap:g} µV apart")
