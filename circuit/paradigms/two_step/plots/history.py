"""Plots of the history regression."""

import pandas as pd
from matplotlib.axes import Axes

from circuit.page.document import Section
from circuit.page.style import COLOURS, GREY, axes, grid, plain
from circuit.page.verdict import Verdict

LINES = {
    "CR": ("common, reward", COLOURS[0], "-"),
    "UR": ("uncommon, reward", COLOURS[0], "--"),
    "CO": ("common, omission", COLOURS[1], "-"),
    "UO": ("uncommon, omission", COLOURS[1], "--"),
}
MOST_LABELS = MOST_RATS = 12


def plot_history(history: pd.DataFrame, ax: Axes | None = None, legend: bool = True) -> Axes:
    """One rat's four lines with 95% intervals, and on the same scale those of its fitted model."""
    ax = axes(ax)
    lags = sorted(set(history["lag"]))
    offsets = {"data": 0, "simulated": len(lags) + 1}
    for source, offset in offsets.items():
        weights = history[history["source"] == source]
        middle, place = offset + (len(lags) + 1) / 2, ax.get_xaxis_transform()
        ax.text(middle, 1, "data" if source == "data" else "model", transform=place, ha="center", va="top", color=GREY)
        if weights["weight"].isna().all():
            ax.text(middle, 0.7, "no estimate", transform=place, ha="center")
        for kind, (name, colour, style) in LINES.items():
            line = weights[weights["kind"] == kind]
            x, y, margin = line["lag"].to_numpy() + offset, line["weight"].to_numpy(), 1.96 * line["se"].to_numpy()
            ax.plot(x, y, style, color=colour, linewidth=1.4, label=None if offset else name)
            if not offset:
                ax.vlines(x, y - margin, y + margin, color=colour, linewidth=0.7)
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ticks = {lag + offset: str(lag) for offset in offsets.values() for lag in lags[::2]}
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set(xlabel="Trials ago", ylabel="Weight on repeating", xlim=(0.5, 2 * len(lags) + 1.5))
    ax.margins(y=0.12)
    ax.set_title(plain(history["subject"].iloc[0]))
    if legend:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def plot_indices(indices: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each rat's two indices, with 95% intervals."""
    ax = axes(ax)
    rows = indices.dropna(subset="model_based")
    x, y = rows["model_free"].to_numpy(), rows["model_based"].to_numpy()
    errors = 1.96 * rows[["model_based_se", "model_free_se"]].to_numpy().T
    ax.errorbar(x, y, errors[0], errors[1], "o", markersize=4, elinewidth=0.7)
    for name, *point in zip(rows["subject"] if len(rows) <= MOST_LABELS else (), x, y, strict=False):
        ax.annotate(plain(name), (point[0], point[1]), (4, 3), textcoords="offset points", fontsize=8)
    ax.axhline(0, color=GREY, linewidth=0.6)
    ax.axvline(0, color=GREY, linewidth=0.6)
    ax.set(xlabel="Model-free index", ylabel="Model-based index")
    return ax


def section(indices: pd.DataFrame, history: pd.DataFrame, verdict: Verdict) -> Section:
    rats = [rows for _, rows in history.groupby("subject", sort=False)]
    canvas = grid(rats[:MOST_RATS], lambda rows, ax: plot_history(rows, ax, legend=False))
    canvas.legend(*canvas.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    text = [
        "How each kind of earlier trial bears on repeating its choice. A planner repeats after a common reward and "
        "after an uncommon omission. A model-free learner repeats after any reward. The model's lines come from its "
        "own simulated choices." + (f" The first {MOST_RATS} subjects are drawn." if len(rats) > MOST_RATS else ""),
        "Planning here means that choices follow reward and transition together. An animal that has learned which port "
        "pays now, and what to choose in each case, does that too. Choices in this task cannot tell the two apart.",
        "The default regression scores free choices and restarts each session. “All trials” is the convention of "
        "Miller's code, which scores forced choices too and runs across sessions.",
    ]
    for suffix, name in {"": "default", "_all_trials": "all-trials", "_simulated": "model's"}.items():
        failed = indices[indices[f"status{suffix}"] != "ok"]
        for status, rows in failed.groupby(f"status{suffix}"):
            text.append(f"The {name} regression has no estimate for {', '.join(map(str, rows['subject']))}: {status}.")
    columns = {"subject": "subject"}
    for index, name in {"model_based": "model-based", "model_free": "model-free"}.items():
        columns |= {
            index: name,
            f"{index}_se": "SE",
            f"{index}_all_trials": "all trials",
            f"{index}_simulated": "model",
        }
    return Section(
        "Planning and habit",
        text,
        {"history": canvas},
        {"Indices": indices[list(columns)].rename(columns=columns)},
        verdict,
    )
