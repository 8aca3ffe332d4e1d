"""Any wiring as a ring of populations."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from circuit.page.style import GREY, area_colours, axes, plain

STYLES = {"excites": ("-|>", "-"), "inhibits": ("-[,widthB=0.4,lengthB=0", "-"), "teaches or gates": ("-|>", "--")}
BYSTANDERS = (".mixed", ".untuned", ".local", ".feedforward", ".opposing", ".background")


def arrow(kind: str, bend: float = 0, colour: str = "#444A52") -> dict[str, object]:
    head, line = STYLES[kind]
    return {"arrowstyle": head, "linestyle": line, "color": colour, "connectionstyle": f"arc3,rad={bend}"}


def draw_key(ax: Axes, x: float, y: float, length: float, gap: float) -> None:
    for row, kind in enumerate(STYLES):
        ax.annotate("", (x + length, y - gap * row), (x, y - gap * row), arrowprops=arrow(kind))
        ax.text(x + 1.2 * length, y - gap * row, kind, va="center", fontsize=9)


def plot_wiring(populations: pd.DataFrame, pathways: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From the tables of a `Wiring`. Cells that take no part are left out, and so are the cues that time the trial."""
    shown = populations[~populations.index.str.endswith(BYSTANDERS)]
    shown = shown.iloc[np.argsort(pd.factorize(shown["area"])[0], kind="stable")]
    colours, names = area_colours(list(shown["area"].unique())), [*shown.index, "touch"]
    # Up one side and down the other, at even heights, so that no two boxes overlap.
    rows = (len(names) + 1) // 2
    heights = np.linspace(-1, 1, rows)
    ys = np.append(heights, heights[::-1])[: len(names)]
    xs = np.where(np.arange(len(names)) < rows, -1, 1) * (1.3 - 0.85 * ys**2)
    ax, places = axes(ax, (8.4, max(5.6, 0.7 * rows))), dict(zip(names, zip(xs, ys, strict=True), strict=True))
    tints = {name: colours[area] for name, area in shown["area"].items()} | {"touch": GREY}
    boxes = {}
    for name, (x, y) in places.items():
        text = f"{plain(name)}\n{shown.at[name, 'cells']} cells" if name in shown.index else name
        frame = {"boxstyle": "round", "fc": "white", "ec": tints[name]}
        boxes[name] = ax.text(x, y, text, ha="center", va="center", fontsize=8, bbox=frame, zorder=4)
    timing = pathways["source"].eq("sensory.screen") & pathways["kind"].eq("teaches or gates")
    for source, target, kind in pathways[~timing].itertuples(index=False):
        if source != target and {source, target} <= places.keys():
            ends = {"patchA": boxes[source].get_bbox_patch(), "patchB": boxes[target].get_bbox_patch(), "shrinkB": 4}
            bend = 0.12 + 0.1 * list(STYLES).index(kind)
            (x, y), (to_x, to_y) = places[source], places[target]
            if abs(names.index(source) - names.index(target)) > 1 and (x * to_x > 0 or y * to_y > 0.5):
                bend = (bend + 0.4) * np.sign(y * to_x - x * to_y)  # inward, clear of the boxes between
            ax.annotate("", places[target], places[source], arrowprops=arrow(kind, bend, tints[source]) | ends)
    draw_key(ax, 1.15, -0.97, 0.16, 0.09)
    ax.set(xlim=(-1.6, 1.7), ylim=(-1.2, 1.15))
    ax.set_axis_off()
    return ax
