"""The value model of the problem-solving task: its parameters, its play and its latent variables."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from circuit.agents import events
from circuit.errors import InputError
from circuit.parameters import Parameters
from circuit.tasks.pst import TARGETS, ProblemSolvingTask

# An animal that always tries one target first has all of a mean Q0 of 1 on that target.
StartValue = Annotated[float, Field(ge=0, le=TARGETS)]


def _each_target(name: str) -> list[str]:
    return [f"{name}_{target}" for target in range(TARGETS)]


BIASES = _each_target("bias")
LATENTS = [*_each_target("q"), "mv", "beta", *_each_target("p"), "rpe", *_each_target("q_after"), "mv_after"]


class ValueModel(Parameters):
    """Q-learning, with a modulatory variable (MV) that sets the softmax's gain."""

    alpha: float = Field(0.9, ge=0, le=1, description="learning rate of the chosen target")
    forgetting: float = Field(0.0, ge=0, le=1, description="rate at which the other targets move to the floor")
    floor: float = Field(0.0, ge=0, le=1, description="value that forgetting leads to")
    shift: float = Field(0.0, ge=0, le=1, description="share of the last rewarded target's Q0 lost at a new problem")
    q0: tuple[StartValue, StartValue, StartValue, StartValue] = Field(
        (0.4, 0.4, 0.4, 0.4), description="values at the start of a problem; one number stands for all four"
    )
    alpha_plus: float = Field(-2.5, ge=-100, le=100, description="change in MV per unit of positive RPE")
    alpha_minus: float = Field(0.25, ge=-100, le=100, description="change in MV per unit of negative RPE")
    mv_reset: float = Field(0.25, ge=0, le=1, description="MV at the start of a problem")
    omega1: float = Field(10.0, ge=0, le=1000, description="ceiling of the gain β")
    omega2: float = Field(-6.0, ge=-100, le=100, description="slope of the sigmoid from MV to β")
    omega3: float = Field(1.0, ge=-100, le=100, description="offset of the sigmoid from MV to β")
    clamp_mv: float | None = Field(None, ge=0, le=1, description="hold MV at this value")

    @field_validator("q0", mode="before")
    @classmethod
    def _one_number_stands_for_all(cls, value: Any) -> Any:
        return (value,) * TARGETS if np.isscalar(value) else value

    def constants(self) -> dict[str, float]:
        """What the step function reads: Q0 as its mean times four biases, and NaN for an MV that is free.

        Only fitted models change `reset` (0 ignores the signal to change) and `carry` (the strength of the biases).
        """
        mean = float(np.mean(self.q0))
        biases = {name: value / mean if mean else 1.0 for name, value in zip(BIASES, self.q0, strict=True)}
        clamp = np.nan if self.clamp_mv is None else self.clamp_mv
        return self.model_dump() | biases | {"q0": mean, "clamp_mv": clamp, "reset": 1.0, "carry": 1.0}

    @classmethod
    def from_constants(cls, constants: Mapping[str, float]) -> "ValueModel":
        if not constants["reset"]:
            raise InputError("A model that ignores the signal to change has no simulation parameters. Fit another.")
        values: dict[str, Any] = {name: constants[name] for name in cls.model_fields}
        values["q0"] = tuple(constants["q0"] * (1 + constants["carry"] * (constants[name] - 1)) for name in BIASES)
        values["clamp_mv"] = None if np.isnan(constants["clamp_mv"]) else constants["clamp_mv"]
        return cls(**values)


PRESETS: dict[str, dict[str, float]] = {
    "default": {},
    "forgetting": {"forgetting": 0.1},
    "strong-gain": {"alpha_minus": 1.0},
}
FIELDS = np.dtype([(name, float) for name in ValueModel.parse({}).constants()])


def encode(trials: pd.DataFrame) -> tuple[np.ndarray, ...]:
    """Where sessions start, where problems start, the choices and the rewards."""
    choice = events.integers(trials, "choice")
    if len(choice) and choice.max() >= TARGETS:
        raise InputError(f"The problem-solving task has {TARGETS} targets, but a choice is {choice.max()}. Recode it.")
    return events.starts(trials), events.starts(trials, "problem"), choice, events.rewards(trials)


def _record(model: ValueModel | Mapping[str, float]) -> np.ndarray:
    return events.record(FIELDS, model.constants() if isinstance(model, ValueModel) else model)


def latents(trials: pd.DataFrame, model: ValueModel | Mapping[str, float]) -> pd.DataFrame:
    """The model's variables as it learns from the given choices and rewards.

    Parameters
    ----------
    trials
        With `problem`, `choice` and `reward`. An omission teaches nothing, and its `rpe` is NaN.
    model
        The parameters, or their `constants()`.

    Returns
    -------
    DataFrame
        On the index of `trials`: `q_*`, `mv`, `beta`, `p_*` and `rpe` at the choice; `q_after_*` and `mv_after`.
    """
    from circuit.agents import pst_step

    return pd.DataFrame(pst_step.trace(_record(model), *encode(trials)), index=trials.index, columns=LATENTS)


def play(
    task: ProblemSolvingTask, model: ValueModel | Mapping[str, float], trials: int, rng: np.random.Generator
) -> pd.DataFrame:
    """One session of the model's own choices: `problem`, `target`, `phase`, `choice`, `reward` and the latents."""
    from circuit.agents import pst_step

    problems = task.draw(trials, rng)
    problem, repeating, choice = pst_step.play(_record(model), *problems, rng.random(trials))
    table = pd.DataFrame(
        {
            "problem": problem,
            "target": problems.target[problem],
            "phase": np.where(repeating, "repetition", "search"),
            "choice": choice,
            "reward": (choice == problems.target[problem]).astype(int),
        }
    )
    return pd.concat([table, latents(table, model)], axis=1)
