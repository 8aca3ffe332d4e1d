"""Two-step units: what they code at each poke, and whether their history is a planner's."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from circuit.analysis.nulls import ALPHA
from circuit.analysis.units.coding_verdict import coding_verdict
from circuit.errors import unknown
from circuit.page.document import Section
from circuit.page.style import COLOURS, GREY, area_colours, axes, figure, plain
from circuit.paradigms.two_step.poke_indices import INDICES, UnitIndices
from circuit.report.activity import largest_areas

VALUES_TITLE = "What the units code at each poke"
INDICES_TITLE = "Units are more model-based than model-free"


def plot_pokes(shares: pd.DataFrame, area: str | None = None, ax: Axes | None = None) -> Axes:
    """One area's share of significant units for each poke and variable, with 95% intervals. By default the first.

    `shares` is `coding.by_family(proportions)`.
    """
    areas = sorted(shares["area"].unique())
    if (area := area or next(iter(areas), "")) not in areas:
        raise unknown("area with tested units", area, areas)
    ax, pokes, variables = axes(ax), shares["window"].unique(), shares["variable"].unique()
    width = 0.8 / len(variables)
    for place, (variable, colour) in enumerate(zip(variables, COLOURS, strict=False)):
        own = shares[(shares["area"] == area) & (shares["variable"] == variable)].set_index("window").reindex(pokes)
        x = np.arange(len(pokes)) + (place + 0.5) * width - 0.4
        ax.bar(x, own["share"], width * 0.92, color=colour, label=variable.replace("_", " "))
        ax.vlines(x, own["low"], own["high"], color="black", linewidth=0.8)
    ax.axhline(ALPHA, color=GREY, linestyle="--", linewidth=0.8)
    ax.set_xticks(range(len(pokes)), map(plain, pokes))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_ylabel("Significant units")
    ax.set_title(plain(area))
    ax.legend()
    return ax


def plot_unit_indices(indices: UnitIndices, area: str | None = None, ax: Axes | None = None) -> Axes:
    """Each unit's two indices, for one area or all. Coloured units have a significant model-based index."""
    units = indices.units
    if area is not None and area not in set(units["area"]):
        raise unknown("area", area, units["area"].unique())
    units = units if area is None else units[units["area"] == area]
    ax, (planning, habit) = axes(ax, (3.8, 3.6)), (units[units["variable"] == name] for name in INDICES)
    colours = np.where(planning["significant"], area_colours([area])[area] if area else COLOURS[0], "#C4C8CE")
    ax.scatter(habit["index"], planning["index"], 12, colours.tolist(), linewidths=0)
    reach = 1.08 * np.nanmax(units["index"].abs().to_numpy(), initial=1e-3)
    for sign in (-1, 1):
        ax.plot([-reach, reach], [-sign * reach, sign * reach], color=GREY, linewidth=0.6, zorder=0)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect=1, xlabel=f"Model-free index ({indices.measure})")
    ax.set_ylabel(f"Model-based index ({indices.measure})")
    ax.set_title(plain(area or "All units"))
    return ax


def _panels(count: int, across: int, size: tuple[float, float], sharey: bool = False) -> tuple[Figure, list[Axes]]:
    rows, columns = -(-count // across), min(count, across)
    canvas, panels = figure(rows, columns, (size[0] * columns + 0.4, size[1] * rows + 0.2), sharey=sharey)
    for ax in panels.flat[count:]:
        ax.remove()
    return canvas, list(panels.flat[:count])


def section(shares: pd.DataFrame) -> Section:
    """From `coding.by_family(proportions)`."""
    if shares.empty:
        return Section(VALUES_TITLE, verdict=coding_verdict(shares))
    areas = largest_areas(shares["area"])
    canvas, panels = _panels(len(areas), 2, (4.6, 2.6), sharey=True)
    for area, ax in zip(areas, panels, strict=True):
        plot_pokes(shares, area, ax).legend().remove()
    legend = panels[0].get_legend_handles_labels()
    canvas.legend(*legend, loc="outside upper center", ncols=2 * min(len(areas), 2), frameon=False)
    text = (
        "Units with p ≤ 0.05 in their preferred 500 ms at each poke. Lines are 95% intervals, and the dashed line is "
        "chance. Choice value is the planner's left minus right. Choice, outcome port, transition and traces of past "
        "choices and rewards are held fixed. Windows of neighbouring pokes can overlap."
    )
    return Section(VALUES_TITLE, text, {"pokes": canvas}, verdict=coding_verdict(shares))


def indices_section(indices: UnitIndices) -> Section:
    tests = indices.tests[indices.tests["n_units"] > 0].set_index("area")
    if tests.empty:
        return Section(INDICES_TITLE, verdict=indices.verdict)
    areas = largest_areas(indices.units["area"][indices.units["area"].isin(tests.index)])
    canvas, panels = _panels(len(areas), 2 if len(areas) == 4 else 3, (3.2, 3))
    for area, ax in zip(areas, panels, strict=True):
        plot_unit_indices(indices, area, ax)
    text = (
        "The history regression, run on each unit's firing in the 500 ms before the choice, with that choice held "
        "fixed. The sign is the unit's preferred side, so planning lies above and below the diagonals. Coloured units "
        "have a significant model-based index. An area's test compares the sizes of the two indices: the square of the "
        "model-based one less the square of the model-free one, with the noise in each taken off.",
        "The talk found planning above model-free in OFC (p = 0.03), with 5 of 25 cells significant alone. That was a "
        "pilot from one rat; the full study of 2022 concludes that OFC's values drive learning, not choice.",
    )
    counts = indices.shares.pivot(index="area", columns="variable", values="n_significant").reindex(columns=INDICES)
    table = tests.join(counts.rename(columns=lambda name: name.replace("_", "-") + " units"))
    table = table.drop(columns="expected").rename(
        columns={"n_units": "units", "mean": f"mean difference ({indices.measure}²)"}
    )
    return Section(INDICES_TITLE, text, {"unit_indices": canvas}, {"Each area": table}, indices.verdict)
