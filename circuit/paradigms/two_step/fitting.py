"""The mixtures that are fitted to the two-step task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from circuit.agents.agent import Agent
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.plan import FitPlan, Picture
from circuit.errors import InputError, unknown
from circuit.paradigms.two_step.agent import WEIGHT_OF, Mixture
from circuit.paradigms.two_step.planning_index import Planning
from circuit.references import BUILT_IN
from circuit.tasks import events

_AGENT_WEIGHTS = {"mb": "beta_mb", "mf": "beta_mf", "csus": "beta_csus", "persev": "beta_persev", "bias": "bias"}
_WEIGHTS = list(_AGENT_WEIGHTS.values())


def mixture(name: str) -> Model:
    """The mixture of the agents in a name such as "mb+persev+bias". "mb1" updates only the visited port."""
    agents = name.split("+")
    for agent in agents:
        if agent not in (*_AGENT_WEIGHTS, "mb1"):
            raise unknown("agent (join several with +)", agent, [*_AGENT_WEIGHTS, "mb1"])
    if {"mb", "mb1"} <= set(agents):
        raise InputError("A mixture has one planner: choose mb or mb1.")
    weights = [weight for agent, weight in _AGENT_WEIGHTS.items() if agent in agents or f"{agent}1" in agents]
    rates = [rate for rate, weight in WEIGHT_OF.items() if weight in weights]
    held: dict[str, Any] = {weight: 0 for weight in _WEIGHTS if weight not in weights}
    return Model(name, weights + rates, held | ({"update_both_ports": False} if "mb1" in agents else {}), Mixture)


MODELS = [
    mixture("mb+mf+csus+persev+bias"),
    mixture("mb1+mf+csus+persev+bias"),
    mixture("mf+csus+persev+bias"),
    mixture("mb+csus+persev+bias"),
    mixture("mb+mf+persev+bias"),
    mixture("mb+mf+csus+bias"),
    mixture("mb+mf+csus+persev"),
]


class TwoStepFitting(FitPlan):
    findings = (Planning,)

    def models(self) -> list[Model]:
        return [*self.own_models(Mixture), *MODELS]

    def named(self, name: str) -> Model | None:
        return None if name in BUILT_IN["agent"] else super().named(name) or mixture(name)

    def constants(self, model: Model, carried: Mapping[str, Any]) -> dict[str, Any]:
        absent = dict.fromkeys(_WEIGHTS, 0.0) if issubclass(model.agent, Mixture) else {}
        return super().constants(replace(model, held=absent | dict(model.held)), carried)

    def compared(self, estimates: Sequence[str]) -> list[str]:
        return [name for name in estimates if name.startswith("beta")]

    def picture(self, trials: pd.DataFrame, latents: pd.DataFrame, agent: type[Agent]) -> Picture:
        own = Picture({"v_0": "V, left", "v_1": "V, right"}, {"p_right": "P(right)"}, {})
        shown = own if issubclass(agent, Mixture) else super().picture(trials, latents, agent)
        return shown._replace(marks={"port": events.integers(trials, "outcome")})
