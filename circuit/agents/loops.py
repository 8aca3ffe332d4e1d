"""The loops over trials, for any agent. `compiled.py` makes a copy of this file for each, and supplies `_parts`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

_parts: dict[str, Any]
OPTIONS: int = _parts["options"]  # noqa: F821
_compile: Callable = njit(cache=True, error_model="numpy")
start, choose, learn, begin_trial, end_trial = _parts["functions"]  # noqa: F821


@_compile
def log_odds(agents: np.ndarray, cues: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Agents by options after the first by trials: the log-odds of each option against the first."""
    out, fresh = np.empty((len(agents), OPTIONS - 1, len(cues))), agents.copy()
    for t in range(len(cues)):
        shown, event = cues[t], events[t]
        # The agents take turns, so that the processor can work on one while it waits for another's result.
        for k in range(len(agents)):
            agent = agents[k]
            if shown.new_session:
                agents[k] = fresh[k]
                start(agent)
            choose(agent, shown, agent.logits)
            for option in range(1, OPTIONS):
                out[k, option - 1, t] = agent.logits[option] - agent.logits[0]
            if event.choice >= 0:
                learn(agent, event)
    return out


@_compile
def trace(agents: np.ndarray, cues: np.ndarray, events: np.ndarray, at_choice: np.ndarray, after: np.ndarray) -> None:
    """Keep the agent as it is at each choice, and after each feedback."""
    agent, fresh = agents[0], agents.copy()
    for t in range(len(cues)):
        if cues[t].new_session:
            agents[0] = fresh[0]
            start(agent)
        choose(agent, cues[t], agent.logits)
        at_choice[t] = agent
        if events[t].choice >= 0:
            learn(agent, events[t])
        after[t] = agent


@_compile
def play(
    agents: np.ndarray,
    tasks: np.ndarray,
    lists: np.ndarray,
    cues: np.ndarray,
    events: np.ndarray,
    forced: np.ndarray,
    lots: np.ndarray,
    log: np.ndarray,
    first: int,
    last: int,
) -> bool:
    """Play the trials from `first` up to `last`. Returns whether the agent's logits stayed finite."""
    agent, task, shown, event, odds = agents[0], tasks[0], cues[0], events[0], np.empty(OPTIONS)
    for t in range(first, last):
        begin_trial(task, lists, t, shown)
        shown.new_session = t == 0
        if t == 0:
            start(agent)
        choose(agent, shown, agent.logits)
        best, total = agent.logits[0], 0.0
        for option in range(1, OPTIONS):
            best = max(best, agent.logits[option])
        for option in range(OPTIONS):
            total += np.exp(agent.logits[option] - best)
            odds[option] = total
        if not total >= 1:
            return False
        lot, choice = (lots[t] if OPTIONS > 2 else 1 - lots[t]) * total, 0  # of two, a low lot picks the right
        for option in range(OPTIONS - 1):
            choice += odds[option] <= lot
        event.choice = choice if forced[t] < 0 else forced[t]
        end_trial(task, t, event, log)
        learn(agent, event)
    return True
