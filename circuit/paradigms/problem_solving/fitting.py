"""The models of the problem-solving task, and the spatial biases that they take from the previous session."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from circuit.agents.agent import Agent
from circuit.agents.meta_learning import MetaLearner
from circuit.agents.pst import ValueModel
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.plan import FitPlan, Picture
from circuit.errors import InputError
from circuit.paradigms.problem_solving.task import problem_numbers
from circuit.tasks import events

_FULL = list(ValueModel.fitted)
MODELS = [
    replace(model, agent=ValueModel)
    for model in (
        Model("partial-biases", [*_FULL, "carry"]),
        # The paper's rule: Q0 in proportion to the previous session's first choices.
        Model("full", _FULL, {"carry": 1}),
        Model("constant-beta", [*_FULL, "carry"], {"clamp_mv": 0.25}),
        Model("no-forgetting", ["alpha", "shift", "q0", "omega1", "carry"], {"forgetting": 0}),
        Model("no-reset", ["alpha", "forgetting", "omega1"], {"reset": 0}),
        # Only the last trial counts: its target is worth its reward, and the others are worth the floor.
        Model("win-stay-lose-shift", ["floor", "omega1"], {"alpha": 1, "forgetting": 1, "clamp_mv": 0.25, "reset": 0}),
    )
]
# For an animal that is still learning what the signal to change means.
PARTIAL_RESET = Model("partial-reset", ["alpha", "omega1", "reset", "carry"], agent=ValueModel)


class ProblemFitting(FitPlan):
    per_session = True
    carries = ("bias",)
    held_out = "problems"

    def models(self) -> list[Model]:
        return [*self.own_models(ValueModel), *MODELS]

    def named(self, name: str) -> Model | None:
        return PARTIAL_RESET if name == PARTIAL_RESET.name else super().named(name)

    def carried(self, previous: pd.DataFrame) -> dict[str, Any]:
        """Each target's share of the first choices of problems, scaled to a mean of 1."""
        task = type(self.task).parse({}).sized_for(previous)
        trials = (task if task.options > self.task.options else self.task).complete(previous)
        choice = trials["choice"].to_numpy()
        _, first = np.unique(problem_numbers(trials)[choice >= 0], return_index=True)
        counts = np.bincount(choice[choice >= 0][first], minlength=self.task.options)
        return (
            {"bias": tuple((counts / counts.mean()).tolist())}
            if len(first) and len(counts) == self.task.options
            else {}
        )

    def estimable(self, model: Model, carried: bool) -> list[str]:
        """`carry` scales the biases of an earlier session, so it needs some."""
        return [name for name in model.free if name != "carry" or (carried and _takes_biases(model))]

    def constants(self, model: Model, carried: Mapping[str, Any]) -> dict[str, Any]:
        if not issubclass(model.agent, MetaLearner):
            return super().constants(model, carried)
        held = dict(model.held)
        carry = held.pop("carry", 1.0)
        if not isinstance(carry, int | float) or not 0 <= carry <= 1:
            raise InputError("carry must be from 0 to 1.")
        constants = super().constants(replace(model, held=held), carried) | {"carry": carry}
        return constants | dict(carried if _takes_biases(model) else {})

    def groups(self, trials: pd.DataFrame) -> np.ndarray:
        return problem_numbers(trials)

    def picture(self, trials: pd.DataFrame, latents: pd.DataFrame, agent: type[Agent]) -> Picture:
        lines, dashed, *_ = super().picture(trials, latents, agent)
        return Picture(
            {column: label.replace("option", "target") for column, label in lines.items()},
            dashed,
            {"target": events.integers(trials, "target")},
            np.flatnonzero(events.starts(trials, "problem"))[1:],
            "Vertical lines are signals to change.",
        )

    def remarks(self, model: Model, others: Sequence[str], carried: bool) -> dict[str, str]:
        found = {}
        if carried and model.name == "full":
            found["parameters"] = (
                "This model has the paper's rule: Q0 is proportional to the first choices of the previous session. "
                "That overstates mild biases, and the intervals do not allow for it. The default model fits their "
                "strength."
            )
        if "constant-beta" in (model.name, *others):
            found["comparison"] = "At the published constants β moves by 6%, so choices rarely rule out constant-beta."
        return found


def _takes_biases(model: Model) -> bool:
    return "carry" in (*model.free, *model.held) and np.isscalar(model.held.get("q0", 0))
