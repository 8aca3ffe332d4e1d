"""One session's choices beside the values of the model that was fitted to them."""

import numpy as np
from matplotlib.axes import Axes

from circuit.analysis.behaviour.plan import Picture
from circuit.analysis.behaviour.session import TIE, SessionFit
from circuit.page.document import Section
from circuit.page.style import GREY, OPTION_COLOURS, axes, plain
from circuit.page.tables import format_number

SHOWN = 100
ROW = 0.14  # the height of a row of marks, as a share of the values' range


def _picture(fit: SessionFit) -> Picture:
    return fit.plan.picture(fit.trials.iloc[:SHOWN], fit.latents, fit.definition.agent)


def plot_session(fit: SessionFit, ax: Axes | None = None) -> Axes:
    """The first 100 trials: the choices above, and the model's values below. A filled mark is a rewarded choice."""
    ax, picture = axes(ax, figsize=(10, 3.6)), _picture(fit)
    trials, latents, log_p = fit.trials.iloc[:SHOWN], fit.latents.iloc[:SHOWN], fit.log_probabilities[:SHOWN]
    x, colours = np.arange(len(trials)), np.append(np.resize(OPTION_COLOURS, fit.task.options), GREY)
    for colour, (column, name) in zip(colours, picture.lines.items(), strict=False):
        ax.plot(x, latents[column], color=colour, linewidth=1.4, label=plain(name))
    for column, name in picture.dashed.items():
        ax.plot(x, latents[column], color="black", linewidth=0.9, linestyle="--", label=name)
    values = latents[list(picture.lines)].to_numpy()
    low, high = min(0.0, values.min()), max(1.0, values.max())
    rows = ["likeliest", "choice", *picture.marks]
    heights = dict(zip(rows, high + (high - low) * ROW * (0.6 + np.arange(len(rows))), strict=True))
    for name, options in picture.marks.items():
        ax.scatter(x, np.full(len(x), heights[name]), 22, colours[options], marker="s", lw=0)
    choice, paid = trials["choice"].to_numpy(), trials["reward"].to_numpy() > 0
    made, faces = choice >= 0, np.where(paid, colours[choice], "white")
    ax.scatter(x[made], np.full(made.sum(), heights["choice"]), 20, faces[made], edgecolors=colours[choice][made])
    tied = (log_p >= log_p.max(axis=1, keepdims=True) - TIE).sum(axis=1) > 1
    likeliest = np.where(tied, "#D5D8DC", colours[log_p.argmax(axis=1)])
    ax.scatter(x, np.full(len(x), heights["likeliest"]), 22, likeliest, marker="s", lw=0)
    top = heights[rows[-1]] + (high - low) * ROW / 2
    ax.vlines(picture.breaks - 0.5, low, top, color=GREY, linewidth=0.5, zorder=0)
    ticks = np.linspace(low, high, 3)
    ax.set_yticks([*ticks, *heights.values()], [*(f"{tick:.2g}" for tick in ticks), *rows])
    ax.set(xlabel="Trial", xlim=(-1, len(x)), ylim=(low - 0.03 * (high - low), top))
    ax.legend(ncols=5, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def session_caption(fit: SessionFit) -> str:
    return (
        f"The figure shows the first trials. {_picture(fit).caption} Filled circles are rewarded choices. The squares "
        "under them give the model's likeliest choice, in grey where several tie."
    )


def session_section(fit: SessionFit) -> Section:
    """Behaviour and the fit, for one session."""
    measures = fit.task.summarise(fit.trials)
    listed = (
        f"{name.replace('_', ' ')} {format_number(each)}" for name, each in measures.items() if name != "omissions"
    )
    text = (
        f"Measures: {', '.join(listed)}. Of {len(fit.trials):,} trials, {np.sum(fit.trials['choice'] < 0):,} had no "
        f"choice. The model “{fit.definition.name}” has a normalised likelihood of "
        f"{fit.summary['normalised_likelihood']:.3f}, where chance is {1 / fit.task.options:.2g}, and predicts "
        f"{fit.summary['predicted']:.0%} of choices."
    )
    return Section(
        "Behaviour",
        [text, session_caption(fit)],
        figures={"behaviour": plot_session(fit).figure},  # type: ignore[dict-item]
        tables={"Fitted parameters, with 95% intervals": fit.intervals},
    )
