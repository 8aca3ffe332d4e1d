"""The stages that set firing rates: at rest, with Q and MV, and at feedback."""

from functools import partial

import numpy as np

from circuit import AccVtaDlpfc
from circuit.network.biophysical.areas.sensory import CONTEXT_RATE, CUE_RATE
from circuit.network.biophysical.fitted import Fitted, fitted_values
from experiments.calibrate_cells.drills import imposed
from experiments.calibrate_cells.solver import Stage

POOLS = {pool.name: pool for pool in AccVtaDlpfc().wiring(level="biophysical").pools}
# Cells that are silent at rest get their tonic drive in their own stages.
RESTING = [name for name, pool in POOLS.items() if pool.base and f"{name} tonic" in fitted_values()]
DELAY, LONG_DELAY, RESPONSE = ("stimulus_time", -2.5, 0), ("stimulus_time", -8, 0), ("feedback_time", 0.05, 0.25)
# As a share of the slope at no MV. The equations' β falls to 0.27 of its own, but the cells' response curves upward,
# and with that share the choices between a learned value and a low one show a β of 3.3 in place of 2.7.
SLOPE_AT_FULL_MV = 0.22
MIDWAY, SLOPE_MIDWAY = 0.7, 0.69  # an MV, and the share of their β that the equations keep there


def top(name: str) -> float:
    return POOLS[name].base + POOLS[name].span


def _rest(fitted: Fitted, seed: int) -> dict[str, float]:
    drill = imposed(fitted, seed, {"q0": 0}, [0, 1], [0, 0], lead=4)
    cues = {
        "context": drill.rate("sensory.screen[0]", *DELAY),
        "touch": drill.rate("sensory.body[0]", "choice_time", 0.2, 0.6, [0]),
    }
    return {name: drill.rate(name, *DELAY) for name in RESTING} | cues


rest = Stage(
    {f"{name} tonic": 0.7 for name in RESTING} | {"context current": 20, "cue current": 40},
    {name: POOLS[name].base for name in RESTING} | {"context": CONTEXT_RATE, "touch": CUE_RATE},
    _rest,
)


def _by_value(fitted: Fitted, seed: int, levels: tuple[float, ...]) -> dict[str, float]:
    """Two pools stand at each end of Q."""
    found = {}
    for mv in levels:
        drill = imposed(fitted, seed, {"q0": (0, 1, 0, 1), "mv_reset": mv}, [0], [0], lead=9)
        for name in "ACC.mv", "DLPFC.balancing":
            found[f"{name}, MV = {mv}"] = drill.rate(name, *LONG_DELAY)
        for name in "ACC.value", "DLPFC.value":
            low, high = np.reshape([drill.rate(f"{name}[{k}]", *LONG_DELAY) for k in range(4)], (2, 2)).mean(axis=0)
            found |= {f"{name} at Q = 0, MV = {mv}": low, f"{name}'s rise with Q, MV = {mv}": high - low}
    return found


values = Stage(
    {"context to value": 0.15, "context to mv": 0.2, "ACC to DLPFC": 0.1, "DLPFC.value tonic": 0.5},
    {
        "ACC.value's rise with Q, MV = 0": POOLS["ACC.value"].span,
        "ACC.mv, MV = 1": top("ACC.mv"),
        "DLPFC.value at Q = 0, MV = 0": POOLS["DLPFC.value"].base,
        "DLPFC.value's rise with Q, MV = 0": POOLS["DLPFC.value"].span,
    },
    partial(_by_value, levels=(0, 1)),
)
balance = Stage(
    {"mv to balancing": 0.06, "DLPFC.balancing tonic": 1.0, "driving per balancing": 0.025, "balancing to value": 2.0},
    {
        "DLPFC.balancing, MV = 1": top("DLPFC.balancing"),
        f"DLPFC.value's rise with Q, MV = {MIDWAY}": SLOPE_MIDWAY * POOLS["DLPFC.value"].span,
        "DLPFC.value at Q = 0, MV = 1": POOLS["DLPFC.value"].base,
        "DLPFC.value's rise with Q, MV = 1": SLOPE_AT_FULL_MV * POOLS["DLPFC.value"].span,
    },
    partial(_by_value, levels=(MIDWAY, 1)),
)


def _feedback(fitted: Fitted, seed: int) -> dict[str, float]:
    """Q is 0 for one target, which never pays, and 1 for the other, which pays on every second try."""
    drill = imposed(fitted, seed, {"q0": (0, 1, 0.2, 0.2)}, [0, 1, 1] * 5, [0, 0, 1] * 5, lead=1.12)
    nothing, worst, paid = (slice(first, None, 3) for first in range(3))
    return {
        "ACC.chosen at Q = 0": drill.rate("ACC.chosen[0]", *RESPONSE, nothing),
        "ACC.chosen at Q = 1": drill.rate("ACC.chosen[1]", *RESPONSE, worst),
        "VTA.dopamine at RPE = 0, Q = 0": drill.rate("VTA.dopamine", "feedback_time", 0, 0.3, nothing),
        "VTA.dopamine at RPE = 0, Q = 1": drill.rate("VTA.dopamine", "feedback_time", 0, 0.3, paid),
        "VTA.dopamine at RPE = -1": drill.rate("VTA.dopamine", "feedback_time", 0.08, 0.25, worst),
    }


expectation = Stage(
    {"ACC.chosen tonic": 1.5, "value to chosen": 0.25},
    {"ACC.chosen at Q = 0": 12, "ACC.chosen at Q = 1": top("ACC.chosen")},
    _feedback,
)
prediction_error = Stage(
    {"chosen to gaba": 0.06, "feedback to dopamine": 0.02, "reward to dopamine": 0.04},
    {f"VTA.dopamine at RPE = 0, Q = {q}": POOLS["VTA.dopamine"].base for q in (0, 1)}
    | {"VTA.dopamine at RPE = -1": 0.3},
    _feedback,
)
