"""Q-learning under a gain that recent outcomes set (Khamassi et al. 2010), for any task that rewards a choice."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, field_validator

from circuit.agents.agent import Agent, Range
from circuit.errors import InputError
from circuit.parameters import Idle
from circuit.tasks.task import MOST_OPTIONS, Task

RATE = Range(0, 1, 0.02, 0.98)
USUAL_OPTIONS = 4
# An animal that always tries one option first has all of a mean Q0 of 1 on that option.
StartValue = Annotated[float, Field(ge=0, le=MOST_OPTIONS)]


def first_value(agent: Any, option: int) -> float:
    return agent.q0 * (1 + agent.carry * (agent.bias[option] - 1))


def first_mv(agent: Any) -> float:
    return agent.mv_reset if math.isnan(agent.clamp_mv) else agent.clamp_mv


def gain(agent: Any) -> float:
    return agent.omega1 / (1 + math.exp(agent.omega2 * (1 - agent.mv) + agent.omega3))


def begin(agent: Any) -> None:
    for option in range(len(agent.q)):
        agent.q[option] = first_value(agent, option)
    agent.mv = first_mv(agent)
    agent.beta = gain(agent)


def weigh(agent: Any, logits: np.ndarray) -> None:
    for option in range(len(logits)):
        logits[option] = agent.beta * agent.q[option]


def update(agent: Any, trial: Any) -> None:
    agent.rpe = trial.reward - agent.q[trial.choice]
    for option in range(len(agent.q)):
        chosen = option == trial.choice
        agent.q[option] += agent.alpha * agent.rpe if chosen else agent.forgetting * (agent.floor - agent.q[option])
    if math.isnan(agent.clamp_mv):
        step = agent.alpha_plus * max(agent.rpe, 0.0) + agent.alpha_minus * max(-agent.rpe, 0.0)
        move_mv(agent, min(max(agent.mv + step, 0.0), 1.0))


def move_mv(agent: Any, mv: float) -> None:
    if mv != agent.mv:  # it often rests at 0, and the exponential is most of a trial's cost
        agent.mv = mv
        agent.beta = gain(agent)


class MetaLearner(Agent):
    """Q-learning, with a modulatory variable (MV) that sets the softmax's gain."""

    alpha: float = Field(0.9, ge=0, le=1, description="learning rate of the chosen option")
    forgetting: float = Field(0.0, ge=0, le=1, description="rate at which the other options move to the floor")
    floor: float = Field(0.0, ge=0, le=1, description="value that forgetting leads to")
    q0: tuple[StartValue, ...] = Field(
        (0.4,) * USUAL_OPTIONS, min_length=2, description="each option's first value; one number stands for all"
    )
    alpha_plus: float = Field(-2.5, ge=-100, le=100, description="change in MV per unit of positive RPE")
    alpha_minus: float = Field(0.25, ge=-100, le=100, description="change in MV per unit of negative RPE")
    mv_reset: float = Field(0.25, ge=0, le=1, description="MV at the start")
    omega1: float = Field(10.0, ge=0, le=1000, description="ceiling of the gain β")
    omega2: float = Field(-6.0, ge=-100, le=100, description="slope of the sigmoid from MV to β")
    omega3: float = Field(1.0, ge=-100, le=100, description="offset of the sigmoid from MV to β")
    clamp_mv: float | None = Field(None, ge=0, le=1, description="hold MV at this value")

    variables = {"q": "option", "mv": "trial", "beta": "trial", "rpe": "feedback"}
    presets = {"forgetting": {"forgetting": 0.1}, "strong-gain": {"alpha_minus": 1.0}}
    partners = {"floor": "forgetting", "omega2": "omega1", "omega3": "omega1"}
    fitted: ClassVar[Sequence[str]] = ("alpha", "omega1")
    ranges = {
        **dict.fromkeys(["alpha", "forgetting", "floor", "q0", "mv_reset", "carry"], RATE),
        "omega1": Range(0, 50, 2, 14, open_ended=True),
        "alpha_plus": Range(-10, 10, -3, 0, open_ended=True),
        "alpha_minus": Range(-10, 10, 0, 1.5, open_ended=True),
    }
    # The limits are those that the circuit can follow.
    naive = {"alpha": (0.1, 0, 1), "omega1": (2, 0, 20), "alpha_plus": (-0.4, -4, 0), "alpha_minus": (0.2, 0, 2)}

    @field_validator("q0", mode="before")
    @classmethod
    def _one_number_stands_for_all(cls, value: Any) -> Any:
        return (value,) * USUAL_OPTIONS if np.isscalar(value) else value

    def start(self: Any) -> None:
        begin(self)

    def choose(self: Any, trial: Any, logits: np.ndarray) -> None:
        weigh(self, logits)

    def learn(self: Any, trial: Any) -> None:
        update(self, trial)

    def for_task(self, task: Task) -> Self:
        if len(self.q0) == task.options:
            return self
        if len(set(self.q0)) > 1:
            raise InputError(f"q0 has {len(self.q0)} values for {task.options} options. Give one, or one for each.")
        return self.but(q0=self.q0[:1] * task.options)

    def constants(self, task: Task) -> dict[str, Any]:
        """Q0 is its mean times a `bias` for each option, whose strength, `carry`, only a fit changes."""
        mean = float(np.mean(self.q0))
        return super().constants(task) | {
            "q0": mean,
            "bias": tuple(value / mean if mean else 1.0 for value in self.q0),
            "carry": 1.0,
        }

    @classmethod
    def from_constants(cls, constants: Mapping[str, Any]) -> Self:
        q0 = tuple(constants["q0"] * (1 + constants["carry"] * (bias - 1)) for bias in constants["bias"])
        return super().from_constants({**constants, "q0": q0})

    @classmethod
    def tabulate(cls, at_choice: np.ndarray, after: np.ndarray, odds: np.ndarray) -> dict[str, np.ndarray]:
        found = super().tabulate(at_choice, after, odds)
        return {name: values for name, values in found.items() if name != "beta_after"}

    def idle(self, level: str, recorded: bool) -> dict[str, Idle]:
        clamped = Idle("MV is clamped. Leave out one of the two.", "clamp_mv")
        steps = ("alpha_plus", "alpha_minus", "mv_reset") if level == "equations" and self.clamp_mv is not None else ()
        return super().idle(level, recorded) | dict.fromkeys(steps, clamped)
