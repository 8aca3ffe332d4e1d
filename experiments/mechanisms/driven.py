"""Experiments that hold MV at a level, with and without a drug, in quick trials in which nothing learns."""

from itertools import product
from typing import get_args

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.choice_gain import choice_gain
from circuit.analysis.power import cuts
from circuit.analysis.rivals import confusion, distances, pair_power
from circuit.analysis.variability import mean_correlation, noise
from circuit.analysis.windows import Window
from circuit.commands.parallel import simulate_each
from circuit.network.biophysical.areas.mechanisms import Mechanism
from circuit.paradigms.problem_solving.quick_trials import FROZEN, HIGH, LOW, QuickTrials
from circuit.simulation.config import resolve

MECHANISMS = get_args(Mechanism)
DRUGS = {"no drug": {}, "DLPFC.NMDA=0.75": {"DLPFC.NMDA": 0.75}, "DLPFC.GABA=0.9": {"DLPFC.GABA": 0.9}}
SEEDS, TRIALS, UNITS = (41, 42, 43, 44), 80, 110
DELAY = Window("stimulus_time", -0.4, 0)
BEHAVIOUR, FIRING = ["better", "reaction_time", "reaction_sd"], ["rate", "slope", "fano_factor", "noise_correlation"]


def values_of(seed):
    """Each target is a better one for half of the seeds."""
    return np.roll(QuickTrials().values, seed)


def measure(recording):
    """The choices, and a row of measures for each set of DLPFC units."""
    trials, units, values = recording.trials, recording.units, values_of(recording.metadata["seed"])
    reaction = (trials["choice_time"] - trials["stimulus_time"]).dropna()
    better = np.mean(values[trials["choice"][trials["choice"] >= 0]] == HIGH)
    left, counts = noise(recording, DELAY, pd.DataFrame({"all": 0}, trials.index), least=0)
    rows = []
    for members in cuts(np.flatnonzero(units["area"] == "DLPFC"), UNITS):
        own = units.loc[members].query("population == 'value'")
        rates = (counts[own.index] / DELAY.seconds(recording)).groupby(values[own["true_option"]]).mean()
        firing = {
            "rate": rates.mean(),
            "slope": (rates[HIGH] - rates[LOW]) / (HIGH - LOW),
            "fano_factor": np.square(left[own.index]).mean().sum() / counts[own.index].sum(),
            "noise_correlation": mean_correlation(left[own.index]),
        }
        rows.append(dict(zip(BEHAVIOUR, (better, reaction.mean(), reaction.std()), strict=True)) | firing)
    signal = recording.signals["rates"]
    pools = np.array([signal.values[:, signal.channels == f"DLPFC.value[{k}]"].mean() for k in range(len(values))])
    return trials["choice"].to_numpy(), pd.DataFrame(rows), np.polyfit(values, pools, 1)[0]


def simulate():
    """With MV at 0 no mechanism acts, so all share those runs."""
    runs = [("none", 0, drug) for drug in DRUGS] + [(name, 1, drug) for name in MECHANISMS for drug in DRUGS]
    runs = [(*run, seed) for run, seed in product([*runs, *((name, 0.7, "no drug") for name in MECHANISMS)], SEEDS)]
    shared = FROZEN | {"units": 4 * UNITS, "vta_units": 0}
    configs = [
        resolve(
            QuickTrials,
            "biophysical",
            TRIALS,
            seed,
            set=shared | {"mechanism": name, "q0": values_of(seed).tolist()},
            clamp_mv=mv,
            drug=DRUGS[drug],
            record="rates",
        )
        for name, mv, drug, seed in runs
    ]
    return dict(zip(runs, simulate_each(configs, measure), strict=True))


def signatures(found):
    rows = {}
    for key in dict.fromkeys(run[:3] for run in found):
        choices, sets, slopes = zip(*(found[*key, seed] for seed in SEEDS), strict=True)
        gain = choice_gain(np.repeat([*map(values_of, SEEDS)], TRIALS, axis=0), np.concatenate(choices))
        measured = pd.concat(sets).mean().drop("better").to_dict() | {"slope": np.mean(slopes)}
        rows[key] = {"beta": gain.beta, "low": gain.low, "high": gain.high} | measured
    return pd.DataFrame(rows).T.rename_axis(["mechanism", "mv", "drug"])


def candidates(found):
    """Each experiment sets two blocks of trials side by side, with the same units. It has only their difference."""
    designs = {
        "Drive MV, and watch behaviour": (("none", 0, "no drug"), "no drug", BEHAVIOUR),
        "Drive MV, and record DLPFC": (("none", 0, "no drug"), "no drug", FIRING),
        "Drive MV, and do both": (("none", 0, "no drug"), "no drug", BEHAVIOUR + FIRING),
    } | {f"At high MV, give {drug}, and do both": (None, drug, BEHAVIOUR + FIRING) for drug in [*DRUGS][1:]}
    rows = {}
    for design, (baseline, drug, marks) in designs.items():
        parts = []
        for name, (session, seed) in product(MECHANISMS, enumerate(SEEDS)):
            changes = found[name, 1, drug, seed][1] - found[*(baseline or (name, 1, "no drug")), seed][1]
            parts.append(changes[marks].assign(rival=name, session=session, units=UNITS, trials=2 * TRIALS, stretch=0))
        apart = distances(pd.concat(parts, ignore_index=True))
        pairs, right = pair_power(apart).set_index("test"), np.diag(confusion(apart)[[*MECHANISMS]]).mean()
        rows[design] = {
            "named rightly": right,
            "hardest pair": pairs["z"].idxmin(),
            "its power": pairs["rate"][pairs["z"].idxmin()],
        }
    return pd.DataFrame(rows).T.rename_axis("experiment")
