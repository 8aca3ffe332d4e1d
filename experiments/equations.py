"""How do the equations behave, and what would the paper's printed ones do?"""

import numpy as np
import pandas as pd

import circuit
from circuit.agents.game import play
from circuit.agents.pst import ValueModel
from circuit.paradigms.problem_solving.task import ProblemSolvingTask
from experiments._agents import summarise
from experiments._results import write_results

rng, task = np.random.default_rng(0), ProblemSolvingTask()


def measure(trials):
    q = trials[["q_0", "q_1", "q_2", "q_3"]]
    means = trials.assign(contrast=trials["beta"] * (q.max(axis=1) - q.min(axis=1))).groupby("phase")
    chosen = trials[["p_0", "p_1", "p_2", "p_3"]].to_numpy()[np.arange(len(trials)), trials["choice"]]
    summary = summarise(trials, "pst")
    return {
        "search length": summary["search_length"],
        "repetition accuracy": summary["repetition_accuracy"],
        **{
            f"{name}, {phase}": means[column].mean()[phase]
            for column, name in {"beta": "β", "contrast": "contrast"}.items()
            for phase in ("search", "repetition")
        },
        "normalised likelihood": np.exp(np.log(chosen).mean()),
    }


conditions = {
    "default": {},
    "MV clamped at 0.25": {"clamp_mv": 0.25},
    "MV clamped at 1": {"clamp_mv": 1},
    "strong-gain": ValueModel.presets["strong-gain"],
    "forgetting": ValueModel.presets["forgetting"],
}
reference = [
    {"condition": name} | measure(play(task, ValueModel(**values), 300_000, rng).query("problem < 30_000"))
    for name, values in conditions.items()
]

# With RPE = Q − r, every update changes sign, and the two rates of MV change places.
printed = {
    "corrected": {},
    "eq. 1 as printed": {"alpha": -0.9, "alpha_plus": 0.25, "alpha_minus": -2.5},
    "eq. 4 as printed": {"alpha_minus": -0.25},
}
errors = []
for name, values in printed.items():
    trials = pd.concat(play(task, ValueModel.model_construct(**values), 50, rng).assign(session=k) for k in range(1000))
    first_errors = trials[(trials["reward"] == 0) & ~trials.duplicated(["session", "problem"])]
    errors.append(
        {
            "equations": name,
            "repetition accuracy": summarise(trials, "pst")["repetition_accuracy"],
            "change in MV after a problem's first error": (first_errors["mv_after"] - first_errors["mv"]).mean(),
        }
    )

example = play(task, ValueModel(**ValueModel.presets["forgetting"]), 100, rng)
write_results(
    "equations",
    "The behaviour of the equations",
    [
        "Contrast is the range of β·Q over the targets. It rises about fourfold from search to repetition whether "
        "or not MV is clamped, because Q itself spreads. So a rise in selectivity does not show gain modulation.",
        "As printed, eq. 1 unlearns the rewarded target, and eq. 4 lowers MV after errors. The figure is the "
        "counterpart of the paper's figure 3, under the preset `forgetting`, with ω₁ fitted to its choices.",
    ],
    tables={
        "reference": ("30,000 problems in each condition", pd.DataFrame(reference)),
        "printed": ("The printed equations, over 1,000 sessions of 50 trials", pd.DataFrame(errors)),
    },
    figures={
        "session": circuit.fit(
            example, model=circuit.Model("true", ["omega1"], ValueModel.presets["forgetting"])
        ).plot_session()
    },
)
