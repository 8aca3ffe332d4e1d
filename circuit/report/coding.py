"""What the units code: the counterpart of the paper's figure 4, and the details behind it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from circuit.analysis.finding import Finding
from circuit.analysis.nulls import ALPHA, Null
from circuit.analysis.ols import OK
from circuit.analysis.units.coding import FAMILY
from circuit.analysis.units.coding_verdict import coding_verdict
from circuit.analysis.units.design import COLUMNS, CONTROLLED, PAPER
from circuit.analysis.windows import POST, PRE
from circuit.page.document import Section
from circuit.page.style import COLOURS, GREY, area_colours, axes, figure, plain
from circuit.page.verdict import Verdict
from circuit.report.activity import MOST_AREAS

_NULL_CAPTION = "The figure shows every p value. Where shuffling lies above the chosen null, it takes drift for coding."
TITLES = {CONTROLLED: "Controlled design", PAPER: "The paper's design", PRE: "before feedback", POST: "after feedback"}


def plot_proportions(
    shares: pd.DataFrame, design: str, window: str, ax: Axes | None = None, only: Collection[str] = ()
) -> Axes:
    """Each area's share of significant units with its 95% interval. Crosses show what shuffling would find."""
    ax, rows = axes(ax), shares[(shares["design"] == design) & (shares["window"] == window)]
    variables = [name for name in rows["variable"].unique() if not only or name in only]
    areas = sorted(rows.groupby("area")["n_units"].max().astype(int).nlargest(MOST_AREAS).index)
    width = 0.8 / max(len(areas), 1)
    for place, area in enumerate(areas):
        own = rows[rows["area"] == area].set_index("variable").reindex(variables)
        x = np.arange(len(variables)) + (place + 0.5) * width - 0.4
        ax.bar(x, own["share"], width * 0.92, color=area_colours(areas)[area], label=plain(area))
        ax.vlines(x, own["low"], own["high"], color="black", linewidth=0.8)
        if design == PAPER or window not in TITLES:
            crosses = x + width / 4, own["share_shuffle"]
            ax.plot(*crosses, "kx", markersize=4, clip_on=False, label=None if place else "by shuffling")
    ax.axhline(ALPHA, color=GREY, linestyle="--", linewidth=0.8)
    ax.set_xticks(range(len(variables)), map(plain, variables), rotation=30 * (len(variables) > 4))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_title(f"{TITLES[design]}, {TITLES[window]}" if window in TITLES else plain(window))
    ax.set_ylabel("Significant units")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
    return ax


def plot_null(tests: pd.DataFrame, null: Null, ax: Axes | None = None) -> Axes:
    """The distribution of all p values, under the null and under shuffling. With no coding it is the diagonal."""
    ax, tested = axes(ax), tests[(tests["status"] == OK) & (tests["design"] != PAPER)]
    levels = np.linspace(0, 1, 201)
    for colour, (name, column) in zip(COLOURS, {"shuffle": "p_shuffle", null.name: "p"}.items(), strict=False):
        below = np.searchsorted(np.sort(tested[column]), levels, side="right")
        ax.plot(levels, below / max(len(tested), 1), color=colour, label=name)
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=0.8, label="chance")
    ax.set(xlabel="p", ylabel="Share of tests at or below p")
    ax.legend(loc="lower right")
    return ax


class CodingFound(Finding):
    name = "coding"

    def compute(self) -> None:
        return None

    def verdict(self) -> Verdict:
        shares = self.study.proportions
        return coding_verdict(shares[shares["design"] != PAPER])

    def remarks(self) -> list[str]:
        return []

    def section(self) -> Section:
        shown = section(self.study.proportions, self.study.sessions[0].null, self.remarks())
        return replace(shown, verdict=self.verdict())


def section(shares: pd.DataFrame, null: Null, remarks: Sequence[str] = (), only: Collection[str] = ()) -> Section:
    """`only` names the variables to draw."""
    title = "What the units code"
    if shares.empty:
        return Section(title, verdict=coding_verdict(shares))
    designs, windows = shares["design"].unique(), shares["window"].unique()
    size = (min(10, 2 + 4.4 * len(windows)), 0.9 + 2.3 * len(designs))
    canvas, panels = figure(len(designs), len(windows), size, squeeze=False, sharey=True)
    for (design, window), ax in zip(product(designs, windows), panels.flat, strict=True):
        plot_proportions(shares, design, window, ax, only).legend().remove()
    canvas.legend(*panels[-1, 0].get_legend_handles_labels(), loc="outside upper center", ncols=7, frameon=False)
    text = [
        f"Units with p ≤ 0.05 against {null.description}. Lines are 95% intervals, and the dashed line is chance.",
        *remarks,
    ]
    table = {"Significant units; p tests the share against chance": _readable(shares)} if COLUMNS in designs else {}
    return Section(title, text, {"proportions": canvas}, table)


def power_section(tests: pd.DataFrame, shares: pd.DataFrame, null: Null) -> Section:
    tables, main = {}, tests[tests["design"] != PAPER]
    if "label" in tests:
        labelled = main.drop_duplicates(["recording", "unit", "window"])
        named = labelled.assign(label=labelled["label"].str.split(", ")).explode("label", ignore_index=True)
        where = named["area"].astype(str) + named["window"].map({PRE: ", before", POST: ", after"})
        counts = pd.crosstab(named["label"], where)[where.unique()].rename_axis(columns=None)
        tables['Labels before and after feedback; "or" means that the task cannot separate them'] = counts
    if COLUMNS not in set(tests["design"]):
        tables["Significant units; p tests the share against chance"] = _readable(shares)
    power = main[main["status"] == OK].groupby(["window", "variable"], sort=False)[["unique", "detectable"]].median()
    tables["Power of each test, for the median unit"] = power.set_axis(["own variance", "detectable slope"], axis=1)
    text = (
        "A variable is tested only on its own variance: the share that the other regressors leave. Where that is "
        "small, only a steep slope (spikes in the window per unit of the variable) is found four times in five, and "
        "a unit that is not significant may still code the variable."
    )
    canvas, (ax,) = figure()
    plot_null(tests, null, ax)
    return Section("Labels and power" if "label" in tests else "Power", [text, _NULL_CAPTION], {"null": canvas}, tables)


def areas_section(comparisons: pd.DataFrame) -> Section:
    text = (
        "Pearson's χ² on one degree of freedom. p divides it by the design effect of units recorded together. With "
        "several sessions, the areas must also differ by more than the sessions do. With one, p speaks of it alone."
    )
    return Section("Areas compared", text, tables={"Each pair": _readable(comparisons)})


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    same = [name for name in FAMILY[:2] if table[name].nunique() == 1]
    names = {
        "n_units": "units",
        "n_sessions": "sessions",
        "n_significant": "significant",
        "p_independent": "p (if independent)",
    }
    names |= {"share_fdr": "share after FDR", "share_shuffle": "share by shuffling", "chi_square": "χ²"}
    return table.drop(columns=same).rename(columns=lambda name: names.get(name, name.replace("_", " ")))
