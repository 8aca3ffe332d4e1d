"""Does the analysis of two-step units find what the circuit's populations code, and only that?"""

import pandas as pd

import circuit
from circuit.commands.analyze_result import Analysis
from circuit.recording.recording import Recording
from circuit.report.timecourse import time_course_figure
from experiments._results import write_results

CIRCUIT_SESSIONS, TRIALS = 10, 1200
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


if __name__ == "__main__":
    simulated = []
    for seed in range(CIRCUIT_SESSIONS):
        recording = circuit.simulate("two-step", "rate", TRIALS, seed, progress=False)
        recording = recording[:, recording.units["area"].isin(AREAS)]
        result = circuit.analyze(recording, seed=seed, progress=False)
        simulated.append(tests(result, recording))
    found = pd.concat(simulated)
    count = len(found.query("population == 'untuned' and variable == 'model_based'"))
    write_results(
        "two_step_units",
        "Two-step units",
        [
            f"The rate circuit: {CIRCUIT_SESSIONS} sessions of {TRIALS:,} trials. The analysis sees only spikes and "
            "trials. Tables give the share of units with p ≤ 0.05. Those by population show the values at the "
            "third poke, reward at the fourth, and the two history indices. The figure and the ensemble test are of "
            "the circuit's last session. Planted cells are among the [impostors](../impostors/README.md).",
            "A cell that codes one port's value is a `choice_value` cell, because the planner's left minus right is a "
            "multiple of that value when both ports are updated.",
        ],
        {
            "circuit": ("The circuit's populations", shares(found, ["area", "population"]).sort_index()),
            "circuit_untuned": (
                f"The circuit's {count} untuned cells at each poke (target: at most 0.07)",
                untuned(found),
            ),
            "ensembles": (
                "The model-based index squared less the model-free index squared, in Hz²",
                result.indices.tests,
            ),
        },
        {"time_course": time_course_figure(result.time_course)},
    )
