"""Does the gain test keep its level when something else could pass for gain, and does it find gain that is there?"""

import numpy as np
import pandas as pd

from circuit.agents.pst import ValueModel, latents
from circuit.analysis.gain import FALLS, gain_slopes, gain_test
from circuit.recording.recording import Recording
from experiments._gain_cells import UNITS, Cells, value_cells
from experiments._results import write_results

ENSEMBLES, TRIALS = 200, 2000
CLAMPED, STRONG = {"clamp_mv": 0.25}, {"alpha_minus": 1.0}
NO_GAIN = {
    "plain value cells": Cells(),
    "convex tuning, Q²": Cells(power=2),
    "concave tuning, √Q": Cells(power=0.5),
    "values divided by their sum": Cells(normalised=True),
    "a choice signal of +5 Hz": Cells(choice=5),
    "a choice signal of −3 Hz": Cells(choice=-3),
    "the cells' noise makes the choice": Cells(feeds_choice=1),
    "a trace of past choices, +3 Hz": Cells(trace=3),
    "a trace of past choices, −3 Hz": Cells(trace=-3),
    "additive phase and MV signals": Cells(phase=3, errors=2),
    "each cell's own random gain by phase": Cells(scatter=0.3),
    "shared noise and drift": Cells(shared=0.2),
    "forgetting, unknown to the test": Cells(CLAMPED | {"forgetting": 0.1}),
    "other α, Q0 and shift, unknown to the test": Cells(
        CLAMPED | {"alpha": 0.6, "shift": 0.5, "q0": (0.5, 0.4, 0.3, 0.4)}
    ),
}
GAIN = {
    "strong-gain": (Cells(STRONG), (500, 1000, 2000)),
    "strong-gain, with a choice signal and shared noise": (Cells(STRONG, choice=5, shared=0.1), (1000, 2000)),
    "published constants": (Cells({}), (1000, 2000, 4000)),
    "published constants, with forgetting": (Cells({"forgetting": 0.1}), (2000,)),
}


def calibrate(name: str, cells: Cells, trials: int, ensembles: int) -> dict:
    tests = []
    for seed in range(ensembles):
        counts, table = value_cells(cells, trials, seed)
        units = pd.DataFrame({"unit": np.arange(UNITS), "area": "DLPFC"})
        recording = Recording(table[["problem", "choice", "reward"]], units, counts=counts)
        tests.append(gain_test([gain_slopes(recording, latents(table, ValueModel()))]))
    tests = pd.concat(tests)
    return {
        "cells": name,
        "trials": trials,
        "rejects": (tests["outcome"] == FALLS).sum() / ensembles,
        "choice fixed alone": (tests["p_fixed"] <= 0.05).sum() / ensembles,
        "choice ignored alone": (tests["p_ignored"] <= 0.05).sum() / ensembles,
        "median change": tests["change"].median(),
    }


if __name__ == "__main__":
    false = pd.DataFrame([calibrate(name, cells, TRIALS, ENSEMBLES) for name, cells in NO_GAIN.items()])
    true = pd.DataFrame(
        [calibrate(name, cells, n, ENSEMBLES // 2) for name, (cells, some) in GAIN.items() for n in some]
    )
    write_results(
        "gain_test",
        "The gain test on planted cells",
        [
            f"Each ensemble is {UNITS} drifting value cells, at about 6 + 15·Q·β/10 Hz with a Fano factor of 1.7, "
            "counted for one second on the standard task. The test always gets MV from the published constants, "
            "whatever made the choices. "
            "A confound has the same sign in all cells, which is the worst case. `median change` is the "
            "estimated change of slope per unit of MV, as a share of the slope.",
            "Holding the choice fixed fails when the cells' noise makes the choice, and ignoring it fails on a choice "
            "signal. The test requires both. Forgetting and normalisation raise the slope in search, so they can hide "
            "gain but do not imitate it. [The same test on the circuit](../gain_circuit/README.md).",
        ],
        {
            "false_positives": (f"MV clamped, {ENSEMBLES} ensembles each", false),
            "power": (f"MV sets the gain, {ENSEMBLES // 2} ensembles each", true),
        },
    )
