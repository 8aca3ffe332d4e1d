"""Do the problem-solving task's 95% intervals hold the truth 95% of the time?"""

import numpy as np
import pandas as pd

import circuit
from circuit.agents.pst import ValueModel, latents
from experiments._agents import against_truth, constants, monkey
from experiments._results import write_results

rng = np.random.default_rng(0)
ANIMALS = 200
INTERIOR = {"alpha": 0.6, "forgetting": 0.15, "shift": 0.4, "omega1": 6}
RULES = {"full": {"model": "full"}, "partial-biases": {}, "--no-biases": {"biases": False}}
CASES = [
    ("default", {}, 3000),
    ("forgetting", ValueModel.presets["forgetting"], 3000),
    ("off the bounds", INTERIOR, 3000),
    ("default", {}, 500),
    ("off the bounds", INTERIOR, 500),
]


def log_likelihood(trials, model):
    p = latents(trials, model)[["p_0", "p_1", "p_2", "p_3"]].to_numpy()
    return np.log(p[np.arange(len(p)), trials["choice"]]).sum()


def by_parameter(intervals, model, column):
    rows = against_truth(intervals, dict.fromkeys(range(ANIMALS), constants(model)))
    return rows.groupby("parameter", sort=False)[column]


coverage = []
for name, values, trials in CASES:
    model = ValueModel(**values)
    animals = [monkey(model, trials, rng, subject=subject) for subject in range(ANIMALS)]
    fit = circuit.fit(pd.concat(animals))
    gained = fit.estimates["log_likelihood"] - [log_likelihood(each, model) for each in animals]
    covered = by_parameter(fit.intervals, model, "covered").mean().to_dict()
    coverage.append({"animal": name, "trials": trials} | covered | {"least gain over the truth": gained.min()})

carried = []
for name, q0 in {"no bias": 0.4, "mild bias": (0.5, 0.4, 0.35, 0.35)}.items():
    model = ValueModel(**INTERIOR, q0=q0)
    data = pd.concat(monkey(model, 1000, rng, subject=each, session=k) for each in range(50) for k in (1, 2))
    for rule, options in RULES.items():
        intervals = circuit.fit(data, **options).intervals.query("parameter != 'carry'")
        second = intervals.groupby(["subject", "parameter"]).tail(1)
        medians, covered = (by_parameter(second, model, column) for column in ("estimate", "covered"))
        row = {"animal": name, "fit": rule}
        carried.append(row | covered.mean().to_dict() | {"median q0": medians.median()["q0"]})

write_results(
    "interval_coverage",
    "Coverage of the 95% intervals in the problem-solving task",
    [
        f"Each entry is the share of {ANIMALS} simulated sessions whose interval holds the generating value; its "
        "standard error is about 0.015. A true value on a bound, such as `forgetting` = 0, can be missed on one side "
        "only, so its expected coverage is 0.975. The gain is the fitted log-likelihood less that of the generating "
        "parameters, and must not be negative. “Off the bounds” is "
        + ", ".join(f"`{name}` {value}" for name, value in INTERIOR.items())
        + ".",
        "The second table shows the cost of the paper's rule (`full`), which sets Q0 in proportion to the "
        "previous session's first choices. Those "
        "shares are noisy, and the softmax has already amplified them, so the rule overstates the biases. The fit "
        "lowers `q0` (truly 0.4) to make up for it, and the intervals do not allow for that. The mild bias is "
        "Q0 = 0.5, 0.4, 0.35, 0.35. The default, `partial-biases`, fits the strength of the biases too.",
    ],
    tables={
        "coverage": ("First sessions", pd.DataFrame(coverage)),
        "carried_biases": ("Second sessions of 1,000 trials, in 50 animals", pd.DataFrame(carried)),
    },
)
