"""One session's choices beside the values of the model that was fitted to them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from circuit.agents import events
from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.behaviour.summary import summarise
from circuit.analysis.behaviour.trials import complete
from circuit.report.page import Section
from circuit.report.style import GREY, TARGET_COLOURS, axes
from circuit.report.tables import format_number
from circuit.tasks.pst import TARGETS

SHOWN = 100
_ROWS = {"problem": 1.36, "choice": 1.22, "model": 1.08}  # as multiples of the highest value


def plot_session(trials: pd.DataFrame, latents: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The first 100 trials: the choices above, and the model's values below. A filled mark is a rewarded choice."""
    ax = axes(ax, figsize=(10, 3.6))
    task = "pst" if "mv" in latents else "two-step"
    trials, latents = complete(trials, task).iloc[:SHOWN], latents.iloc[:SHOWN]
    x, colours = np.arange(len(trials)), np.array([*TARGET_COLOURS, GREY])
    if task == "pst":
        lines = {f"q_{target}": f"Q, target {target}" for target in range(TARGETS)}
        odds, dashed = latents[[f"p_{target}" for target in range(TARGETS)]].to_numpy(), ("mv", "MV")
    else:
        lines = {"v_0": "V, left", "v_1": "V, right"}
        odds, dashed = np.column_stack([1 - latents["p_right"], latents["p_right"]]), ("p_right", "P(right)")
    for colour, (column, name) in zip(colours, lines.items(), strict=False):
        ax.plot(x, latents[column], color=colour, linewidth=1.4, label=name)
    ax.plot(x, latents[dashed[0]], color="black", linewidth=0.9, linestyle="--", label=dashed[1])
    top = max(1.0, latents[list(lines)].to_numpy().max())
    heights = {name: top * height for name, height in _ROWS.items()}
    choice, paid = trials["choice"].to_numpy(), trials["reward"].to_numpy() > 0
    tied = (odds >= odds.max(axis=1, keepdims=True) - 1e-9).sum(axis=1) > 1
    first_row = trials["target" if task == "pst" else "outcome"].to_frame("row")
    ax.scatter(x, np.full(len(x), heights["problem"]), 22, colours[events.integers(first_row, "row")], marker="s", lw=0)
    made, faces = choice >= 0, np.where(paid, colours[choice], "white")
    ax.scatter(x[made], np.full(made.sum(), heights["choice"]), 20, faces[made], edgecolors=colours[choice][made])
    likeliest = np.where(tied, "#D5D8DC", colours[odds.argmax(axis=1)])
    ax.scatter(x, np.full(len(x), heights["model"]), 22, likeliest, marker="s", lw=0)
    if task == "pst":
        ax.vlines(x[events.starts(trials, "problem")][1:] - 0.5, 0, top * 1.42, color=GREY, linewidth=0.5, zorder=0)
    names = ["target" if task == "pst" else "port", "choice", "likeliest"]
    ax.set_yticks([0, 0.5, 1, *heights.values()], ["0", "0.5", "1", *names])
    ax.set(xlabel="Trial", xlim=(-1, len(x)), ylim=(-0.03, top * 1.44))
    ax.legend(ncols=5, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def session_caption(task: str) -> str:
    first = "Vertical lines are signals to change. " if task == "pst" else ""
    return (
        f"The figure shows the first trials. {first}Filled circles are rewarded choices. The squares under them "
        "give the model's likeliest choice, in grey where several tie."
    )


def session_section(trials: pd.DataFrame, fit: SessionFit, task: str) -> Section:
    """Behaviour and the fit, for one session."""
    measures = {name: format_number(value) for name, value in summarise(trials, task).items()}
    if task == "pst":
        text = "Searches took {search_length} choices, and repetition accuracy was {repetition_accuracy}."
    else:
        text = "The reward rate was {reward_rate}. The model-based index is {model_based}, the model-free {model_free}."
    quality = (
        f"Of {len(trials):,} trials, {np.sum(fit.trials['choice'] < 0):,} had no choice. The fitted model has a "
        f"normalised likelihood of {fit.summary['normalised_likelihood']:.3f}, where chance is "
        f"{1 / TARGETS if task == 'pst' else 0.5}, and predicts {fit.summary['predicted']:.0%} of choices."
    )
    return Section(
        "Behaviour",
        [f"{text.format(**measures)} {quality}", session_caption(task)],
        figures={"behaviour": plot_session(trials, fit.latents).figure},  # type: ignore[dict-item]
        tables={"Fitted parameters, with 95% intervals": fit.intervals},
    )
