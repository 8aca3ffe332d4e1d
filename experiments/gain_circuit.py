"""The gain test on ensembles of 85 of the circuit's DLPFC value cells."""

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.power import TESTS, detection_rates, experiments
from circuit.report.activity import some_units
from experiments._results import write_results

UNITS = 85
# Settings, sessions, and the lengths that each session is cut into.
CONDITIONS = {
    "MV clamped": ({"clamp_mv": 0.25}, 12, (1000, 2000)),
    "strong-gain": ({"preset": "strong-gain"}, 5, (500, 1000, 2000)),
    "published constants": ({}, 5, (1000, 2000, 3000, 6000)),
}


def session(settings: dict, lengths: tuple[int, ...], seed: int) -> pd.DataFrame:
    probe = {"units": 450, "vta_units": 0}
    recording = circuit.simulate(level="rate", trials=max(lengths), seed=seed, set=probe, progress=False, **settings)
    value_cells = (recording.units["area"] == "DLPFC") & (recording.units["population"] == "value")
    return experiments(some_units(recording, np.flatnonzero(value_cells)), [UNITS], lengths, seed)


if __name__ == "__main__":
    tables = {
        name: detection_rates([session(settings, lengths, 100 * place + seed) for seed in range(sessions)])
        for place, (name, (settings, sessions, lengths)) in enumerate(CONDITIONS.items())
    }
    table = pd.concat(tables, names=["condition"]).reset_index("condition").reset_index(drop=True)
    table = table[table["test"] == TESTS[1]].drop(columns=["test", "units"]).rename(columns={"rate": "rejects"})
    write_results(
        "gain_circuit",
        "The gain test on the circuit",
        f"The rate circuit plays the standard task. Each experiment is {UNITS} DLPFC value cells on one stretch of "
        "trials, with the model fitted to that stretch's choices. `rejects` is the share with p ≤ 0.05, and `z` the "
        "mean normal score of p. Ensembles on the same stretch share noise, so the 95% interval counts only stretches. "
        "The targets are at most 7% with MV clamped, and at least 80% under `strong-gain` within 2,000 trials.",
        {"rejections": ("Share of experiments that find gain modulation", table)},
    )
