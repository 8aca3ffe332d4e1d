"""The mixture of agents for the two-step task."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from circuit.agents.agent import Agent, Range
from circuit.errors import InputError
from circuit.paradigms.two_step.task import TwoStepTask
from circuit.parameters import Idle
from circuit.tasks.task import Task

LARGEST_WEIGHT = 50
WEIGHT_OF = {"alpha_mb": "beta_mb", "alpha_mf": "beta_mf", "alpha_persev": "beta_persev"}
_WEIGHT = Range(-LARGEST_WEIGHT, LARGEST_WEIGHT, -0.5, 2.5, open_ended=True)


def _weight(default: float, description: str) -> Any:
    return Field(default, ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT, description=description)


def plan(agent: Any, choice: int) -> float:
    """The model-based value of a choice. `own_side` is the probability that it leads to the port on its side."""
    return agent.own_side * agent.v[choice] + (1 - agent.own_side) * agent.v[1 - choice]


class Mixture(Agent):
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

    outcomes = {"outcome": int}
    # CSUS and the habit are right minus left.
    variables = {
        **dict.fromkeys(["v", "q"], "option"),
        **dict.fromkeys(["csus", "habit", "choice_value"], "trial"),
        **dict.fromkeys(["chosen_value", "outcome_value", "rpe"], "feedback"),
    }
    presets = {
        "talk": {"update_both_ports": False},
        "model-based": {"beta_persev": 0.0},
        "model-free": {"beta_mb": 0.0, "beta_mf": 3.2, "beta_persev": 0.0},
    }
    ranges = {
        **dict.fromkeys(["beta_mb", "beta_mf", "beta_csus", "beta_persev"], _WEIGHT),
        "bias": _WEIGHT._replace(first_start=-0.5, last_start=0.5),
        # As its rate nears 0 an agent's values stop moving, and noise can give it any weight at all.
        **{rate: Range(0.02, 1, 0.02, 0.98, weight=weight) for rate, weight in WEIGHT_OF.items()},
    }
    naive = {"beta_mb": (0.3, -1, 6), "beta_mf": (0.3, -1, 6), "alpha_mb": (0.1, 0, 1), "alpha_mf": (0.1, 0, 1)}

    def start(self: Any) -> None:
        self.v[0] = self.v[1] = self.q[0] = self.q[1] = 0.5

    def choose(self: Any, trial: Any, logits: np.ndarray) -> None:
        self.choice_value = plan(self, 0) - plan(self, 1)
        logits[1] = (
            self.beta_mf * (self.q[1] - self.q[0])
            - self.beta_mb * self.choice_value
            + self.beta_csus * self.csus
            + self.beta_persev * self.habit
            + self.bias
        )

    def learn(self: Any, trial: Any) -> None:
        choice, port, reward = trial.choice, trial.outcome, trial.reward
        self.chosen_value, self.outcome_value, self.rpe = plan(self, choice), self.v[port], reward - self.v[port]
        self.v[port] += self.alpha_mb * self.rpe
        self.v[1 - port] += self.alpha_mb * self.update_both_ports * (1 - reward - self.v[1 - port])
        self.q[choice] += self.alpha_mf * (reward - self.q[choice])
        # Staying after a common transition and switching after an uncommon one both head for the port just visited.
        self.csus = (2.0 * port - 1) * math.copysign(1.0, self.own_side - 0.5)
        self.habit += self.alpha_persev * (2.0 * choice - 1 - self.habit)

    def constants(self, task: Task) -> dict[str, Any]:
        if not isinstance(task, TwoStepTask):
            raise InputError(f"The mixture plans in the two-step task, and not in the {task.called}.")
        return super().constants(task) | {"own_side": 1 - task.common if task.crossed else task.common}

    @classmethod
    def tabulate(cls, at_choice: np.ndarray, after: np.ndarray, odds: np.ndarray) -> dict[str, np.ndarray]:
        found = super().tabulate(at_choice, after, odds)
        return {name: found[name] for name in ("v", "choice_value", "chosen_value", "outcome_value", "rpe")} | {
            "p_right": odds[:, 1]
        }

    def idle(self, level: str, recorded: bool) -> dict[str, Idle]:
        """An agent with no weight still shows in a circuit's DLPFC cells."""
        return {} if recorded else self._switched_off({"alpha_mf": "beta_mf", "alpha_persev": "beta_persev"})
