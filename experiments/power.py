"""How many units and trials does a real experiment need?"""

import circuit
from circuit.report.power import needed_table, power_figure
from experiments._results import write_results

if __name__ == "__main__":
    results = {
        "published": ("Published constants", circuit.power()),
        "strong_gain": ("strong-gain", circuit.power(trials=(250, 500, 1000, 2000), sessions=3, preset="strong-gain")),
    }
    write_results(
        "power",
        "Units and trials needed",
        "`circuit power` with its defaults (first figure), and under `strong-gain` (second). Units are DLPFC cells of "
        "any tuning from the rate circuit, recorded together. Selectivity rises with MV clamped too, so detecting it "
        "says nothing about gain. Counts of sessions are extrapolated, and take new units in each.",
        {
            f"{name}_needed": (f"{title}: trials for 80% power", needed_table(result.table))
            for name, (title, result) in results.items()
        }
        | {name: (f"{title}: each size", result.table) for name, (title, result) in results.items()},
        {name: power_figure(result.table) for name, (_, result) in results.items()},
    )
