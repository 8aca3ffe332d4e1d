"""When in the trial each variable explains firing."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circuit.analysis.finding import Finding
from circuit.analysis.subsets import in_batches
from circuit.analysis.timecourse import by_area
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.units.study import UnitStudy
from circuit.errors import unknown
from circuit.page.document import Section
from circuit.page.style import COLOURS, GREY, axes, figure, plain
from circuit.report.activity import event_name, largest_areas

MEANINGS = {
    "unique variance": "The share of a unit's variance that each variable explains and no other regressor does",
    "CPD": "The share of a Poisson GLM's remaining deviance that each variable explains (CPD)",
}


def plot_time_course(
    table: pd.DataFrame, area: str | None = None, align: str | None = None, ax: Axes | None = None
) -> Axes:
    """The mean over units of a `time_course` table, with its standard error. Dotted lines are chance.

    By default all areas are pooled, and the event is the table's last.
    """
    for column, name in {"area": area, "align": align}.items():
        if name is not None and name not in set(table[column].unique()):
            raise unknown(column, name, table[column].unique())
    rows = table.assign(area="All units") if area is None else table[table["area"] == area]
    means, ax = by_area(rows), axes(ax)
    if len(means):
        align = align or means["align"].iloc[-1]
        _draw(means[means["align"] == align], list(table["variable"].unique()), ax)
        ax.set(xlabel=f"Time from {event_name(align)} (s)", ylabel=_label(means))
        ax.set_title(plain(means["area"].iloc[0]))
        ax.legend()
    return ax


def time_course_figure(table: pd.DataFrame) -> Figure:
    """A row of panels for each area, and a column for each event."""
    means, areas = by_area(table), largest_areas(table["area"])
    events, variables = list(means["align"].unique()), list(means["variable"].unique())
    size = (min(10, 2.6 + 3.2 * len(events)), 1 + 1.7 * len(areas))
    canvas, panels = figure(len(areas), len(events), size, squeeze=False, sharex="col", sharey="row")
    for area, row in zip(areas, panels, strict=True):
        for event, ax in zip(events, row, strict=True):
            _draw(means[(means["area"] == area) & (means["align"] == event)], variables, ax)
        row[0].set_ylabel(f"{plain(area)}\n{_label(means)}", fontsize=9)
        row[0].set_ylim(bottom=0)
    for event, ax in zip(events, panels[-1], strict=True):
        ax.set_xlabel(f"From {event_name(event)} (s)")
    canvas.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    return canvas


def _draw(means: pd.DataFrame, variables: list[str], ax: Axes) -> None:
    for variable, colour in zip(variables, cycle(COLOURS)):
        own = means[means["variable"] == variable].sort_values("time")
        time, mean = own["time"], own["explained"]
        ax.plot(time, mean, color=colour, label=plain(variable.replace("_", " ")))
        ax.fill_between(time, mean - own["sem"], mean + own["sem"], color=colour, alpha=0.2, linewidth=0)
        ax.plot(time, own["chance"], ":", color=colour, linewidth=0.8)
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)


def _label(means: pd.DataFrame) -> str:
    measure = means["measure"].iloc[0]
    return f"{measure[0].upper()}{measure[1:]} (%)"


class TimeCourses(Finding):
    name = "time_course"
    detail = True

    @classmethod
    def applies_to(cls, study: UnitStudy) -> bool:
        return bool(study.timed)

    def compute(self) -> pd.DataFrame:
        def of(session: UnitSession) -> pd.DataFrame:
            batches = in_batches(session.recording)
            return pd.concat(session.plan.time_course(session, batch, self.study.glm) for batch in batches)

        return self.study.each_timed("Time courses", of)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {self.name: by_area(self.result)}

    def section(self) -> Section:
        return section(self.result)


def section(table: pd.DataFrame) -> Section:
    """From one or more concatenated `time_course` tables."""
    if table.empty:
        return Section("Time courses", "No unit fires on enough trials for a time course.")
    text = (
        f"{MEANINGS[table['measure'].iloc[0]]}, as the mean over units with its standard error. Dotted lines are "
        "chance: the same with the regressors rotated by half the session."
    )
    return Section("Time courses", text, {"time_course": time_course_figure(table)})
