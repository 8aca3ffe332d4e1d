"""Do naive agents learn how to learn, can a day's parameters drive the circuit, and can the next day be forecast?"""

import numpy as np
import pandas as pd

import circuit
from circuit.commands.parallel import simulate_each
from circuit.report.across_days import forecast_tests
from circuit.report.days import days_figure
from circuit.simulation.config import resolve
from experiments._agents import foragers, rat_file
from experiments._results import write_results
from experiments._scores import NO_UNITS

DAYS = [1, 5, 10, 20, 40]
STABLE = {"probabilities": [0.6, 0.35, 0.35, 0.35], "switch": 0}

learners = circuit.pretrain()
stable = circuit.pretrain(task="bandit", set=STABLE)
volatile = circuit.pretrain(task="bandit", set=STABLE | {"probabilities": [0.9, 0.1, 0.1, 0.1], "switch": 0.05})
bandits = pd.concat(
    {"stable and noisy": stable.medians.loc[DAYS], "volatile and clear": volatile.medians.loc[DAYS]}, names=["bandit"]
)
seeds = pd.DataFrame(
    [
        {
            "seed": seed,
            "α, day 1": own["alpha"][1],
            "α, day 40": own["alpha"][40],
            "accuracy, day 40": own["repetition_accuracy"][40],
        }
        | {"α, day 40, stable bandit": circuit.pretrain(task="bandit", set=STABLE, seed=seed).medians["alpha"][40]}
        for seed in range(1, 6)
        if (own := circuit.pretrain(seed=seed).medians) is not None
    ]
)

summarise = circuit.ProblemSolvingTask().summarise
driven = pd.MultiIndex.from_product([[1, 5, 40], ["equations", "rate"]], names=["day", "level"])
configs = [
    resolve(level=level, trials=3000, set=learners.parameters(day) | (NO_UNITS if level == "rate" else {}))
    for day, level in driven
]
circuits = pd.DataFrame(simulate_each(configs, lambda recording: summarise(recording.trials)), driven)

fits = {
    "learners, problem solving": circuit.fit(learners.trials, model="partial-reset", across_days=True),
    "learners, volatile bandit": circuit.fit(volatile.trials, model="q-learning", across_days=True),
    "six rats": circuit.fit(rat_file(), across_days=True),
}
scores = ["followed", "yesterday", "all_earlier"]
totals = {name: fit.forecasts[["n_trials", *scores]].sum() for name, fit in fits.items()}
forecasts = pd.DataFrame({name: np.exp(each[scores] / each["n_trials"]) for name, each in totals.items()}).T
forecasts["verdict"] = [fit.findings["forecast"].verdict().label for fit in fits.values()]
tests = pd.concat(
    {name: forecast_tests(fit.forecasts).set_index("baseline") for name, fit in fits.items()}, names=["data"]
)
rats = (
    fits["six rats"]
    .forecasts.groupby("subject")
    .agg(sessions=("day", "size"), **{name: (name, "sum") for name in scores})
)
truth = learners.days.rename(columns={"agent": "subject"}).astype({"subject": str})
found = (
    fits["learners, problem solving"]
    .days.astype({"subject": str})
    .merge(truth, on=["subject", "day"], suffixes=("", "_true"))
)
recovered = pd.DataFrame(
    {
        "parameter": name,
        "rank correlation": found[name].corr(found[f"{name}_true"], method="spearman"),
        "median absolute error": (found[name] - found[f"{name}_true"]).abs().median(),
        "covered": found[f"{name}_true"].between(found[f"{name}_low"], found[f"{name}_high"]).mean(),
    }
    for name in ("alpha", "omega1", "reset")
)


def covered_when_right(animals=40, days=20):
    """Q-learners whose α and β rise from day to day, so that the fitted model is the true one."""
    course = pd.DataFrame({"alpha": np.linspace(0.15, 0.7, days), "beta": np.geomspace(2, 7, days)})
    agents, rng = [circuit.QLearner(**day) for day in course.to_dict("records")], np.random.default_rng(0)
    trials = pd.concat(
        foragers(agents, 300, rng).rename(columns={"subject": "session"}).assign(subject=k) for k in range(animals)
    )
    days = circuit.fit(trials, model="q-learning", compare=False, across_days=True).days
    true = course.iloc[days["day"] - 1].set_axis(days.index)
    return pd.DataFrame(
        {"parameter": name, "covered": true[name].between(days[f"{name}_low"], days[f"{name}_high"]).mean()}
        for name in course
    )


write_results(
    "pretraining",
    "Learning to learn",
    [
        "20 naive agents play 40 days of 600 trials, and tune their parameters from reward alone. The tables give "
        "their medians. The rule and its step sizes are built in, and are the same in every task. Where the parameters "
        "end up emerges from the task.",
        "Forecasts are of each session but an animal's first, from its earlier sessions alone. The learners are the "
        "agents above, whose true parameters also jitter within a day. The fitted models are `partial-reset`, "
        "`q-learning`, and the default mixture for the rats. One rat has a single session, and so no forecast.",
    ],
    {
        "problem_solving": ("The problem-solving task", learners.medians.loc[DAYS]),
        "bandits": ("Two bandits with four options", bandits.drop(columns=["win_stay", "lose_shift"])),
        "seeds": ("Other seeds", seeds),
        "circuits": ("A day's median parameters in the circuit, 3,000 trials", circuits),
        "forecasts": ("Held-out likelihood per choice", forecasts.rename_axis("data")),
        "forecast_tests": ("Following against each baseline, in log-likelihood", tests.drop(columns="median tested")),
        "rats": ("Each rat's held-out log-likelihood", rats),
        "recovered": (
            "Followed parameters against the learners' daily means. The model lacks their jitter and their MV steps",
            recovered,
        ),
        "covered": (
            "95% intervals where the model is right: 40 Q-learners, 20 days of 300 trials",
            covered_when_right(),
        ),
    },
    {"days": days_figure(learners.days, [*learners.tuned, "repetition_accuracy"], "agent")},
    "CIRCUIT_DATA=... python -m experiments.pretraining",
)
