"""The value model's equations, compiled. Play, likelihood and latents all go through `begin` and `step`.

`p` is a record of `pst.FIELDS`. `q` is changed in place.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from circuit.tasks.pst import TARGETS

NONE = -1


@njit(cache=True, inline="always")
def begin(p: Any, q: np.ndarray, last_rewarded: int) -> float:
    """Reset Q for a new problem, and return MV."""
    for target, bias in enumerate((p.bias_0, p.bias_1, p.bias_2, p.bias_3)):
        q[target] = p.q0 * (1 + p.carry * (bias - 1))
    if last_rewarded != NONE:
        q[last_rewarded] *= 1 - p.shift
    return p.mv_reset if math.isnan(p.clamp_mv) else p.clamp_mv


@njit(cache=True, inline="always")
def gain(p: Any, mv: float) -> float:
    return p.omega1 / (1 + math.exp(p.omega2 * (1 - mv) + p.omega3))


@njit(cache=True, inline="always")
def step(p: Any, q: np.ndarray, mv: float, choice: int, reward: float) -> tuple[float, float]:
    """Learn from one trial, and return the new MV and the RPE."""
    rpe = reward - q[choice]
    for target in range(TARGETS):
        q[target] += p.alpha * rpe if target == choice else p.forgetting * (p.floor - q[target])
    if math.isnan(p.clamp_mv):
        mv = min(max(mv + p.alpha_plus * max(rpe, 0.0) + p.alpha_minus * max(-rpe, 0.0), 0.0), 1.0)
    return mv, rpe


@njit(cache=True, inline="always")
def softmax(beta: float, q: np.ndarray, out: np.ndarray) -> None:
    best, total = max(q[0], q[1], q[2], q[3]), 0.0
    for target in range(TARGETS):
        out[target] = math.exp(beta * (q[target] - best))
        total += out[target]
    for target in range(TARGETS):
        out[target] /= total


@njit(cache=True)
def play(
    records: np.ndarray, target: np.ndarray, repetitions: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each trial's problem, whether it is in repetition, and its choice."""
    p, n = records[0], len(draws)
    problems, repeating, choices = np.empty(n, np.int64), np.empty(n, np.bool_), np.empty(n, np.int64)
    q, odds = np.empty(TARGETS), np.empty(TARGETS)
    mv, problem, correct = begin(p, q, NONE), 0, 0
    for t in range(n):
        softmax(gain(p, mv), q, odds)
        choice = min(np.searchsorted(np.cumsum(odds), draws[t], side="right"), TARGETS - 1)
        problems[t], repeating[t], choices[t] = problem, correct > 0, choice
        paid = choice == target[problem]
        mv, _ = step(p, q, mv, choice, 1.0 * paid)
        correct += paid
        if correct > repetitions[problem]:
            problem, correct = problem + 1, 0
            if p.reset:
                mv = begin(p, q, choice)
    return problems, repeating, choices


@njit(cache=True)
def follow(
    p: Any, new_session: np.ndarray, new_problem: np.ndarray, choice: np.ndarray, reward: np.ndarray, out: np.ndarray
) -> None:
    """Learn from an animal's trials. Each row of `out` gets Q, MV and β at the choice, RPE, then Q and MV after."""
    q, mv, last_rewarded = np.empty(TARGETS), 0.0, NONE
    for t in range(len(choice)):
        if new_session[t]:
            last_rewarded = NONE
        if new_session[t] or (new_problem[t] and p.reset):
            mv = begin(p, q, last_rewarded)
        out[t, 0], out[t, 1], out[t, 2], out[t, 3] = q[0], q[1], q[2], q[3]
        out[t, 4], out[t, 6] = mv, np.nan
        out[t, 5] = out[t - 1, 5] if t and mv == out[t - 1, 4] else gain(p, mv)  # MV rests through repetition
        if choice[t] != NONE:
            mv, out[t, 6] = step(p, q, mv, choice[t], reward[t])
            if reward[t] > 0:
                last_rewarded = choice[t]
        out[t, 7], out[t, 8], out[t, 9], out[t, 10], out[t, 11] = q[0], q[1], q[2], q[3], mv


@njit(cache=True)
def trace(
    records: np.ndarray, new_session: np.ndarray, new_problem: np.ndarray, choice: np.ndarray, reward: np.ndarray
) -> np.ndarray:
    """The columns of `pst.LATENTS`."""
    states, odds = np.empty((len(choice), 12)), np.empty((len(choice), TARGETS))
    follow(records[0], new_session, new_problem, choice, reward, states)
    for t in range(len(choice)):
        softmax(states[t, 5], states[t], odds[t])
    return np.hstack((states[:, :6], odds, states[:, 6:]))


@njit(cache=True)
def log_odds(
    records: np.ndarray, new_session: np.ndarray, new_problem: np.ndarray, choice: np.ndarray, reward: np.ndarray
) -> np.ndarray:
    """Records by targets 1 to 3 by trials: the log-odds of each target against target 0."""
    states, out = np.empty((len(choice), 12)), np.empty((len(records), TARGETS - 1, len(choice)))
    for k in range(len(records)):
        follow(records[k], new_session, new_problem, choice, reward, states)
        for t in range(len(choice)):
            for target in range(1, TARGETS):
                out[k, target - 1, t] = states[t, 5] * (states[t, target] - states[t, 0])
    return out
