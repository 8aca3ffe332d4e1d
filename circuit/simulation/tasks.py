"""The tasks that can be simulated. A new task adds one entry."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import pandas as pd

from circuit.agents import pst as pst_agent
from circuit.agents import two_step as two_step_agent
from circuit.network import pst as pst_circuit
from circuit.network import two_step as two_step_circuit
from circuit.parameters import Parameters
from circuit.tasks.pst import ProblemSolvingTask
from circuit.tasks.timing import Timing
from circuit.tasks.two_step import TwoStepTask


@dataclass(frozen=True)
class Task:
    protocol: type[Timing]
    model: type[Parameters]
    agent: ModuleType  # PRESETS, play and latents
    circuit: ModuleType  # RANGES, RULES, wire, schedule, replay and table
    protocol_of: Callable[[pd.DataFrame], dict[str, Any]] = lambda trials: {}  # what a replayed session reveals


TASKS = {
    "pst": Task(ProblemSolvingTask, pst_agent.ValueModel, pst_agent, pst_circuit),
    "two-step": Task(
        TwoStepTask,
        two_step_agent.Mixture,
        two_step_agent,
        two_step_circuit,
        lambda trials: dict(zip(("crossed", "common"), two_step_agent.transitions(trials), strict=True)),
    ),
}
