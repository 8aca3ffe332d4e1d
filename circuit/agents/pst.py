"""The paper's value model: the meta-learner, with a reset at each signal to change."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from circuit.agents.meta_learning import RATE, MetaLearner, begin, first_mv, first_value, move_mv, update, weigh
from circuit.tasks import events
from circuit.tasks.task import as_task

NONE = -1


class ValueModel(MetaLearner):
    """It plays any task that defines `change`."""

    shift: float = Field(0.0, ge=0, le=1, description="share of the last rewarded option's Q0 lost at a new problem")
    reset: float = Field(1.0, ge=0, le=1, description="share of the way that a signal to change moves Q and MV back")

    cues = {"change": int}
    variables = {**MetaLearner.variables, "last_rewarded": "trial"}
    partners = {**MetaLearner.partners, "shift": "reset"}
    fitted = ("alpha", "forgetting", "shift", "q0", "omega1")
    ranges = {**MetaLearner.ranges, "shift": RATE, "reset": RATE}
    naive = {**MetaLearner.naive, "reset": (0.1, 0, 1)}

    def start(self: Any) -> None:
        begin(self)
        self.last_rewarded = NONE

    def choose(self: Any, trial: Any, logits: np.ndarray) -> None:
        if trial.change:
            for option in range(len(self.q)):
                first = first_value(self, option) * (1 - self.shift * (option == self.last_rewarded))
                self.q[option] = self.reset * first + (1 - self.reset) * self.q[option]
            move_mv(self, self.reset * first_mv(self) + (1 - self.reset) * self.mv)
        weigh(self, logits)

    def learn(self: Any, trial: Any) -> None:
        update(self, trial)
        if trial.reward > 0:
            self.last_rewarded = trial.choice

    @classmethod
    def seen(cls, trials: pd.DataFrame, name: str) -> np.ndarray:
        """A new `problem` is a signal to change."""
        return (
            events.starts(trials, "problem") if name == "change" and "problem" in trials else super().seen(trials, name)
        )

    @classmethod
    def tabulate(cls, at_choice: np.ndarray, after: np.ndarray, odds: np.ndarray) -> dict[str, np.ndarray]:
        found = super().tabulate(at_choice, after, odds)
        return {name: values for name, values in found.items() if not name.startswith("last_rewarded")}


def latents(trials: pd.DataFrame, model: ValueModel) -> pd.DataFrame:
    """`model.latents` in the problem-solving task, with a target for each of its values of Q0.

    `trials` has `problem`, `choice` and `reward`.
    """
    return model.latents(trials, as_task("pst").but(targets=len(model.q0)))
