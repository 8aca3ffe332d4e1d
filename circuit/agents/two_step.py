"""The mixture of agents for the two-step task: its parameters, its play and its latent variables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from circuit.agents import events
from circuit.errors import InputError
from circuit.parameters import Parameters
from circuit.tasks.two_step import FREE, TwoStepTask

LATENTS = ["v_0", "v_1", "choice_value", "chosen_value", "outcome_value", "rpe", "p_right"]
LARGEST_WEIGHT = 50


def _weight(default: float, description: str) -> Any:
    return Field(default, ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT, description=description)


class Mixture(Parameters):
    """A softmax over the weighted values of five agents. A weight of 0 leaves its agent out."""

    beta_mb: float = _weight(3.2, "weight of the model-based agent")
    beta_mf: float = _weight(0.0, "weight of the model-free agent")
    beta_csus: float = _weight(0.0, "weight of the common-stay, uncommon-switch agent")
    beta_persev: float = _weight(1.0, "weight of perseveration")
    bias: float = _weight(0.0, "log-odds of choosing right")
    alpha_mb: float = Field(0.6, ge=0, le=1, description="learning rate of the ports' values")
    alpha_mf: float = Field(0.6, ge=0, le=1, description="learning rate of the choices' values")
    alpha_persev: float = Field(0.2, ge=0, le=1, description="rate at which the trace follows the last choice")
    update_both_ports: bool = Field(True, description="move the other port toward 1 − reward; false is the talk's form")

    def constants(self) -> dict[str, float]:
        """What the step function reads."""
        return {name: float(value) for name, value in self}

    @classmethod
    def from_constants(cls, constants: Mapping[str, float]) -> "Mixture":
        return cls.parse(constants)


PRESETS: dict[str, dict[str, float | bool]] = {
    "default": {},
    "talk": {"update_both_ports": False},
    "model-based": {"beta_persev": 0.0},
    "model-free": {"beta_mb": 0.0, "beta_mf": 3.2, "beta_persev": 0.0},
}
FIELDS = np.dtype([(name, float) for name in Mixture.model_fields])


def transitions(trials: pd.DataFrame) -> tuple[bool, float]:
    """Whether one animal's mapping is crossed, and the probability of a common transition.

    The probability is the task's 0.8, unless the trials lie over four standard errors from it.
    """
    choice, outcome = events.integers(trials, "choice"), events.integers(trials, "outcome")
    made = (choice >= 0) & (outcome >= 0)
    crossing, usual = (choice != outcome)[made], TwoStepTask.model_fields["common"].default
    if not made.any():
        return False, usual
    votes = crossing == (events.integers(trials, "common")[made] == 1) if "common" in trials else crossing
    crossed = bool(votes.mean() > 0.5)
    share = float(np.mean(crossing == crossed))
    return crossed, share if abs(share - usual) > 4 * np.sqrt(usual * (1 - usual) / made.sum()) else usual


def _to_own_side(crossed: bool, common: float) -> float:
    return 1 - common if crossed else common


def encode(trials: pd.DataFrame, task: TwoStepTask | None = None) -> tuple[Any, ...]:
    """Where sessions start, the choices, outcomes and rewards, and P(a choice leads to the port on its side)."""
    choice, outcome = events.integers(trials, "choice"), events.integers(trials, "outcome")
    if len(choice) and max(choice.max(), outcome.max()) > 1:
        raise InputError("The two-step task has two choices and two outcomes, but the trials have more. Recode them.")
    mapping = (task.crossed, task.common) if task else transitions(trials)
    choice[outcome < 0] = -1  # a trial that was abandoned halfway is a violation too
    return events.starts(trials), choice, outcome, events.rewards(trials), _to_own_side(*mapping)


def _record(model: Mixture | Mapping[str, float]) -> np.ndarray:
    return events.record(FIELDS, model.constants() if isinstance(model, Mixture) else model)


def latents(
    trials: pd.DataFrame, model: Mixture | Mapping[str, float], task: TwoStepTask | None = None
) -> pd.DataFrame:
    """The model's variables as it learns from one animal's choices and rewards.

    Parameters
    ----------
    trials
        With `choice`, `outcome` and `reward`. A violation teaches nothing.
    model
        The parameters, or their `constants()`.
    task
        Gives the mapping from choices to ports. Without it, the mapping is inferred from the trials.

    Returns
    -------
    DataFrame
        On the index of `trials`, before each update: the ports' values `v_0` and `v_1`, `choice_value` (the planner's
        left minus right), `p_right`, and `chosen_value`, `outcome_value` and `rpe`, which are NaN for a violation.
    """
    from circuit.agents import two_step_step

    values = two_step_step.trace(_record(model), *encode(trials, task))
    return pd.DataFrame(values, index=trials.index, columns=LATENTS)


def play(
    task: TwoStepTask, model: Mixture | Mapping[str, float], trials: int, rng: np.random.Generator
) -> pd.DataFrame:
    """One session of the model's own choices: `choice`, `outcome`, `common`, `reward`, `forced` and the latents."""
    from circuit.agents import two_step_step

    schedule = task.draw(trials, rng)
    crosses = schedule.common == task.crossed
    own_side = _to_own_side(task.crossed, task.common)
    choice = two_step_step.play(
        _record(model), crosses, schedule.forced_side, schedule.pays, rng.random(trials), own_side
    )
    outcome = choice ^ crosses
    table = pd.DataFrame(
        {
            "choice": choice,
            "outcome": outcome,
            "common": schedule.common,
            "reward": schedule.pays[np.arange(trials), outcome].astype(int),
            "forced": schedule.forced_side != FREE,
        }
    )
    return pd.concat([table, latents(table, model, task)], axis=1)
