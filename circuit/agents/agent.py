"""The base of every agent."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from circuit.agents.compiled import explaining, loops
from circuit.errors import InputError
from circuit.parameters import Parameters
from circuit.tasks import events
from circuit.tasks.task import Task

Kind = Literal["option", "trial", "feedback"]


class Range(NamedTuple):
    """Where a fitted parameter may lie, and where searches start.

    An `open_ended` limit is only a guard against infinity. A learning rate means nothing where its `weight` is 0.
    """

    low: float
    high: float
    first_start: float
    last_start: float
    open_ended: bool = False
    weight: str | None = None


class Agent(Parameters):
    """A model of choices, trial by trial. Derive a class from this one, with a bounded field for each parameter.

    `start`, `choose` and `learn` are compiled with numba, and serve play, likelihood and latent variables alike. In
    them, `self` has the parameters and the `variables`, which begin each session at 0.

    Attributes
    ----------
    variables
        The kind of each: an array with a value for each "option", one number for the "trial", or one that is worked
        out at "feedback". They are the latent variables that units are tested against.
    cues, outcomes
        The type, int or float, of each variable of the task that the agent sees before its choice, and after it.
    presets
        Named sets of values.
    fitted
        The parameters that `fit` estimates by default. Without it, all that are floats.
    ranges
        For fits, where they differ from a field's bounds.
    naive
        For `pretrain`: each parameter that is tuned, with its first, lowest and highest value.

    Examples
    --------
    >>> from pydantic import Field
    >>> class Habit(Agent):
    ...     strength: float = Field(2, ge=0, le=20)
    ...     variables = {"last": "option"}
    ...     def choose(self, trial, logits):
    ...         logits[:] = self.strength * self.last
    ...     def learn(self, trial):
    ...         self.last[:] = 0
    ...         self.last[trial.choice] = 1
    """

    variables: ClassVar[Mapping[str, Kind]] = {}
    cues: ClassVar[Mapping[str, type]] = {}
    outcomes: ClassVar[Mapping[str, type]] = {}
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    fitted: ClassVar[Sequence[str]] = ()
    ranges: ClassVar[Mapping[str, Range]] = {}
    naive: ClassVar[Mapping[str, tuple[float, float, float]]] = {}

    def start(self: Any) -> None:
        """Set the variables at the start of a session."""

    def choose(self: Any, trial: Any, logits: np.ndarray) -> None:
        """Give each option its logit, of which the choice is a softmax. `trial` has the `cues`."""

    def learn(self: Any, trial: Any) -> None:
        """Update the variables. `trial` has `choice`, `reward`, the `cues` and the `outcomes`."""

    def for_task(self, task: Task) -> Self:
        """The agent with a value for each of the task's options, where a parameter has one for each."""
        return self

    def for_circuit(self) -> "Agent":
        """The agent whose parameters a circuit should take in place of this one's."""
        return self

    def constants(self, task: Task) -> dict[str, Any]:
        """All that `self` has in the three methods, besides the variables: numbers, or tuples of them."""
        return {name: np.nan if value is None else value for name, value in self}

    @classmethod
    def from_constants(cls, constants: Mapping[str, Any]) -> Self:
        values = {name: constants[name] for name in cls.model_fields}
        return cls.parse({name: None if value != value else value for name, value in values.items()})

    @classmethod
    def range_of(cls, name: str) -> Range | None:
        """None for a parameter that cannot be fitted."""
        if name in cls.ranges or name not in cls.model_fields or cls.model_fields[name].annotation is not float:
            return cls.ranges.get(name)
        field, inside = cls.model_fields[name], {"ge": 0, "gt": 1e-6, "le": 0, "lt": -1e-6}
        bounds = {
            key[0]: getattr(each, key) + inside[key] for each in field.metadata for key in inside if hasattr(each, key)
        }
        if len(bounds) < 2:
            raise InputError(f"To be fitted, {name} needs two bounds, as in Field({field.default}, ge=0, le=50).")
        low, high = bounds["g"], bounds["l"]
        margin, reach = min(high - low, 1) / 50, max(abs(field.default), 1)
        return Range(low, high, max(field.default - reach, low + margin), min(field.default + reach, high - margin))

    @classmethod
    def seen(cls, trials: pd.DataFrame, name: str) -> np.ndarray:
        """One of the `cues` or `outcomes` in an animal's trials."""
        made = events.integers(trials, "choice") >= 0
        values = (
            pd.to_numeric(trials[name], errors="coerce").to_numpy(float, na_value=np.nan) if name in trials else None
        )
        if values is None or np.isnan(values[made]).any():
            raise InputError(
                f"{cls.__name__} needs a column {name!r}, with a number for each choice. If the file calls it "
                f"something else, use --column {name}=NAME."
            )
        return np.nan_to_num(values)

    @classmethod
    def tabulate(cls, at_choice: np.ndarray, after: np.ndarray, odds: np.ndarray) -> dict[str, np.ndarray]:
        """The latent variables, from the agent's record at each choice and after each feedback."""
        held = [name for name, kind in cls.variables.items() if kind != "feedback"]
        found = {name: at_choice[name] for name in held} | {"p": odds}
        found |= {name: after[name] for name in cls.variables if name not in held}
        return found | {f"{name}_after": after[name] for name in held}

    def latents(self, trials: pd.DataFrame, task: Task) -> pd.DataFrame:
        """The agent's variables as it learns from the given choices and rewards, on the index of `trials`.

        A variable has a column, or one for each option, as it was at the choice and again with `_after`. `p_0`, `p_1`
        and so on are the probabilities of the choices. What is worked out at feedback is NaN for an omission.
        """
        agent, (cues, seen) = self.record(self.for_task(task).constants(task), task.options), self.encode(trials)
        if len(trials) and seen["choice"].max() >= task.options:
            raise InputError(
                f"The agent has {task.options} options, but a choice is {seen['choice'].max()}. Recode it."
            )
        at_choice, after = np.empty((2, len(trials)), agent.dtype)
        with explaining(type(self)):
            self.loops(agent.dtype).trace(agent, cues, seen, at_choice, after)
        for name, kind in self.variables.items():
            after[name][(seen["choice"] < 0) & (kind == "feedback")] = np.nan
        odds = np.exp(at_choice["logits"] - at_choice["logits"].max(axis=1, keepdims=True))
        columns: dict[str, np.ndarray] = {}
        for name, values in self.tabulate(at_choice, after, odds / odds.sum(axis=1, keepdims=True)).items():
            columns |= {name: values} if values.ndim == 1 else {f"{name}_{k}": each for k, each in enumerate(values.T)}
        return pd.DataFrame(columns, trials.index)

    @classmethod
    def record(cls, constants: Mapping[str, Any], options: int) -> np.ndarray:
        """What the three methods get as `self`, in an array of one."""
        kinds = {"logits": "option", **cls.variables}
        if wrong := [name for name, kind in kinds.items() if kind not in Kind.__args__ or name in constants]:  # type: ignore[attr-defined]
            raise InputError(f"The variable {wrong[0]} needs a name of its own, and a kind: option, trial or feedback.")
        if wrong := [name for name, value in constants.items() if np.asarray(value).dtype.kind not in "biuf"]:
            raise InputError(f"An agent's parameters are numbers or tuples of numbers, and {wrong[0]} is not.")
        values = dict(constants) | {name: np.zeros(options if kind == "option" else ()) for name, kind in kinds.items()}
        return np.array([tuple(values.values())], [(name, float, np.shape(each)) for name, each in values.items()])

    @classmethod
    def trial_types(cls) -> tuple[np.dtype, np.dtype]:
        """What `choose` gets as `trial`, and what `learn` does. The first cannot show the coming choice."""
        if late := {"choice", "reward"} & set(cls.cues):
            raise InputError(f"{min(late)} cannot be a cue: it is not known before the choice.")
        after = {"choice": int, "reward": float, **cls.cues, **cls.outcomes}
        return np.dtype([("new_session", int), *cls.cues.items()]), np.dtype(list(after.items()))

    @classmethod
    def encode(cls, trials: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each trial as `choose` gets it, and as `learn` does."""
        columns = {
            name: cls.seen(trials, name) for name in (*cls.cues, *cls.outcomes) if name not in ("choice", "reward")
        }
        columns |= {"choice": events.integers(trials, "choice"), "reward": events.rewards(trials)}
        columns["new_session"] = events.starts(trials)
        before, after = (np.empty(len(trials), kind) for kind in cls.trial_types())
        for table in before, after:
            for name in table.dtype.names or ():
                table[name] = columns[name]
                if (table[name] != columns[name]).any():
                    raise InputError(f"{cls.__name__} takes {name} as an int, but it has fractions. Make it a float.")
        return before, after

    @classmethod
    @cache
    def loops(cls, record: np.dtype, *task_steps: Any, task_layout: object = None) -> Any:
        """The compiled loops for agents with this record."""
        for name in "choose", "learn":
            if getattr(cls, name) is getattr(Agent, name):
                raise InputError(f"{cls.__name__} needs a method {name}. See help(circuit.Agent).")
        layout = repr((record, cls.trial_types(), task_layout))
        return loops((cls.start, cls.choose, cls.learn, *task_steps), record["logits"].shape[0], layout)
