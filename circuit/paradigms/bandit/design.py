"""An agent's variables as regressors, with the plain events that would otherwise pass for them."""

import numpy as np
import pandas as pd

from circuit.agents.agent import Agent
from circuit.analysis.units.design import DRIFT, SLOW_RATE, Design, reaction_times, slow_waves, traces
from circuit.analysis.windows import POST

TRACE_RATES = (1.0, 0.5, 0.2)  # together they come close to a trace of any rate
NAMES = {"q": "Q", "mv": "MV", "rpe": "RPE"}
UNTESTED = ("beta",)  # the meta-learner's is MV on another scale


def agent_design(trials: pd.DataFrame, latents: pd.DataFrame, agent: type[Agent], options: int, window: str) -> Design:
    """Before feedback: each variable at the choice, and the chosen option's share of the first that has one for each.

    After feedback, what the agent works out then takes that share's place. With reward held fixed, the two are one
    for a prediction error, and the updated variables would make it an exact sum of the others.
    """
    made = trials["choice"].to_numpy() >= 0
    trials, latents = trials[made], latents[made]
    chosen = trials["choice"].to_numpy()[:, None] == np.arange(options)
    kinds = {
        name: kind
        for name, kind in agent.variables.items()
        if name not in UNTESTED and {name, f"{name}_0"} & set(latents)
    }
    at_feedback = [name for name, kind in kinds.items() if kind == "feedback" and window == POST]
    columns, groups = dict[str, np.ndarray](), dict[str, list[str]]()
    controls = _plain_events(trials, chosen, agent)
    for name, kind in kinds.items():
        title = NAMES.get(name, name)
        if kind == "option":
            values = latents[[f"{name}_{option}" for option in range(options)]]
            # The mean over options follows the reward rate, so a variable is tested on its differences. Least squares
            # then gives the other options a share of a cell's slope on one. The scale puts it back.
            columns |= {column: each.to_numpy() * (1 - 1 / options) for column, each in values.items()}
            groups[title], controls[f"mean_{name}"] = list(values), values.mean(axis=1).to_numpy()
            slow = traces(list(values.to_numpy().T), SLOW_RATE)
            controls |= {f"{DRIFT}_{name}_{option}": each for option, each in enumerate(slow.T)}
            controls[f"{DRIFT}_chosen_{name}"] = slow[chosen]
            if not at_feedback and "chosen value" not in groups:
                columns["chosen_value"], groups["chosen value"] = values.to_numpy()[chosen], ["chosen_value"]
        elif kind == "trial" or name in at_feedback:
            columns[name], groups[title] = latents[name].to_numpy(), [name]
            if kind == "trial":
                controls[f"{DRIFT}_{name}"] = traces([columns[name]], SLOW_RATE)[:, 0]
    groups |= {"choice": [f"choice_{option}" for option in range(1, options)]} | (
        {"reward": ["reward"]} if window == POST else {}
    )
    table = pd.DataFrame(controls | columns, np.flatnonzero(made)).astype(float).reindex(np.arange(len(made)))
    return Design(table, groups)


def variables_alone(
    trials: pd.DataFrame, latents: pd.DataFrame, agent: type[Agent], options: int, window: str
) -> Design:
    """As the paper does it: the same variables, with nothing held fixed."""
    columns, groups = agent_design(trials, latents, agent, options, window)
    groups = {title: names for title, names in groups.items() if title not in ("choice", "reward")}
    columns = columns[[name for names in groups.values() for name in names]]
    unscaled = {
        name: each.mask(each.notna(), latents[name].to_numpy()) for name, each in columns.items() if name in latents
    }
    return Design(columns.assign(**unscaled), groups)


def _plain_events(trials: pd.DataFrame, chosen: np.ndarray, agent: type[Agent]) -> dict[str, np.ndarray]:
    """This trial's events, traces of earlier choices and rewards, and whether this choice agrees with those."""
    choice, reward = chosen - 1 / chosen.shape[1], trials["reward"].to_numpy() - 0.5
    reaction = reaction_times(trials)
    events = {"reward": reward + 0.5, "reaction": (reaction - reaction.mean()).fillna(0).to_numpy()}
    each_option = {"choice": choice, "reward_by_choice": choice * reward[:, None]}
    for name in sorted({*agent.cues, *agent.outcomes} - {"choice", "reward"}):
        events[f"seen_{name}"] = seen = agent.seen(trials, name)
        each_option[f"{name}_by_choice"] = choice * (seen - seen.mean())[:, None]
    each_option["last_rewarded_choice"] = last = traces(list(each_option["reward_by_choice"].T), 1.0)
    events["win_stay"] = last[chosen]
    for rate in TRACE_RATES:
        each_option[f"habit_{rate}"] = habit = traces(list(choice.T), rate)
        events |= {f"stay_{rate}": habit[chosen], f"reward_rate_{rate}": traces([reward], rate)[:, 0]}
    events |= {f"{name}_{k}": values[:, k] for name, values in each_option.items() for k in range(1, chosen.shape[1])}
    return events | slow_waves(len(trials))
