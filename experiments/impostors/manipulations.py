"""`compare`'s "Changed", which any one of many measures could earn."""

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.comparison import CONTROL, contrast, verdicts
from circuit.analysis.measures import measure
from experiments.impostors import Claim, Trial

CHANGED = "Changed by a manipulation"


def is_changed(control, manipulated):
    runs = pd.concat({CONTROL: control, "other": manipulated}, names=["condition", "seed"]).reset_index()
    return verdicts(contrast(runs))["other"].tone == "yes"


def measured(seed, seeds=5, **values):
    sessions = (circuit.simulate("two-step", "equations", 300, seed * seeds + k, set=values) for k in range(seeds))
    return pd.DataFrame(measure(session) for session in sessions)


def reseeded(seed):
    """A manipulation that does nothing but send a circuit's noise down another path."""
    return {Claim(CHANGED, "the same rat with other noise"): is_changed(measured(2 * seed), measured(2 * seed + 1))}


def weakened(seed):
    found = is_changed(measured(2 * seed), measured(2 * seed + 1, beta_mb=0))
    return {Claim(CHANGED, "a rat that stops planning", "true case"): found}


def unrelated_measures(seed):
    """Twelve measures that are noise, and omissions so rare that their changes can tie."""
    rng, earned = np.random.default_rng(seed), {}
    for seeds in (2, 5):
        runs = (
            pd.DataFrame(rng.normal(size=(seeds, 12))).add_prefix("rate_").assign(omissions=rng.poisson(1, seeds) / 300)
            for _ in range(2)
        )
        earned[Claim(CHANGED, f"13 unchanged measures, {seeds} seeds")] = is_changed(*runs)
    return earned


TRIALS = [Trial(reseeded, 100), Trial(weakened, 15), Trial(unrelated_measures, 500)]
