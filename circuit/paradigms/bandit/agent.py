"""Q-learning, with its usual variants."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from circuit.agents.agent import Agent, Range
from circuit.agents.meta_learning import RATE, MetaLearner

FIRST_VALUE = 0.5
_LOGIT = Range(-20, 20, -0.5, 0.5, open_ended=True)
_FLAT = -3  # an offset at which the meta-learner's gain is near its ceiling


class QLearner(Agent):
    """Each option's value moves toward its rewards, and the choice is a softmax over the values."""

    alpha: float = Field(0.5, ge=0, le=1, description="learning rate")
    beta: float = Field(5.0, ge=0, le=50, description="gain of the softmax, or inverse temperature")
    alpha_loss: float | None = Field(None, ge=0, le=1, description="learning rate after no reward, if not alpha")
    forgetting: float = Field(0.0, ge=0, le=1, description="rate at which the other options move to the floor")
    floor: float = Field(0.0, ge=0, le=1, description="value that forgetting leads to")
    stickiness: float = Field(0.0, ge=-20, le=20, description="log-odds added to the last choice")
    bias: float = Field(0.0, ge=-20, le=20, description="log-odds of the last option against the first")

    variables = {"q": "option", "last": "option", "rpe": "feedback"}
    partners = {"floor": "forgetting"}
    fitted = ("alpha", "beta")
    ranges = {
        **dict.fromkeys(["alpha", "alpha_loss", "forgetting", "floor"], RATE),
        "beta": Range(0, 50, 1, 12, open_ended=True),
        "stickiness": _LOGIT._replace(last_start=1.5),
        "bias": _LOGIT,
    }
    naive = {"alpha": (0.1, 0, 1), "beta": (2, 0, 19)}

    def start(self: Any) -> None:
        self.q[:] = FIRST_VALUE

    def choose(self: Any, trial: Any, logits: np.ndarray) -> None:
        for option in range(len(logits)):
            side = option / (len(logits) - 1)
            logits[option] = self.beta * self.q[option] + self.stickiness * self.last[option] + self.bias * side

    def learn(self: Any, trial: Any) -> None:
        self.rpe = trial.reward - self.q[trial.choice]
        rate = self.alpha if trial.reward > 0 or math.isnan(self.alpha_loss) else self.alpha_loss
        for option in range(len(self.q)):
            self.last[option] = chosen = option == trial.choice
            self.q[option] += rate * self.rpe if chosen else self.forgetting * (self.floor - self.q[option])

    def for_circuit(self) -> Agent:
        """A meta-learner whose gain does not depend on MV."""
        shared = self.model_dump(include={"alpha", "forgetting", "floor"})
        return MetaLearner.parse(
            shared | {"q0": FIRST_VALUE, "omega1": self.beta * (1 + math.exp(_FLAT)), "omega2": 0, "omega3": _FLAT}
        )

    @classmethod
    def tabulate(cls, at_choice: np.ndarray, after: np.ndarray, odds: np.ndarray) -> dict[str, np.ndarray]:
        found = super().tabulate(at_choice, after, odds)
        return {name: values for name, values in found.items() if not name.startswith("last")}
