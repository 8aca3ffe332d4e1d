"""The stages that set how fast the competition decides, and how strongly the values tip it."""

from itertools import product

import numpy as np
import pandas as pd

from circuit import AccVtaDlpfc, ValueModel
from circuit.analysis.behaviour.choice_gain import ChoiceGain, choice_gain
from circuit.network.biophysical.fitted import Fitted
from circuit.paradigms.problem_solving.plots.gain_curve import sigmoid
from circuit.paradigms.problem_solving.quick_trials import QuickTrials
from experiments.calibrate_cells.drills import free
from experiments.calibrate_cells.solver import Stage, each, fresh_seeds

DECISION_TIME = 0.26  # s, between equal values, before the motor delay
TRIALS = {2: 300, 4: 600, 8: 300}  # for each count of options, in each round
ROUNDS = 2
# Each rival mechanism's fitted weight, and the values at which it is tried.
RIVALS = {
    "subtractive": ("subtraction", (2, 3.2, 5)),
    "recurrence": ("urgency to choice", (2, 4, 8)),
    "noise": ("noise to choice", (1, 1.6, 2.5)),
}
RIVAL_TRIALS = 300


def _reaction(fitted: Fitted, seed: int) -> dict[str, float]:
    trials = free(fitted, seed, {"q0": 0.4}, 20).recording.trials
    reaction = trials["choice_time"] - trials["stimulus_time"]
    return {"decision time": reaction.fillna(2).median() - AccVtaDlpfc().motor_delay}


speed = Stage({"offer to choice": 0.03}, {"decision time": DECISION_TIME}, _reaction, np.reciprocal, (1, 1 / 2, 1 / 3))


def _beta(fitted: Fitted, options: int) -> ChoiceGain:
    """Six wirings share the trials, so that no one's biases count for much."""
    values, seeds = QuickTrials(targets=options).values, fresh_seeds(6)
    drills = each(lambda seed: free(fitted, seed, {"q0": values}, TRIALS[options] // len(seeds), options), seeds)
    return choice_gain(np.array(values), np.concatenate([drill.recording.trials["choice"] for drill in drills]))


def tip(fitted: Fitted) -> pd.DataFrame:
    """β is nearly proportional to the weight. Each round moves the weight by the mean of all the ratios so far."""
    name, rows, (target,) = "value to choice per omega1", [], sigmoid(ValueModel(), np.zeros(1))
    for place, options in enumerate(fitted["options"]):
        ratios = []
        for _ in range(ROUNDS):
            found, weight = _beta(fitted, options), fitted[name][place]
            rows.append({"options": options, "weight": weight, "target": target, **found._asdict()})
            ratios.append(found.beta / weight)
            fitted[name][place] = float(f"{target / np.mean(ratios):.3g}")
    return pd.DataFrame(rows)


def _beta_at_full_mv(fitted: Fitted, mechanism: str) -> ChoiceGain:
    """Each wiring has each target as a better one and as a worse one, since a weak gain leaves its biases to decide."""
    jobs, trials = [*product(fresh_seeds(), (QuickTrials().values, QuickTrials().values[::-1]))], RIVAL_TRIALS // 4
    drills = each(lambda job: free(fitted, job[0], {"q0": job[1], "mv_reset": 1}, trials, mechanism=mechanism), jobs)
    choices = np.concatenate([drill.recording.trials["choice"] for drill in drills])
    return choice_gain(np.repeat([values for _, values in jobs], trials, axis=0), choices)


def rivals(fitted: Fitted) -> pd.DataFrame:
    """Each rival mechanism's weight is the least that brings β at full MV down to the equations', if any does."""
    (target,), rows = sigmoid(ValueModel(), np.ones(1)), []
    for mechanism, (name, weights) in RIVALS.items():
        for weight in weights:
            found = _beta_at_full_mv(fitted | {name: weight}, mechanism)
            rows.append({"mechanism": mechanism, "weight": weight, "target": target, **found._asdict()})
    table = pd.DataFrame(rows)
    for mechanism, own in table.groupby("mechanism"):
        line = np.polynomial.Polynomial.fit(np.log(own["weight"]), own["beta"], 1)
        crossing = np.exp((line - target).roots()[0])
        fitted[RIVALS[mechanism][0]] = float(f"{np.clip(crossing, own['weight'].min(), own['weight'].max()):.3g}")
    return table
