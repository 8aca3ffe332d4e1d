"""The gain test, on planted value cells and on the rate circuit. The planted cells' MV is the published model's."""

import numpy as np
from scipy.special import expit

import circuit
from circuit.agents.pst import ValueModel, latents
from circuit.analysis.gain import gain_slopes, gain_test
from circuit.network.pooled.wiring import CONTEXT
from circuit.paradigms.problem_solving.gain_verdict import gain_verdict
from experiments._planted import counted
from experiments.impostors import Claim, Trial
from experiments.impostors._gain_cells import Cells, value_cells

CLAMPED, STRONG = {"clamp_mv": 0.25}, {"alpha_minus": 1.0}
GAIN, ANY_FALL = "gain: Supported", "gain: any fall of the slope"


def _searching(trials):
    return (trials[["phase"]] == "search").to_numpy()


def _after_error(trials):
    return 1 - np.roll(trials[["reward"]].to_numpy(), 1)


def _threshold(q, mv, trials):
    return np.maximum(4 + 20 * q - 10 * mv, 0)


SAME_SLOPE = {
    "plain value cells": Cells(),
    "convex tuning": Cells(power=2),
    "concave tuning": Cells(power=0.5),
    "values divided by their sum": Cells(normalised=True),
    "a choice signal of +5 Hz": Cells(choice=5),
    "a choice signal of −3 Hz": Cells(choice=-3),
    "the cells' noise makes the choice": Cells(feeds_choice=1),
    "a trace of past choices, +3 Hz": Cells(trace=3),
    "a trace of past choices, −3 Hz": Cells(trace=-3),
    "additive phase and MV signals": Cells(phase=3, errors=2),
    "each cell's own random gain by phase": Cells(scatter=0.3),
    "shared noise and drift": Cells(shared=0.2),
    "forgetting": Cells(CLAMPED | {"forgetting": 0.1}),
    "other α, Q0 and shift": Cells(CLAMPED | {"alpha": 0.6, "shift": 0.5, "q0": (0.5, 0.4, 0.3, 0.4)}),
}
_RESPONSES = {
    "a gain that the phase sets": lambda q, mv, trials: 6 + 15 * q * (1 - 0.5 * _searching(trials)),
    "a gain that the last outcome sets": lambda q, mv, trials: 6 + 15 * q * (1 - 0.5 * _after_error(trials)),
    "MV subtracted under a threshold": _threshold,
    "MV subtracted under a threshold, above a resting rate": lambda q, mv, trials: 5 + 20 * (q - 0.3 * mv).clip(0),
    "MV subtracted under a square, above a resting rate": lambda q, mv, trials: 5 + 40 * (q - 0.3 * mv).clip(0) ** 2,
    "MV subtracted under an exponential": lambda q, mv, trials: 5 * np.exp(2.5 * q - mv),
    "MV subtracted under a sigmoid": lambda q, mv, trials: 3 + 15 * expit(12 * (q - 0.15 - 0.3 * mv)),
    "MV added under a saturating curve": lambda q, mv, trials: 2 + 20 * np.tanh(2 * q + mv),
}
SHALLOWER = {name: Cells(STRONG, response=response) for name, response in _RESPONSES.items()} | {
    "the published MV subtracted under a threshold, above a resting rate": Cells(
        {}, response=lambda q, mv, trials: 5 + 20 * (q - 0.6 * mv).clip(0)
    ),
    "MV subtracted under a threshold, in cells that rise or fall with Q": Cells(
        STRONG, response=_threshold, falling=lambda q, mv, trials: np.maximum(16 - 20 * q - 12 * mv, 0)
    ),
}
TRUE_GAIN = {
    "strong-gain": Cells(STRONG),
    "strong-gain, with a choice signal and shared noise": Cells(STRONG, choice=2, shared=0.1),
}


def planted_test(cells, trials, seed, units=60):
    counts, table = value_cells(cells, trials, seed, units)
    return gain_test([gain_slopes(counted(table, {"value": counts}, "DLPFC"), latents(table, ValueModel()))])


def _supported(table):
    return gain_verdict(table).tone == "yes"


def same_slope(seed, trials=1000):
    return {
        Claim(ANY_FALL, f"cells: {name}"): planted_test(cells, trials, seed, 40)["p"].item() <= 0.05
        for name, cells in SAME_SLOPE.items()
    }


def shallower(seed, trials=2000):
    return {
        Claim(GAIN, f"cells: {name}", role): _supported(planted_test(cells, trials, seed))
        for role, some in (("impostor", SHALLOWER), ("true case", TRUE_GAIN))
        for name, cells in some.items()
    }


def subtract_mv(wiring):
    """Open MV's gate, and let MV inhibit DLPFC's value cells instead."""
    (mv,) = wiring.find("ACC.mv")
    for projection in wiring.projections:
        if projection.gate == mv:
            projection.gate = CONTEXT
    for pool in wiring.find("DLPFC.value"):
        wiring.project(mv, pool, -0.6)


def circuit_test(seed, trials=800, **settings):
    recording = circuit.simulate(
        level="rate", trials=trials, seed=seed, preset="strong-gain", progress=False, **settings
    )
    return circuit.analyze(recording).gain


def subtracting_circuit(seed):
    claim = Claim(GAIN, "rate circuit: MV subtracted from DLPFC's value cells, 800 trials")
    return {claim: _supported(circuit_test(seed, rewire=subtract_mv))}


def gain_circuit(seed):
    return {Claim(GAIN, "rate circuit: strong-gain, 1,000 trials", "true case"): _supported(circuit_test(seed, 1000))}


TRIALS = [Trial(same_slope, 150), Trial(shallower, 100), Trial(subtracting_circuit, 16), Trial(gain_circuit, 10)]
