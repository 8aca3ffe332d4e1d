"""Model fits: "Planning", the comparison of models, changes between conditions, and the interval of q0."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import circuit
from circuit.agents.pst import ValueModel
from circuit.paradigms.two_step.agent import Mixture
from experiments._agents import monkey, rat
from experiments.impostors import Claim, Trial

CHANGED = "Changed between conditions"
ALONE = {"beta_mb": 0, "beta_persev": 0}
MODEL_FREE = ALONE | {"beta_mf": 3.2}
# The agent, and each subject's trials.
NOT_PLANNERS = {
    "model-free, rate 0.2, 5,000 trials": (MODEL_FREE | {"alpha_mf": 0.2}, [5000]),
    "model-free, rate 0.6, 300 trials": (MODEL_FREE, [300]),
    "model-free, rate 1, 1,000 trials": (MODEL_FREE | {"alpha_mf": 1}, [1000]),
    "model-free, rate 0.05 and weight 10, 3,000 trials": (MODEL_FREE | {"alpha_mf": 0.05, "beta_mf": 10}, [3000]),
    "model-free, rate 0.1, with perseveration, 4 rats": (MODEL_FREE | {"alpha_mf": 0.1, "beta_persev": 1}, [600] * 4),
    "mostly model-free, with a weak planner": (MODEL_FREE | {"beta_mb": 0.8}, [1000]),
    "common-stay, uncommon-switch": (ALONE | {"beta_csus": 1.5}, [1000]),
    "perseveration": (ALONE | {"beta_persev": 2}, [600]),
    "a side bias": (ALONE | {"bias": 1}, [600]),
}
PLANNERS = {
    "the default planner, 1,000 trials": ({}, [1000]),
    "the one-port planner, 3,000 trials": ({"update_both_ports": False}, [3000]),
    "8 planners of 400 trials": ({}, [400] * 8),
}
MONKEY = {"alpha": 0.6, "forgetting": 0.15, "shift": 0.4, "omega1": 6}
MILD = (0.5, 0.4, 0.35, 0.35)


def planning(agents, kind, seed):
    rng, earned = np.random.default_rng(seed), {}
    for name, (values, lengths) in agents.items():
        data = pd.concat(rat(Mixture(**values), [trials], rng, subject=k) for k, trials in enumerate(lengths))
        earned[Claim("Planning", name, kind)] = verdict(data, "planning", compare=False).tone == "yes"
    return earned


def verdict(data, name, **options):
    return circuit.fit(data, progress=False, **options).verdicts[name]


def false_winners(seed):
    """Each animal is a special case of the default model: that one is right, and a simpler one is as good."""
    rng, earned = np.random.default_rng(seed), {}
    animals = {
        "a planner with perseveration, 300 trials": rat(Mixture(), [300], rng),
        "the default monkey, which does not forget, 500 trials": monkey(ValueModel(), 500, rng),
    }
    for name, data in animals.items():
        found = verdict(data, "comparison")
        earned[Claim("The fitted model is best", name)] = found.tone == "yes"
        earned[Claim("Another model fits better", name)] = found.tone == "no"
    return earned


def true_winners(seed):
    rng = np.random.default_rng(seed)
    mixed = rat(Mixture(beta_mf=2, beta_csus=0.7, beta_persev=1.5, bias=0.7), [6000], rng)
    one_port = rat(Mixture(update_both_ports=False, beta_mb=5), [4000], rng)
    return {
        Claim("The fitted model is best", "all five agents", "true case"): verdict(mixed, "comparison").tone == "yes",
        Claim("Another model fits better", "the one-port planner", "true case"): verdict(one_port, "comparison").tone
        == "no",
    }


def days(rng, drugs, trials, subject=0, effect=0.0, daily=0.0, trend=0.0):
    """A rat's sessions, one for each of `drugs`. Its weights vary between days with SD `daily`."""
    sessions = []
    for day, (drug, length) in enumerate(zip(drugs, np.broadcast_to(trials, len(drugs)), strict=True)):
        noise = rng.normal(0, daily, 2)
        model = Mixture(beta_mb=3.2 + effect * drug + trend * day + noise[0], bias=noise[1])
        sessions.append(rat(model, [length], rng, subject=subject, session=day, drug=drug))
    return pd.concat(sessions)


def monkeys(rng):
    model = ValueModel(**MONKEY, q0=(0.6, 0.4, 0.3, 0.3))
    sessions = product(range(10), enumerate((600, 150)))
    return pd.concat(monkey(model, trials, rng, subject=each, session=k, drug=k) for each, (k, trials) in sessions)


NO_EFFECT = {
    "one rat that varies between days, one day in each condition": lambda rng: days(rng, [0, 1], 300, daily=0.5),
    "one rat that varies between days, 6 days in turn": lambda rng: days(rng, [0, 1] * 3, 200, daily=0.5),
    "one rat that improves, 4 days and then 4": lambda rng: days(rng, [0] * 4 + [1] * 4, 100, trend=0.5),
    "one rat, with a sham on random trials": lambda rng: days(rng, [0], 600).assign(drug=rng.random(600) < 0.3),
    "2 rats that vary between days": lambda rng: pd.concat(days(rng, [0, 1], 300, k, daily=0.5) for k in range(2)),
    "10 biased monkeys, with a first session of 600 trials and a second of 150": monkeys,
}
EFFECT = {
    "one rat, beta_mb down by 1.7 on 6 of 12 days": lambda rng: days(rng, [0, 1] * 6, 400, effect=-1.7, daily=0.2),
    "6 rats, beta_mb down by 1.7": lambda rng: pd.concat(days(rng, [0, 1], 1000, k, -1.7) for k in range(6)),
}


def change_found(data):
    return verdict(data, "changes", condition="drug", compare=False)


def no_effect(seed):
    rng = np.random.default_rng(seed)
    earned = {Claim(CHANGED, name): change_found(study(rng)).tone == "yes" for name, study in NO_EFFECT.items()}
    steady = Claim("Earlier and later differ", "one steady rat, 600 trials and then 150")
    return earned | {steady: change_found(days(rng, [0, 1], [600, 150])).label == steady.verdict}


def effect(seed):
    rng = np.random.default_rng(seed)
    return {Claim(CHANGED, name, "true case"): change_found(study(rng)).tone == "yes" for name, study in EFFECT.items()}


def q0_missed(seed):
    rng, earned = np.random.default_rng(seed), {}
    for name, q0 in {"no spatial bias": 0.4, "mild spatial biases": MILD}.items():
        data = pd.concat(monkey(ValueModel(**MONKEY, q0=q0), 1000, rng, session=k) for k in (1, 2))
        interval = circuit.fit(data).select(session=2).intervals.set_index("parameter").loc["q0"]
        planted = f"the second session of a monkey with {name}"
        earned[Claim("The interval of q0 leaves out the truth", planted)] = not interval.low <= 0.4 <= interval.high
    return earned


TRIALS = [
    Trial(partial(planning, NOT_PLANNERS, "impostor"), 60),
    Trial(partial(planning, PLANNERS, "true case"), 15),
    Trial(false_winners, 80),
    Trial(true_winners, 10),
    Trial(no_effect, 80),
    Trial(effect, 10),
    Trial(q0_missed, 300),
]
