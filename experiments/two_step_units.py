"""Does the analysis of two-step units find what is there, and only that?"""

import numpy as np
import pandas as pd

import circuit
from circuit.commands.analyze_result import Analysis
from circuit.recording.recording import Recording
from circuit.report.activity import some_units
from circuit.report.timecourse import time_course_figure
from experiments._planted import drift, planted
from experiments._results import write_results
from experiments._two_step_cells import rat, two_step_cells

PLANTED_SESSIONS, CIRCUIT_SESSIONS, TRIALS = 10, 10, 1200
AREAS = ["OFC", "PL"]


def tests(result: Analysis, recording: Recording) -> pd.DataFrame:
    """Every unit's tests at the pokes and of its indices. The ground truth is joined only here, to score them."""
    both = pd.concat([result.units, result.indices.units.assign(window="decision")])
    return both.merge(recording.units[["unit", "population"]])


def shares(table: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    """The values at the third poke, when all three are known, reward at the fourth, and the indices."""
    shown = table["window"] == table["variable"].map({"reward": "feedback"}).fillna("transition")
    return table[shown | (table["window"] == "decision")].pivot_table("significant", rows, "variable", sort=False)


def untuned(table: pd.DataFrame) -> pd.DataFrame:
    own = table[(table["population"] == "untuned") & (table["window"] != "decision")]
    return own.pivot_table("significant", "window", "variable", sort=False)


def drifting(seed: int) -> pd.DataFrame:
    rates = 10 * drift(600, 200, np.random.default_rng([seed, 1]), size=0.5)
    recording = planted(rat(600, seed), {("OFC", "untuned"): rates}, seed=seed)
    return circuit.analyze(recording, seed=seed, progress=False).units.assign(population="untuned")


def tuned(seed: int) -> pd.DataFrame:
    recording = two_step_cells(rat(600, seed), 25, seed)
    return tests(circuit.analyze(recording, seed=seed, progress=False), recording)


if __name__ == "__main__":
    cells, simulated = pd.concat(map(tuned, range(PLANTED_SESSIONS))), []
    for seed in range(CIRCUIT_SESSIONS):
        recording = circuit.simulate("two-step", "rate", TRIALS, seed, progress=False)
        recording = some_units(recording, np.flatnonzero(recording.units["area"].isin(AREAS)))
        result = circuit.analyze(recording, seed=seed, progress=False)
        simulated.append(tests(result, recording))
    found = pd.concat(simulated)
    count = len(found.query("population == 'untuned' and variable == 'model_based'"))
    write_results(
        "two_step_units",
        "Two-step units",
        [
            f"The rate circuit: {CIRCUIT_SESSIONS} sessions of {TRIALS:,} trials. Planted cells: "
            f"{PLANTED_SESSIONS} sessions of 600 trials, each with 25 drifting Poisson cells of each kind, so a "
            "share of 0.05 has a standard error of 0.014. The "
            "analysis sees only spikes and trials. "
            "Tables give the share of units with p ≤ 0.05. Those by population show the values at the third poke, "
            "reward at the fourth, and the two history indices. The figure and the ensemble test are of the circuit's "
            "last session.",
            "A cell that codes one port's value is a `choice_value` cell, because the planner's left minus right is a "
            "multiple of that value when both ports are updated.",
        ],
        {
            "circuit": ("The circuit's populations", shares(found, ["area", "population"]).sort_index()),
            "circuit_untuned": (
                f"The circuit's {count} untuned cells at each poke (target: at most 0.07)",
                untuned(found),
            ),
            "ensembles": ("|t| for model-based minus |t| for model-free", result.indices.tests),
            "planted": ("Planted cells", shares(cells, ["population"])),
            "planted_untuned": (
                f"{200 * PLANTED_SESSIONS:,} more planted cells that only drift (log rate: SD 0.5, over 50 trials)",
                untuned(pd.concat(map(drifting, range(PLANTED_SESSIONS)))),
            ),
        },
        {"time_course": time_course_figure(result.time_course)},
    )
