"""The diagram of the ACC–VTA–DLPFC circuit."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch

from circuit.network.diagram import STYLES, arrow, draw_key
from circuit.page.document import Section
from circuit.page.style import AREA_COLOURS, GREY, axes

# Each population's label, which starts with its name, and its place.
NODES = {
    "sensory.screen": ("screen", 0.6, 2.9),
    "ACC.value": ("value (Q)", 2.8, 3.6),
    "ACC.correct": ("correct", 3.9, 2.75),
    "ACC.error": ("error", 3.9, 2.05),
    "ACC.mv": ("mv", 5.4, 2.4),
    "VTA.gaba": ("gaba", 2.3, 0.55),
    "VTA.dopamine": ("dopamine", 3.9, 0.55),
    "DLPFC.value": ("value (× gain)", 7.3, 3.6),
    "DLPFC.choice": ("choice", 9.0, 3.6),
    "DLPFC.inhibitory": ("inhibitory", 9.0, 2.4),
    "touch": ("touch", 10.7, 3.6),
}
# Each area's frame as left, bottom, width and height.
FRAMES = {"ACC": (1.9, 1.65, 4.2, 2.65), "VTA": (1.5, -0.15, 3.2, 1.15), "DLPFC": (6.45, 1.65, 3.35, 2.65)}
EXCITES, INHIBITS, MODULATES = STYLES
EDGES = [  # source, target, kind, bend
    ("sensory.screen", "ACC.value", EXCITES, 0),
    ("sensory.screen", "VTA.dopamine", EXCITES, 0.12),
    ("ACC.value", "VTA.gaba", EXCITES, 0.1),
    ("VTA.gaba", "VTA.dopamine", INHIBITS, 0),
    ("VTA.dopamine", "ACC.value", MODULATES, -0.2),
    ("VTA.dopamine", "ACC.error", INHIBITS, 0),
    ("VTA.dopamine", "ACC.correct", EXCITES, 0.62),
    ("ACC.correct", "ACC.mv", MODULATES, 0),
    ("ACC.error", "ACC.mv", MODULATES, 0),
    ("ACC.mv", "DLPFC.value", MODULATES, 0.15),
    ("ACC.value", "DLPFC.value", EXCITES, 0),
    ("DLPFC.value", "DLPFC.choice", EXCITES, 0),
    ("DLPFC.choice", "DLPFC.inhibitory", EXCITES, 0.3),
    ("DLPFC.inhibitory", "DLPFC.choice", INHIBITS, 0.3),
    ("DLPFC.choice", "touch", EXCITES, 0),
]
# At the biophysical level, relay cells carry the expectation, and MV acts through excitation and inhibition.
CELL_NODES = {
    "ACC.chosen": ("chosen", 2.45, 2.15),
    "DLPFC.value": ("value", 7.3, 3.6),
    "DLPFC.balancing": ("balancing", 7.75, 2.05),
    "DLPFC.driving": ("driving", 6.95, 2.75),
}
CELL_EDGES = [
    *(edge for edge in EDGES if edge[:2] not in {("ACC.value", "VTA.gaba"), ("ACC.mv", "DLPFC.value")}),
    ("ACC.value", "ACC.chosen", EXCITES, 0),
    ("ACC.chosen", "VTA.gaba", EXCITES, 0),
    ("ACC.mv", "DLPFC.driving", EXCITES, 0),
    ("DLPFC.driving", "DLPFC.value", EXCITES, 0),
    ("ACC.mv", "DLPFC.balancing", EXCITES, 0),
    ("DLPFC.balancing", "DLPFC.value", INHIBITS, 0),
]


def plot_circuit(cells: Mapping[str, int], ax: Axes | None = None) -> Axes:
    """`cells` is the size of each population."""
    ax, boxes = axes(ax, (9.6, 3.9)), {}
    nodes, edges = (NODES | CELL_NODES, CELL_EDGES) if CELL_NODES.keys() <= cells.keys() else (NODES, EDGES)
    for area, (left, bottom, width, height) in FRAMES.items():
        colour = AREA_COLOURS[area]
        ax.add_patch(FancyBboxPatch((left, bottom), width, height, "round,pad=0.02", color=colour, alpha=0.1, lw=0))
        ax.text(left + 0.08, bottom + (0.06 if area == "VTA" else height - 0.24), area, color=colour, weight="bold")
    for name, (label, x, y) in nodes.items():
        frame = {"boxstyle": "round", "fc": "white", "ec": AREA_COLOURS.get(name.partition(".")[0], GREY)}
        text = f"{label}\n{cells[name]} cells" if name in cells else label
        boxes[name] = ax.text(x, y, text, ha="center", va="center", fontsize=9, bbox=frame, zorder=2)
    for source, target, kind, bend in edges:
        ends = {"patchA": boxes[source].get_bbox_patch(), "patchB": boxes[target].get_bbox_patch(), "shrinkB": 4}
        ax.annotate("", nodes[target][1:], nodes[source][1:], arrowprops=arrow(kind, bend) | ends, zorder=3)
    draw_key(ax, 6.6, 0.9, 0.7, 0.35)
    ax.set(xlim=(0, 11.2), ylim=(-0.25, 4.4))
    ax.set_axis_off()
    return ax


def section(cells: Mapping[str, int], level: str, synapses: int) -> Section:
    kind = {
        "biophysical": f"conductance-based cells, joined by {synapses:,} synapses,",
        "spiking": "leaky integrate-and-fire cells",
        "rate": "cells, simulated as a rate unit for each pool,",
    }[level]
    text = (
        f"{sum(cells.values()):,} {kind} play in closed loop. Values live in plastic synapses that dopamine teaches; "
        "MV sets DLPFC's gain; and the first choice pool over threshold makes the touch. Cells that the task does not "
        "need are not drawn, but they are recorded too.",
        "Any arrow can be scaled, under the names of its ends: --scale 'ACC.value->DLPFC.value=0.5'.",
        "The wiring builds in which cells carry Q, RPE and MV. So the verdicts show what the analyses find when the "
        "model is true: they are no evidence about the brain.",
    )
    return Section("The circuit", text, {"circuit": plot_circuit(cells).figure.figure})
