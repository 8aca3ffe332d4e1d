"""What the experiments on the biophysical circuit share."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import circuit
from circuit.caches import own_cache
from circuit.commands.parallel import simulate_each
from circuit.jobs import run_jobs
from circuit.own_code import fingerprint
from circuit.simulation.config import resolve

BRISK = {"interval": 1.2, "delay": 0.5, "feedback": 1.0}  # the shortest trials that the task allows
DEFAULT_SEEDS = (1, 2, 3, 4)
STRONG_GAIN_SESSIONS = {"balanced": 3, "subtractive": 2, "recurrence": 2, "noise": 2, "none": 2}


def sessions(conditions, seeds, trials, keep, **shared):
    """A row for each condition and seed. `conditions` has the arguments of `simulate` for each name."""
    runs = pd.MultiIndex.from_product([conditions, seeds], names=["condition", "seed"])
    configs = [
        resolve(level="biophysical", trials=trials, seed=seed, config=shared, **conditions[name]) for name, seed in runs
    ]
    return pd.DataFrame(simulate_each(configs, keep), runs)


def kept_sessions(configs, areas=None):
    """The file of each seed's session, with the units of these areas. Several experiments read the same long sessions,
    so they are kept in the cache, under a name that follows their settings, cells and synapses."""
    paths = {
        config.seed: own_cache("sessions")
        / f"{config.seed}-{fingerprint(config.model_dump_json(), replace(config.wiring(), electrodes={}), areas)}.nwb"
        for config in configs
    }

    def save(recording):
        kept = np.flatnonzero(recording.units["area"].isin(areas or recording.units["area"]))
        recording[:, kept].save(paths[recording.metadata["seed"]])

    simulate_each([config for config in configs if not paths[config.seed].exists()], save)
    return list(paths.values())


def default_sessions():
    return kept_sessions([resolve(level="biophysical", trials=1000, seed=seed) for seed in DEFAULT_SEEDS])


def strong_gain_sessions(mechanisms=STRONG_GAIN_SESSIONS):
    """For each mechanism, the files of its sessions. Each has its own wiring, and 1,000 DLPFC units."""
    runs = [(name, session) for name in mechanisms for session in range(STRONG_GAIN_SESSIONS[name])]
    files = dict(zip(runs, kept_sessions([_strong_gain(*run) for run in runs], ["DLPFC"]), strict=True))
    return {name: [file for (own, _), file in files.items() if own == name] for name in mechanisms}


def _strong_gain(mechanism, session):
    seed = 100 * (1 + [*STRONG_GAIN_SESSIONS].index(mechanism)) + session
    probe = BRISK | {"units": 1000, "vta_units": 0, "mechanism": mechanism}
    return resolve(level="biophysical", trials=1500, seed=seed, preset="strong-gain", set=probe)


def of_each(function, files):
    """What a function makes of each file's recording, on all cores."""
    results = dict(run_jobs([partial(lambda file, tell: function(circuit.load(file)), file) for file in files]))
    for result in results.values():
        if isinstance(result, BaseException):
            raise result
    return [results[place] for place in range(len(files))]


def settings(recording):
    return circuit.Config.parse(recording.metadata["config"])


def behaviour(recording):
    trials = recording.trials
    reaction = (trials["choice_time"] - trials["stimulus_time"]).median()
    return settings(recording).protocol.summarise(trials) | {"reaction_time": reaction}


def delay_rates(recording):
    """Each area's mean rate in the half second before the targets come on."""
    rates = pd.Series(np.nanmean(recording.count("stimulus_time", -0.5, 0), axis=0) / 0.5)
    return rates.groupby(recording.units["area"]).mean().add_suffix("_hz").to_dict()


def steps(recording):
    """How the mean weights moved between trials of one problem, as the model's parameters would say it."""
    trials = recording.trials
    values = trials.filter(regex=r"^true_q_\d+$").to_numpy()
    problem = trials.get("problem", pd.Series(0, trials.index))
    now = np.flatnonzero((problem == problem.shift(-1)) & (trials["choice"] >= 0))
    choice, mv = trials["choice"].to_numpy()[now], trials["true_mv"].to_numpy()
    error = trials["reward"].to_numpy()[now] - values[now, choice]
    moved, mv_moved = values[now + 1] - values[now], mv[now + 1] - mv[now]
    others = np.arange(values.shape[1]) != choice[:, None]
    inside = (mv[now + 1] > 0.03) & (mv[now + 1] < 0.9)  # of its bounds

    def slope(change, cause, among):
        return change[among] @ cause[among] / (cause[among] @ cause[among]) if among.sum() >= 10 else np.nan

    chosen = moved[~others]
    return {
        "alpha_up": slope(chosen, error, error > 0),
        "alpha_down": slope(chosen, error, error < 0),
        "alpha_plus": slope(mv_moved, error, inside & (error > 0.2)),
        "alpha_minus": slope(mv_moved, -error, inside & (error < -0.2)),
        "forgetting": slope(-moved, values[now], others),
    }
