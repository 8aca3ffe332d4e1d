"""What does each part of the ACC–VTA–DLPFC circuit contribute to the problem-solving task?"""

import circuit
from circuit.page.style import figure
from experiments._results import write_results
from experiments._scores import NO_UNITS


def only(kind, target, strength, **when):
    return {"manipulations": [{"kind": kind, "target": target, "strength": strength, **when}]}


CONDITIONS = {
    "silence VTA": {"silence": "VTA"},
    "silence VTA in interval and delay": only("silence", "VTA", 1, epochs=["interval", "delay"]),
    "dopamine × 0.3": only("scale", "dopamine", 0.3),
    "silence ACC": {"silence": "ACC"},
    "silence MV cells": {"silence": "ACC.mv"},
    "clamp MV at 1": {"clamp_mv": 1},
    "silence DLPFC": {"silence": "DLPFC"},
}
MEASURES = ["search_length", "repetition_accuracy", "omissions", "reaction_time"]

result = circuit.compare(CONDITIONS, level="spiking", trials=250, seeds=3, set=NO_UNITS)
canvas, grid = figure(3, 1, (9.5, 7))
for measure, ax in zip(MEASURES, grid, strict=False):
    result.plot(measure, ax)
write_results(
    "lesions",
    "Lesions in the problem-solving task",
    [
        "The spiking circuit, 3 seeds of 250 trials; bars are 95% intervals. No strength was tuned.",
        "Silent dopamine cells read as the worst prediction error, so each choice loses its value. Scaling dopamine "
        "also scales its resting level, and so reads as a standing negative error. With the MV cells "
        "silent the gain sits at its ceiling, which at the published constants is nearly where it always is.",
    ],
    {"lesions": ("Means over seeds", result.runs.groupby("condition", sort=False)[MEASURES].mean())},
    {"lesions": canvas},
)
