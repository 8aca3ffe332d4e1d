"""Do the ensemble tests keep their level when units drift and share noise? And do they find a real effect?"""

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.prediction_selectivity import ALL, VALUE
from circuit.analysis.selectivity import selectivity
from circuit.report.prediction_mv import verdict
from experiments._planted import behaviour, cells, drift
from experiments._results import write_results

TRIALS, UNITS = 600, 85


def populations(trials, rng):
    """Rates in Hz, trials by units. Only the last population's tuning differs between the phases."""
    repeating = (trials["phase"] == "repetition").to_numpy()[:, None]

    def tuned(depth):
        return 10 * np.exp(depth * rng.standard_normal((4, UNITS))[trials["choice"]])

    return {
        "untuned": tuned(0),
        "weakly tuned": tuned(0.06),
        "tuned": tuned(0.3),
        "untuned, drifting": tuned(0) * drift(TRIALS, UNITS, rng),
        "tuned, drifting": tuned(0.3) * drift(TRIALS, UNITS, rng),
        "weakly tuned, shared noise": tuned(0.06) * drift(TRIALS, 1, rng, memory=0.1),
        "weakly tuned, shared drift": tuned(0.06) * drift(TRIALS, 1, rng),
        "untuned, 5 Hz faster in repetition": tuned(0) + 5 * repeating,
        "tuning 20% deeper in repetition": tuned(0.3 * (1 + 0.2 * repeating)),
    }


def index_calibration(rng, ensembles=300):
    from scipy.stats import ttest_1samp

    rows = []
    for seed in range(ensembles):
        trials = behaviour(TRIALS, seed)
        rates = populations(trials, rng)
        found = selectivity(rng.poisson(np.hstack(list(rates.values())) / 2).astype(float), trials, seed)
        for place, name in enumerate(rates):
            units = slice(place * UNITS, (place + 1) * UNITS)
            test, naive = found.test(units), ttest_1samp(found.table["index"][units], 0).pvalue
            rows.append((name, test.mean, test.expected, test.p <= 0.05, naive <= 0.05))
    table = pd.DataFrame(rows, columns=["units", "mean index", "expected", "rejects", "the paper's t-test rejects"])
    return table.groupby("units", sort=False).mean().round(3).add(0.0)


def whole_analysis(rng, sessions=150):
    """ACC and DLPFC are alike: cells for the phase or the chosen target, with noise shared within each area."""
    rows = []
    for seed in range(sessions):
        trials = behaviour(300, seed)
        units = pd.DataFrame({"unit": range(160), "area": np.repeat(["ACC", "DLPFC"], 80)})
        phase = cells(6 + 4 * (trials["phase"] == "search"), 20)
        areas = [
            np.hstack([phase, 8 * np.exp(0.3 * rng.standard_normal((4, 60)))[trials["choice"]]])
            * drift(300, 1, rng, memory=2)
            for _ in range(2)
        ]
        recording = circuit.Recording(trials, units, counts=rng.poisson(np.hstack(areas) / 2))
        result = circuit.analyze(recording, seed=seed, progress=False)
        areas, shares = (
            table.query("design == 'controlled' and variable in ('Q', 'RPE', 'MV')")
            for table in (result.areas, result.proportions)
        )
        tests = result.selectivity_prediction.of_area()
        rows.append(
            {
                "areas differ": (areas["p"] <= 0.05).mean(),
                "areas differ, by plain χ²": (areas["p_independent"] <= 0.05).mean(),
                "a share is above chance": (shares["p"] <= 0.05).mean(),
                "prediction 1 is supported": verdict(result.mv_prediction).tone == "yes",
                "selectivity changes in all units": tests.at[ALL, "p"] <= 0.05,
                "selectivity changes in selective value units": VALUE in tests.index and tests.at[VALUE, "p"] <= 0.05,
            }
        )
    return pd.DataFrame(rows).astype(float).mean().rename_axis("false finding").to_frame("share of tests")


def main():
    rng = np.random.default_rng(0)
    write_results(
        "ensemble_tests",
        "Calibration of the ensemble tests",
        [
            f"The first table has 300 ensembles of {UNITS} Poisson units of each kind, on {TRIALS} trials from the "
            "equations, where search has fewer trials than repetition. Only the last kind has a real change of tuning.",
            "Drift alone gives untuned units a positive index, because repetition's trials of one target come in runs. "
            "A test against zero takes that for a rise, and it also takes shared noise for evidence.",
            "The second table runs the whole analysis on 150 sessions of 300 trials. Two areas of 80 units code only "
            "the phase or the chosen target, and each area has its own shared noise, so every finding is false.",
        ],
        tables={
            "selectivity": ("The selectivity index and its test, at the 5% level", index_calibration(rng)),
            "analysis": ("False findings of the whole analysis, at the 5% level", whole_analysis(rng)),
        },
    )


if __name__ == "__main__":
    main()
