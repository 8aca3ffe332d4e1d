"""A model to fit: an agent, with some of its parameters free and the rest held."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from circuit.agents.agent import Agent


@dataclass(frozen=True)
class Model:
    """A model to fit.

    Attributes
    ----------
    name
        What tables call it.
    free
        The parameters to estimate.
    held
        Values for the others, where they differ from the defaults. In the two-step task, a weight that is neither
        free nor held is 0.
    agent
        Whose parameters these are. By default, the first agent among the task's models that has them all.

    Examples
    --------
    >>> Model("no-shift", free=["alpha", "forgetting", "q0", "omega1"], held={"shift": 0}).name
    'no-shift'
    """

    name: str
    free: Sequence[str]
    held: Mapping[str, Any] = field(default_factory=dict)
    agent: type[Agent] = Agent

    @classmethod
    def of(cls, agent: type[Agent] | Agent, name: str) -> "Model":
        """With the agent's usual parameters free. An instance holds those that it was given."""
        kind = agent if isinstance(agent, type) else type(agent)
        free = kind.fitted or [each for each, field in kind.model_fields.items() if field.annotation is float]
        model = cls(name, free, agent=kind)
        return model if isinstance(agent, type) else model.holding(agent.model_dump(exclude_unset=True))

    def holding(self, values: Mapping[str, Any]) -> "Model":
        """The same model with these parameters held at these values."""
        idle = [name for name, each in self.agent.ranges.items() if values.get(each.weight or "") == 0]
        free = [name for name in self.free if name not in values and name not in idle]
        return replace(self, free=free, held={**self.held, **values})
