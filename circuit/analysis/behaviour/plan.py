"""How a task's choices are fitted. Each paradigm derives its own plan from this one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from circuit.agents.agent import Agent
from circuit.analysis.behaviour.models import Model
from circuit.analysis.finding import Finding
from circuit.errors import InputError, unknown
from circuit.references import BUILT_IN, find, name_of
from circuit.tasks import events
from circuit.tasks.task import Task

BLOCK = 50  # trials, about as long as rewards stay put in most tasks
FEWEST_SESSIONS = 20  # to hold out whole sessions, and still have a standard error

ModelLike = str | Model | Agent | type[Agent] | None


class Picture(NamedTuple):
    """What the plot of a session shows besides the choices.

    Attributes
    ----------
    lines, dashed
        The label of each latent variable to draw: one for each option, and any others.
    marks
        A named row of options above the choices.
    breaks
        The trials before which a vertical line is drawn.
    """

    lines: dict[str, str]
    dashed: dict[str, str]
    marks: dict[str, np.ndarray]
    breaks: np.ndarray = np.empty(0, int)
    caption: str = ""


@dataclass(frozen=True)
class FitPlan:
    """The models of one task, and what is particular about fitting them.

    Attributes
    ----------
    per_session
        Whether each session gets a fit of its own. Otherwise each subject does.
    carries
        The constants, each with a value for each option, that a session's fit takes from the session before.
    findings
        What is worked out from the fits, besides their comparison.
    held_out
        What the report calls the groups of trials that are held out.
    """

    task: Task

    per_session: ClassVar[bool] = False
    carries: ClassVar[Sequence[str]] = ()
    findings: ClassVar[Sequence[type[Finding]]] = ()
    held_out: ClassVar[str] = "trials"

    def models(self) -> list[Model]:
        """Those that are compared. The first is the default."""
        raise NotImplementedError

    def own_models(self, *usual: type[Agent]) -> list[Model]:
        """A model of the task's agent, unless that is one of the usual ones."""
        agent = find("agent", self.task.agent, Agent)
        return [] if agent in usual else [self.find(agent)]

    def named(self, name: str) -> Model | None:
        return next((each for each in self.models() if each.name.lower() == name), None)

    def find(self, model: ModelLike) -> Model:
        """A model from its name, from an agent, or from a definition that may leave its agent to the task."""
        if model is None or model == "default":
            return self.models()[0]
        if isinstance(model, str) and ":" not in model and (found := self.named(model.strip().lower())):
            return found
        if isinstance(model, str) and ":" not in model and model not in BUILT_IN["agent"]:
            raise unknown("model", model, [*(each.name for each in self.models()), "my_file.py:Name"])
        found = find("model", BUILT_IN["agent"].get(model, model) if isinstance(model, str) else model, (Agent, Model))
        if isinstance(found, Model):
            owners = [each.agent for each in self.models()]
            fitting = (each for each in owners if {*found.free, *found.held} <= {*each.model_fields, *each.ranges})
            return found if found.agent is not Agent else replace(found, agent=next(fitting, owners[0]))
        return Model.of(found, name_of(found).rpartition(":")[2].rpartition(".")[2])

    def rivals(self, model: Model, held: Mapping[str, Any], carried: bool) -> list[Model]:
        """The task's other models. They hold the same values as `model`, except those that define them."""

        def essence(each: Model) -> tuple:
            return each.agent, set(self.estimable(each, carried)), each.held

        found = [model]
        for other in self.models():
            known = {*other.agent.model_fields, *other.agent.ranges} - other.held.keys()
            other = other.holding({name: value for name, value in held.items() if name in known})
            if self.estimable(other, carried) and essence(other) not in map(essence, found):
                found.append(replace(other, name=f"{other.name} (built in)") if other.name == model.name else other)
        return found[1:]

    def carried(self, previous: pd.DataFrame) -> dict[str, Any]:
        """Constants of the agent that come from the subject's previous session."""
        return {}

    def estimable(self, model: Model, carried: bool) -> list[str]:
        """The free parameters that can act, with or without a previous session."""
        return list(model.free)

    def constants(self, model: Model, carried: Mapping[str, Any]) -> dict[str, Any]:
        """Everything that the agent reads, checked, with defaults for the free parameters."""
        constants = model.agent.parse(model.held).for_task(self.task).constants(self.task)
        for name in model.free:
            if name not in constants or not model.agent.range_of(name):
                raise unknown("free parameter", name, model.agent.ranges or Model.of(model.agent, "").free)
        if not model.free or len(set(model.free)) < len(model.free):
            raise InputError(f"Model {model.name!r} needs at least one free parameter, and each named once.")
        return constants

    def groups(self, trials: pd.DataFrame) -> np.ndarray:
        """A label for each trial. Trials with the same one are held out together."""
        sessions = np.cumsum(events.starts(trials))
        return sessions if sessions[-1] >= FEWEST_SESSIONS else np.arange(len(sessions)) // BLOCK

    def compared(self, estimates: Sequence[str]) -> list[str]:
        """The estimates that `compare` always reports. With none, it reports all those of a model that is named."""
        return []

    def picture(self, trials: pd.DataFrame, latents: pd.DataFrame, agent: type[Agent]) -> Picture:
        held = [name for name, kind in agent.variables.items() if kind == "option" and f"{name}_0" in latents]
        lines = {
            f"{name}_{k}": f"{name.capitalize()}, option {k}"
            for name in held[:1] or ["p"]
            for k in range(self.task.options)
        }
        return Picture(lines, {"mv": "MV"} if "mv" in latents else {}, {})

    def remarks(self, model: Model, others: Sequence[str], carried: bool) -> dict[str, str]:
        """What a reader should know about the "parameters" and the "comparison" of these models."""
        return {}


def fit_plan(task: Task) -> FitPlan:
    return find("fitting", task.fitting, FitPlan)(task)
