"""The five agents' equations, compiled. Play, likelihood and latents all go through `step` and `preference`.

`p` is a record of `two_step.FIELDS`. `own_side` is the probability that a choice leads to the port on its own side.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from circuit.tasks.two_step import FREE

# V of the left and right ports, Q of the left and right choices, then CSUS and perseveration as right minus left.
State = tuple[float, float, float, float, float, float]
START = (0.5, 0.5, 0.5, 0.5, 0.0, 0.0)


@njit(cache=True, inline="always")
def step(p: Any, state: State, choice: int, outcome: int, reward: float, own_side: float) -> State:
    """Learn from one trial. Sides are multiplied in, because a branch on a rat's choice is hard to predict."""
    v_left, v_right, q_left, q_right, _, habit = state
    side, for_left = 2.0 * choice - 1, reward + outcome * (1 - 2 * reward)  # the reward, or 1 − reward if not visited
    v_left += p.alpha_mb * max(1.0 - outcome, p.update_both_ports) * (for_left - v_left)
    v_right += p.alpha_mb * max(1.0 * outcome, p.update_both_ports) * (1 - for_left - v_right)
    q_left += p.alpha_mf * (1 - choice) * (reward - q_left)
    q_right += p.alpha_mf * choice * (reward - q_right)
    # Staying after a common transition and switching after an uncommon one both head for the port just visited.
    csus = (2.0 * outcome - 1) * math.copysign(1.0, own_side - 0.5)
    return v_left, v_right, q_left, q_right, csus, habit + p.alpha_persev * (side - habit)


@njit(cache=True, inline="always")
def plan(state: State, own_side: float) -> tuple[float, float]:
    """The model-based values of the left and right choices."""
    return own_side * state[0] + (1 - own_side) * state[1], own_side * state[1] + (1 - own_side) * state[0]


@njit(cache=True, inline="always")
def preference(p: Any, state: State, own_side: float) -> float:
    """The log-odds of choosing right."""
    left, right = plan(state, own_side)
    _, _, q_left, q_right, csus, habit = state
    return (
        p.beta_mb * (right - left)
        + p.beta_mf * (q_right - q_left)
        + p.beta_csus * csus
        + p.beta_persev * habit
        + p.bias
    )


@njit(cache=True, inline="always")
def p_right(p: Any, state: State, own_side: float) -> float:
    return 1 / (1 + math.exp(-preference(p, state, own_side)))


@njit(cache=True)
def play(
    records: np.ndarray, crosses: np.ndarray, forced: np.ndarray, pays: np.ndarray, draws: np.ndarray, own_side: float
) -> np.ndarray:
    """Each trial's choice."""
    p, state, choices = records[0], START, forced.copy()
    for t in range(len(draws)):
        if forced[t] == FREE:
            choices[t] = draws[t] < p_right(p, state, own_side)
        outcome = choices[t] ^ crosses[t]
        state = step(p, state, choices[t], outcome, 1.0 * pays[t, outcome], own_side)
    return choices


@njit(cache=True)
def trace(
    records: np.ndarray, new: np.ndarray, choice: np.ndarray, outcome: np.ndarray, reward: np.ndarray, own_side: float
) -> np.ndarray:
    """The columns of `two_step.LATENTS`."""
    p, state, out = records[0], START, np.full((len(choice), 7), np.nan)
    for t in range(len(choice)):
        if new[t]:
            state = START
        values = plan(state, own_side)
        out[t, 0], out[t, 1], out[t, 2] = state[0], state[1], values[0] - values[1]
        out[t, 6] = p_right(p, state, own_side)
        if choice[t] >= 0:
            out[t, 3], out[t, 4], out[t, 5] = values[choice[t]], state[outcome[t]], reward[t] - state[outcome[t]]
            state = step(p, state, choice[t], outcome[t], reward[t], own_side)
    return out


@njit(cache=True, fastmath={"contract"})
def log_odds(
    records: np.ndarray, new: np.ndarray, choice: np.ndarray, outcome: np.ndarray, reward: np.ndarray, own_side: float
) -> np.ndarray:
    """Records by 1 by trials: the log-odds of right against left."""
    out = np.empty((len(records), 1, len(choice)))
    for k in range(len(records)):
        p, state = records[k], START
        for t in range(len(choice)):
            if new[t]:
                state = START
            out[k, 0, t] = preference(p, state, own_side)
            if choice[t] >= 0:
                state = step(p, state, choice[t], outcome[t], reward[t], own_side)
    return out
