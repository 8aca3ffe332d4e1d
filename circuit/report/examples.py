"""Example units: the counterpart of the paper's figure 5."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from circuit.analysis.units.design import PAPER
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import Window
from circuit.page.document import Section
from circuit.page.style import COLOURS, GREY, axes, figure, plain
from circuit.recording.recording import Recording
from circuit.report.activity import event_name, event_rates

TRIALS_SHOWN = 50
MOST_EXAMPLES = 3
SHADES = ("#9ECAE1", "#3182BD", "#08306B")


class Example(NamedTuple):
    """One unit alone in a recording, its preferred window, and the regressor's name and values."""

    recording: Recording
    window: Window
    name: str
    values: np.ndarray


def best_example(sessions: Sequence[UnitSession], tests: pd.DataFrame, variable: str) -> Example | None:
    """The significant unit whose firing the variable explains best, if there is one."""
    rows = tests[tests["significant"] & (tests["variable"] == variable) & (tests["design"] != PAPER)]
    usual = rows[rows["window"] == sessions[0].plan.examples.get(variable)]
    if rows.empty:
        return None
    best = (usual if len(usual) else rows).nlargest(1, "explained").iloc[0]
    session = next(each for each in sessions if each.recording.name == best["recording"])
    model, recording = session.regressions[best["design"], best["window"]], session.recording
    window = next(each for each in model.windows if each.name(recording) == best["preferred"])
    alone = recording[:, recording.units["unit"] == best["unit"]]
    name, values = session.plan.regressor(session, (best["design"], best["window"]), variable, best["column"])
    return Example(alone, window, name, values.to_numpy())


def plot_trials(example: Example, ax: Axes | None = None) -> Axes:
    """The unit's rate trial by trial, with the straight-line fit of the variable to it."""
    ax, (recording, window, name, values) = axes(ax), example
    rates = window.count(recording)[:, 0] / window.seconds(recording)
    trials = np.flatnonzero(np.isfinite(rates + values))
    fitted = np.polynomial.Polynomial.fit(values[trials], rates[trials], 1)
    shown = trials[max(len(trials) - TRIALS_SHOWN, 0) // 2 :][:TRIALS_SHOWN]
    heights = zip(shown + 1, rates[shown], strict=True)
    bars = PolyCollection([[(x - 0.4, 0), (x - 0.4, y), (x + 0.4, y), (x + 0.4, 0)] for x, y in heights])
    bars.set(facecolor="#C9CDD3", linewidth=0)  # one collection draws much faster than a patch for each bar
    bars.sticky_edges.y[:] = [0]  # type: ignore[index]
    ax.add_collection(bars)
    ax.plot(shown + 1, fitted(values[shown]), color=COLOURS[1], linewidth=1.3, drawstyle="steps-mid")
    unit = recording.units.iloc[0]
    ax.set_title(plain(f"{name}: {unit['area']} unit {unit['unit']}"))
    ax.set(xlabel="Trial", ylabel="Rate (Hz)" if recording.counts is None else "Count")
    return ax


def plot_response(example: Example, ax: Axes | None = None) -> Axes:
    """The unit's mean rate around its preferred window, for low, middle and high values of the variable."""
    ax, (recording, window, name, values) = axes(ax), example
    times, rates = event_rates(recording, window.align, (window.start - 0.75, window.stop + 0.5))
    low, high = np.nanquantile(values, [0.02, 0.98])
    thirds = np.digitize(values, np.linspace(low, high, 4)[1:3])
    decimals = 2 - int(np.ceil(np.log10(np.nanmax(values) - np.nanmin(values))))
    for third, colour in enumerate(SHADES):
        rows = (thirds == third) & np.isfinite(values)
        if rows.any():
            smooth = rates[rows].mean().rolling(3, center=True, min_periods=1).mean()
            ax.plot(times, smooth, color=colour, label=f"{round(values[rows].mean(), decimals):zg}")
    ax.axvspan(window.start, window.stop, color=GREY, alpha=0.15, linewidth=0)
    ax.legend(title=plain(name), title_fontsize=9, loc="upper left", bbox_to_anchor=(1, 1), handlelength=0.8)
    ax.set(xlabel=f"Time from {event_name(window.align)} (s)", ylabel="Rate (Hz)")
    return ax


def section(sessions: Sequence[UnitSession], tests: pd.DataFrame) -> Section:
    variables = sessions[0].plan.examples or tests["variable"].unique()
    examples = [found for each in variables if (found := best_example(sessions, tests, each))][:MOST_EXAMPLES]
    if not examples:
        return Section("Example units", "No unit is significant for any variable, so there is no example to show.")
    timed = all(each.recording.counts is None for each in examples)
    canvas, panels = figure(1 + timed, len(examples), squeeze=False)
    for example, column in zip(examples, panels.T, strict=True):
        plot_trials(example, column[0])
        if timed:
            plot_response(example, column[1])
    text = (
        "The best unit for each variable, not a typical one. Bars are its firing, and the line is the scaled variable."
    )
    below = " Below: its mean rate at low to high values, with the tested window shaded." if timed else ""
    return Section("Example units", text + below, {"examples": canvas})
