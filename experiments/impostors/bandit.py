"""Bandits: the units' variables, "Coding found", a gain that MV sets, and parameters that change over days."""

from functools import partial

import numpy as np

import circuit
from circuit.agents.game import play
from circuit.analysis.behaviour.verdicts import comparison_totals
from circuit.analysis.windows import POST, PRE
from experiments._agents import foragers
from experiments._planted import cells, drift
from experiments.impostors import Claim, Trial
from experiments.impostors._counts import counted

ANIMALS = (
    circuit.QLearner(alpha=0.4, beta=5),
    circuit.QLearner(alpha=0.15, beta=6, stickiness=0.7),
    circuit.QLearner(alpha=0.6, beta=3, forgetting=0.2),
)
TESTED = [(PRE, "Q"), (PRE, "chosen value"), (POST, "RPE")]
WORST = ("choice", "stay")  # the cells for which a p of 0.05 is furthest off
# Counts have no times, so a cell that follows the chosen value is also one that follows RPE, with reward held fixed.
DESERVES = {"Q": {"Q"}, "chosen value": {"chosen value", "RPE"}, "RPE": {"chosen value", "RPE"}}


def tunings(trials, options):
    """Each kind's mean count."""
    chosen, reward = 1.0 * (trials["choice"] == 0), trials["reward"]
    last, last_reward = chosen.shift(fill_value=0), reward.shift(fill_value=0)
    values = trials[[f"q_{option}" for option in range(options)]].to_numpy()
    return {
        "Q": 2 + 8 * trials["q_0"],
        "chosen value": 2 + 8 * values[np.arange(len(trials)), trials["choice"]],
        "RPE": 6 + 5 * trials["rpe"],
        "choice": 2 + 8 * chosen,
        "reward": 2 + 6 * reward,
        "rewarded choice": 3 + 6 * chosen * reward,
        "last choice": 3 + 5 * last,
        "last reward": 3 + 5 * last_reward,
        "last choice, if rewarded": 3 + 5 * last * last_reward,
        "stay": 3 + 5 * (trials["choice"] == trials["choice"].shift()),
        "habit": 2 + 8 * last.ewm(alpha=0.1).mean(),
        "reward rate": 2 + 8 * last_reward.ewm(alpha=0.3).mean(),
        "untuned": 5 + 0 * chosen,
    }


def units(seed, trials=600, count=20, options=2):
    rng = np.random.default_rng([seed, 1])
    task = circuit.BanditTask(probabilities=(0.8, 0.2, 0.4)[:options])
    played = play(task, ANIMALS[seed % len(ANIMALS)], trials, rng)
    means = {
        kind: cells(each, count) * drift(trials, count, rng, 0.4) for kind, each in tunings(played, options).items()
    }
    tests = circuit.analyze(counted(played, means, rng), task="bandit", seed=seed, progress=False).units
    tests = tests.query("design == 'controlled'")
    labelled = [name in label.split(", ") for name, label in zip(tests["variable"], tests["label"], strict=True)]
    shares = tests.assign(label=labelled).groupby(["area", "window", "variable"])[["label", "significant"]].mean()
    return {
        Claim(
            f"bandit {measure} {name}",
            f"{kind} cells, {options} options",
            "true case" if name in DESERVES.get(kind, ()) else "impostor",
        ): shares.at[(kind, window, name), measure]
        for kind in means
        for window, name in TESTED
        for measure in shares
        if measure == "label" or kind in WORST
    }


def coding_found(seed, trials=400, count=100):
    rng = np.random.default_rng([seed, 2])
    played = play(circuit.BanditTask(), ANIMALS[seed % len(ANIMALS)], trials, rng)
    gains = {"apart": drift(trials, count, rng, 0.8), "together": cells(drift(trials, 1, rng, 0.4)[:, 0], count)}
    verdicts = {
        name: circuit.analyze(
            counted(played, {"ACC": 5 * each}, rng), task="bandit", seed=seed, progress=False
        ).verdicts["coding"]
        for name, each in gains.items()
    }
    return {
        Claim("Coding found in a bandit", f"untuned cells that drift {name}"): each.tone == "yes"
        for name, each in verdicts.items()
    }


def changing_gain(seed, trials=1000):
    """Meta-learning is shown where it predicts held-out choices better than Q-learning with all its variants."""
    rng, earned = np.random.default_rng([seed, 3]), {}
    animals = {
        "a Q-learner": ANIMALS[0],
        "a sticky Q-learner": ANIMALS[1],
        "two learning rates": circuit.QLearner(alpha=0.7, alpha_loss=0.2),
        "strong-gain": circuit.MetaLearner(alpha=0.3, q0=0.5, alpha_minus=2),
    }
    for name, agent in animals.items():
        fit = circuit.fit(
            foragers([agent], trials, rng),
            model="q-learning+two-rates+forgetting+stickiness+bias",
            compare="meta-learning+steps",
        )
        kind = "true case" if name == "strong-gain" else "impostor"
        earned[Claim("meta-learning fits better", name, kind)] = (
            comparison_totals(fit.comparison)["standing"].iloc[1] == "better"
        )
    return earned


def changing_days(seed, days=12, trials=300):
    rng, earned = np.random.default_rng([seed, 4]), {}
    courses = {
        "a steady animal": [ANIMALS[0]] * days,
        "an animal whose gain grows": [ANIMALS[0].but(beta=beta) for beta in np.geomspace(1, 8, days)],
    }
    for name, agents in courses.items():
        trials_table = foragers(agents, trials, rng).rename(columns={"subject": "session"})
        verdict = circuit.fit(trials_table, model="q-learning", compare=False, across_days=True).verdicts["forecast"]
        earned[Claim("Following forecasts best", name, "impostor" if "steady" in name else "true case")] = (
            verdict.tone == "yes"
        )
    return earned


TRIALS = [
    Trial(units, 60),
    Trial(partial(units, options=3), 45),
    Trial(coding_found, 90),
    Trial(changing_gain, 100),
    Trial(changing_days, 100),
]
