"""The paper's two predictions, the control of `circuit run`, and the verdict of `circuit power`."""

from dataclasses import replace

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.ensemble import ensemble_test
from circuit.analysis.nulls import ALPHA
from circuit.analysis.power import SIZE, detection_rates, power_verdict
from circuit.paradigms.problem_solving.control import control_verdict
from circuit.paradigms.problem_solving.prediction_mv import mv_prediction
from circuit.paradigms.problem_solving.prediction_selectivity import selectivity_prediction, unit_selectivity
from circuit.paradigms.problem_solving.selectivity import selectivity
from circuit.paradigms.problem_solving.selectivity_window import measured_rates
from experiments._planted import behaviour, counted, drift, planted_between, slower_in_search
from experiments.impostors import Claim, Trial
from experiments.impostors._pst_cells import animal, mean_counts

NOT_MV = ("last outcome", "phase", "phase and last outcome", "trial in problem", "chance of reward", "reaction time")
NOT_MV += ("falling with Q", "drift")
NOT_VALUE = ("choice with a phase gain", "previous choice", "trace of past choices")
UNCHANGED = ("choice", "drift")
RISE = "prediction 2: any rise"


def _session(table, means, area, rng, seed):
    """One fitted session that holds every population, and the positions of each one's units."""
    recording = counted(table, {kind: rng.poisson(counts) for kind, counts in means.items()}, area)
    (session,) = circuit.analyze(recording, seed=seed).sessions
    return session, recording.units.groupby("population", sort=False).indices


def prediction_1(seed, trials=800, units=60, kinds=(*NOT_MV, "MV"), task=None):
    table, rng = animal(trials, seed, task)
    means, found = mean_counts(table, units, rng), {}
    session, members = _session(table, {kind: means[kind] for kind in kinds}, "ACC", rng, seed)
    for kind, own in members.items():
        verdict = mv_prediction([replace(session, recording=session.recording[:, own])]).verdict
        claim = Claim("prediction 1: Supported", f"cells: {kind}", "true case" if kind == "MV" else "impostor")
        found[claim] = verdict.tone == "yes"
    return found


def prediction_2(seed, trials=600, units=60, task=None):
    table, rng = animal(trials, seed, task)
    means, repeating = mean_counts(table, units, rng), (table[["phase"]] == "repetition").to_numpy()
    weak = 5 * np.exp(0.06 * rng.standard_normal((table["target"].max() + 1, units))[table["choice"]])
    means = {kind: means[kind] for kind in ("Q", *NOT_VALUE, *UNCHANGED)} | {
        "weak tuning, with shared noise and drift": weak * drift(trials, 1, rng, memory=0.1) * drift(trials, 1, rng),
        "untuned, faster in repetition": np.tile(5 + 2.5 * repeating, units),
    }
    session, members = _session(table, means, "DLPFC", rng, seed)
    indices, found = unit_selectivity(session), {}
    for kind, own in members.items():
        prediction, name = selectivity_prediction([indices.of_units(own)], session.measure), f"cells: {kind}"
        role, label = "true case" if kind == "Q" else "impostor", prediction.verdict.label
        found[Claim("prediction 2: Supported", name, role)] = label == "Supported"
        if kind in ("Q", NOT_VALUE[0]):
            found[Claim("control: Rises without MV", name, role)] = control_verdict(prediction).label.startswith(
                "Rises"
            )
        if kind == NOT_VALUE[0]:
            found[Claim("prediction 2: Rise in other units", name, "true case")] = label == "Rise in other units"
        elif kind not in ("Q", *NOT_VALUE):
            found[Claim(RISE, name)] = label != "Not supported"
    return found


def timed_tuning(seed, trials=600, units=24, deeper=1.0):
    """The mean index and its test, for cells whose tuning has its time in the trial. `deeper` applies in repetition."""
    rng = np.random.default_rng([seed, 1])
    table = slower_in_search(behaviour(trials, seed), rng)
    stimulus, choice = table["stimulus_time"], table["choice_time"]
    edges = [stimulus - 1, *(stimulus + (choice - stimulus) * quarter / 4 for quarter in range(5)), choice + 0.5]
    tuning = 30 * (table[["choice"]].to_numpy() == np.arange(units) % 4)
    tuning = tuning * np.where(table[["phase"]] == "repetition", deeper, 1)
    courses = {
        "until the stimulus": [1, 0, 0, 0, 0, 0],
        "from the stimulus on": [0, 1, 1, 1, 1, 1],
        "ramping to the choice": [0, 0.25, 0.5, 1, 2, 0],
    }
    rates = {(name, name): [5 + tuning * share for share in course] for name, course in courses.items()}
    (session,) = circuit.analyze(planted_between(table, edges, rates, seed), seed=seed).sessions
    indices, draws = selectivity(measured_rates(session).rates, table, seed)
    members = session.units.groupby("area", sort=False).indices
    return {name: ensemble_test(indices["index"].to_numpy()[own], draws[:, own]) for name, own in members.items()}


def reaction_times(seed):
    return {
        Claim("prediction 2: any change of index", f"cells: tuned {name}, slower choices in search"): test.p <= ALPHA
        for name, test in timed_tuning(seed).items()
    }


def within_reach(seed):
    """A table of the default sizes whose experiments detect the effect with a known chance."""
    rng, found = np.random.default_rng(seed), {}
    stretches = {250: 16, 500: 16, 1000: 16, 2000: 8, 4000: 4}
    rows = [
        ("selectivity rise", 80, trials, stretch) for trials, count in stretches.items() for stretch in range(count)
    ]
    for chance, role in ((0.7, "impostor"), (0.99, "true case")):
        outcomes = pd.DataFrame(rows, columns=[*SIZE, "stretch"]).assign(
            detected=rng.random(len(rows)) < chance, z=1.0, level=0.025
        )
        table = detection_rates([outcomes]).rename(columns={"rate": "power"}).assign(clamped=0.0)
        found[Claim("power: Within reach", f"a power of {chance:.0%}", role)] = power_verdict(table).tone == "yes"
    return found


TRIALS = [Trial(prediction_1, 102), Trial(prediction_2, 102), Trial(reaction_times, 150), Trial(within_reach, 200)]
