"""The verdict and figure of prediction 1."""

from matplotlib.axes import Axes

from circuit.page.document import Section
from circuit.page.strips import strip
from circuit.page.style import GREY, KIND_COLOURS, axes, figure
from circuit.paradigms.problem_solving.prediction_mv import ORDINALS, REWARD, MVPrediction

TITLE = "Prediction 1: ACC's MV units rise after each error and fall after reward"


def plot_mv(prediction: MVPrediction, ax: Axes | None = None) -> Axes:
    """Each MV unit's change of rate from one trial to the next on held-out problems, with means and 95% intervals."""
    ax, events = axes(ax), (*ORDINALS, REWARD)
    used = prediction.units[prediction.units["used"].astype(bool)]
    for place, event in enumerate(events if len(used) else ()):
        colour = KIND_COLOURS[event == REWARD]
        strip(ax, place, used[event], prediction.tests.set_index("event").loc[event], colour)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set_xticks(range(len(events)), [f"after the\n{event}" for event in events])
    ax.set_ylabel(f"Change of rate ({prediction.measure})")
    return ax


def section(prediction: MVPrediction) -> Section:
    if not prediction.units["used"].any():
        return Section(TITLE, verdict=prediction.verdict)
    canvas, (ax,) = figure(figsize=(6, 3))
    plot_mv(prediction, ax)
    text = (
        "Half of the problems are used to find the units whose firing rises with MV, and the other half to test them. "
        "A unit that only remembers the last outcome rises after the first error alone, so the prediction needs a "
        "further rise after the later ones. Dots are units, and bars are 95% intervals of the mean."
    )
    return Section(TITLE, text, {"prediction_mv": canvas}, verdict=prediction.verdict)
