"""Does a gain that MV sets help in a bandit, can its models be recovered, and does a real mouse have one?"""

import numpy as np
import pandas as pd

import circuit
from circuit.agents.game import Game
from circuit.analysis.behaviour.verdicts import comparison_totals
from circuit.page.style import GREY, figure
from experiments._agents import MOUSE, against_truth, foragers
from experiments._data import real_data
from experiments._results import write_results

SWITCHES = (0, 0.005, 0.02, 0.05, 0.1, 0.2)
SESSIONS, TRIALS = 400, 500
ALPHAS, BETAS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1), (5, 10, 20)
STEPS = {"published steps": {}, "strong-gain": {"alpha_minus": 1}}


def reward_rates(task, agent, seed, sessions=SESSIONS):
    """Every agent meets the same sessions."""
    return np.array(
        [Game(task, agent, TRIALS, np.random.default_rng([seed, k])).advance(TRIALS) for k in range(sessions)]
    )


def gain_against(task, agent, rival):
    change = 100 * (reward_rates(task, agent, 1) - reward_rates(task, rival, 1))
    return {"change": change.mean(), "se": change.std(ddof=1) / np.sqrt(len(change))}


def best(task, **held):
    """Chosen on other sessions than those that score it."""
    agents = [circuit.MetaLearner(alpha=alpha, omega1=beta, **held) for alpha in ALPHAS for beta in BETAS]
    return max(agents, key=lambda agent: reward_rates(task, agent, 2, 60).mean())


def volatility():
    for switch in SWITCHES:
        task = circuit.BanditTask(switch=switch)
        steady = best(task, clamp_mv=0)
        for name, steps in STEPS.items():
            agent = circuit.MetaLearner(**steps)
            mean_beta = circuit.simulate(task, "equations", 50_000, agent=agent).trials["true_beta"].mean()
            rivals = {
                "its own mean β": (agent, agent.but(omega1=mean_beta * (1 + np.exp(-5)), clamp_mv=0)),
                "both with their best α and β": (best(task, **steps), steady),
            }
            yield from (
                {"switch": switch, "MV": name, "against": each} | gain_against(task, *pair)
                for each, pair in rivals.items()
            )


def recovery():
    rng = np.random.default_rng(0)
    for trials in (100, 500):
        agents = [circuit.QLearner(alpha=rng.uniform(0.1, 0.9), beta=rng.uniform(1, 8)) for _ in range(400)]
        intervals = circuit.fit(foragers(agents, trials, rng), model="q-learning").intervals
        for name, rows in against_truth(intervals, dict(enumerate(map(dict, agents)))).groupby("parameter"):
            yield {
                "trials": trials,
                "parameter": name,
                "rank correlation": rows["truth"].corr(rows["estimate"], method="spearman"),
                "covered": rows["covered"].mean(),
            }


changes = pd.DataFrame(volatility())
canvas, panels = figure(1, 2, sharey=True)
for ax, (against, rows) in zip(panels, changes.groupby("against", sort=False), strict=True):
    for name, line in rows.groupby("MV", sort=False):
        ax.errorbar(range(len(line)), line["change"], 1.96 * line["se"], marker="o", markersize=3, label=name)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set_xticks(range(len(SWITCHES)), SWITCHES)
    ax.set(xlabel="Probability of a switch per trial")
    ax.set_title(f"Against a constant β: {against}")
panels[0].set_ylabel("Extra rewards per 100 trials")
panels[0].legend()

mouse = circuit.fit(real_data("other_labs_nwb", "mouse_foraging.nwb"), model="q-learning", columns=MOUSE)
models = mouse.comparison.set_index("model")[["n_parameters", "log_likelihood"]].join(
    comparison_totals(mouse.comparison)
)
write_results(
    "bandit",
    "The bandit",
    [
        f"The meta-learner plays {SESSIONS} sessions of {TRIALS} trials, with two options that pay with 0.8 and 0.2. "
        "Its rival has a constant β and meets the same sessions. In the first comparison, both have the published α of "
        "0.9, and the rival has the meta-learner's mean β. In the second, each has the α and the ceiling on β that "
        "earn it most at that volatility. Bars are 95% intervals.",
        f"The mouse is one session of {mouse.estimates['n_trials'][0]} choices (Allen Institute for Neural Dynamics). "
        "Differences are from `q-learning`, and `delta_cv` is in held-out log-likelihood.",
    ],
    {
        "volatility": ("Extra rewards per 100 trials with MV", changes),
        "mouse": ("The mouse", models),
        "recovery": ("Q-learning's 95% intervals, in 400 simulated animals", pd.DataFrame(recovery())),
    },
    {"volatility": canvas},
    "CIRCUIT_DATA=... python -m experiments.bandit",
)
