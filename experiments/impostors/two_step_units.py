"""Two-step units: the value labels, "Coding found" at the pokes, and the two history indices."""

from functools import partial

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.units.coding_verdict import coding_verdict
from circuit.paradigms.two_step.history import LAGS, history_design, index_weights
from circuit.paradigms.two_step.poke_design import VALUES
from experiments._planted import cells, drift
from experiments._two_step_cells import rat, tunings
from experiments.impostors import Claim, Trial
from experiments.impostors._counts import counted

FOUND, LARGER = "Coding found at the pokes", "The model-based index is the larger"


def kind_of(deserved):
    return "true case" if deserved else "impostor"


def labels(seed, trials=600, units=20):
    """Drifting cells of each kind, each kind in an area of its own. Every area gets its own verdicts."""
    rng, played = np.random.default_rng([seed, 1]), rat(trials, seed)
    means = {kind: cells(rate, units) / 2 * drift(trials, units, rng, 0.4) for kind, rate in tunings(played).items()}
    result, earned = circuit.analyze(counted(played, means, rng), seed=seed, progress=False), {}
    shares = pd.concat([result.units, result.indices.units]).groupby(["area", "variable"])["significant"].mean()
    for kind in means:
        planted = f"drifting {kind} cells"
        for name in (*VALUES, "reward"):
            earned[Claim(f"two-step label {name}", planted, kind_of(name == kind))] = shares[kind, name]
        verdict = coding_verdict(result.proportions[result.proportions["area"] == kind])
        earned[Claim(FOUND, planted, kind_of(kind in (*VALUES, "reward")))] = verdict.tone == "yes"
        plans = kind_of(kind == "choice_value")
        earned[Claim("a unit's model-based index", planted, plans)] = shares[kind, "model_based"]
        habit = kind_of(kind in ("model_free", "slow_model_free"))
        earned[Claim("a unit's model-free index", planted, habit)] = shares[kind, "model_free"]
        earned[Claim(LARGER, planted, plans)] = is_larger(result.indices, kind)
    return earned


def many_units(seed, trials=300, units=400):
    """Enough units to tell a test that errs in 6% from one that errs in 5%."""
    rng, played = np.random.default_rng([seed, 1]), rat(trials, seed)
    choosing = cells(tunings(played)["choice"], units) / 2
    means = {
        f"{units} choice cells with strong drift, {trials} trials": choosing * drift(trials, units, rng, 0.8),
        f"{units} choice cells that drift together, {trials} trials": choosing * drift(trials, 1, rng, 0.4),
    }
    shares = circuit.analyze(counted(played, means, rng), seed=seed, progress=False).proportions
    return {Claim(FOUND, area): coding_verdict(own).tone == "yes" for area, own in shares.groupby("area")}


def indices(seed, trials=600, units=40):
    """Cells that are an exact sum of the history's terms, so that their two indices are known."""
    rng, played = np.random.default_rng([seed, 1]), rat(trials, seed)
    planning, habit = (history_design(played).to_numpy() @ signs / (4 * LAGS) for signs in index_weights().values())
    sides = rng.choice([-1, 1], (2, units))

    def mean(model_based, model_free):
        return 8 + np.outer(planning, model_based * np.ones(units)) + np.outer(habit, model_free * np.ones(units))

    means = {
        "equal weak indices": mean(3 * sides[0], 3 * sides[0]),
        "equal strong indices": mean(12 * sides[0], 12 * sides[0]),
        "indices of equal size and either sign": mean(8 * sides[0], 8 * sides[1]) * drift(trials, units, rng),
        "equal indices of one sign, with shared noise": mean(8, 8) * drift(trials, 1, rng, memory=2),
        "a model-based index twice the other": mean(8 * sides[0], 4 * sides[0]),
    }
    found = circuit.analyze(counted(played, means, rng), seed=seed, progress=False).indices
    planted = {area: Claim(LARGER, f"{area}, {trials} trials", kind_of("twice" in area)) for area in means}
    return {claim: is_larger(found, area) for area, claim in planted.items()}


def is_larger(found, area):
    return found._replace(tests=found.tests[found.tests["area"] == area]).verdict.tone == "yes"


TRIALS = [Trial(labels, 100), Trial(many_units, 150), Trial(indices, 130), Trial(partial(indices, trials=200), 130)]
