"""An agent plays a task, by the equations."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from circuit.agents.agent import Agent
from circuit.agents.compiled import explaining
from circuit.errors import InputError
from circuit.tasks.expressions import FUNCTIONS
from circuit.tasks.rules import GIVEN, Rules
from circuit.tasks.task import Task


class Game:
    """One session. It can be played in stretches, with other parameters for each."""

    def __init__(self, task: Task, agent: Agent, trials: int, rng: np.random.Generator) -> None:
        self._task, self._kind, self._played = task, type(agent), 0
        self._schedule = task.schedule(trials, rng)
        self._lots, rules = rng.random(trials), self._schedule.rules
        check_sees(self._kind, task, rules)
        self._agent = agent.record(agent.for_task(task).constants(task), task.options)
        values = dict.fromkeys([*GIVEN, *rules.lists, *rules.variables], 0.0) | rules.constants | rules.state
        self._variables = np.array([tuple(values.values())], [(_field(name), float) for name in values])
        self._lists = np.ascontiguousarray(np.reshape(list(rules.lists.values()), (-1, trials)).T, float)
        self._trial = [np.zeros(1, kind) for kind in agent.trial_types()]
        self._logged = ["choice", *rules.logged]
        self._log = np.empty((trials, len(self._logged)))
        steps = _steps(_source(rules, self._kind, self._logged))
        self._loops = agent.loops(self._agent.dtype, *steps, task_layout=self._variables.dtype)

    def advance(self, trials: int, parameters: Mapping[str, float] | None = None) -> float:
        """Play the next trials, and return their rate of reward."""
        for name, value in (parameters or {}).items():
            self._agent[name] = value
        first, self._played = self._played, self._played + trials
        session = self._schedule.forced, self._lots, self._log
        with explaining(self._kind):
            if not self._loops.play(
                self._agent, self._variables, self._lists, *self._trial, *session, first, self._played
            ):
                raise InputError(f"The logits of {self._kind.__name__} did not stay finite. Check its equations.")
        return float(self._log[first : self._played, self._logged.index("reward")].sum() / trials)

    def table(self) -> pd.DataFrame:
        """The task's columns, once all the trials are played."""
        logged = dict(zip(self._logged, self._log.T, strict=True))
        return self._task.trials(self._schedule, logged.pop("choice").astype(int), logged)


def play(task: Task, agent: Agent, trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """One session of the agent's own choices: the task's columns, and the agent's latent variables."""
    game = Game(task, agent, trials, rng)
    game.advance(trials)
    table = game.table()
    latents = agent.latents(table, task)
    if shared := set(table) & set(latents):
        raise InputError(f"{min(shared)} is a variable of both the task and the agent. Rename one.")
    return table.join(latents)


def check_sees(agent: type[Agent], task: Task, rules: Rules) -> None:
    """Refuse an agent that reads what the task does not show."""
    early = [*rules.per_trial, *rules.state, *rules.before]
    for names, shown, when in (agent.cues, early, "before"), (agent.outcomes, [*early, *rules.after], "after"):
        if missing := [name for name in names if name not in (*shown, "choice", "reward")]:
            raise InputError(
                f"{agent.__name__} needs {missing[0]} {when} the choice, which the {task.called} does not give. "
                "Choose another agent."
            )


def _field(name: str) -> str:
    return f"{name}_"  # so that none hides an attribute of the record


def _source(rules: Rules, agent: type[Agent], logged: list[str]) -> str:
    names = {name: f"task.{_field(name)}" for name in (*GIVEN, *rules.constants, *rules.lists, *rules.variables)}
    rows = {name: f"min(max(int({{{index}}}), 0), len(lists) - 1)" for name, index in rules.indexed.items()}
    begin = [
        "{trial} = t",
        *(f"{{{name}}} = lists[{rows.get(name, 't')}, {place}]" for place, name in enumerate(rules.lists)),
        *(f"{{{name}}} = {expression}" for name, expression in rules.before.items()),
        *(f"cues.{name} = {{{name}}}" for name in agent.cues),
    ]
    end = [
        "{choice} = event.choice",
        *(f"{{{name}}} = {expression}" for name, expression in rules.after.items()),
        *(f"event.{name} = {{{name}}}" for name in ("reward", *agent.cues, *agent.outcomes)),
        *(f"log[t, {place}] = {{{name}}}" for place, name in enumerate(logged)),
        *(f"{{{name}}} = {expression}" for name, expression in rules.updates),
    ]
    bodies = {"begin_trial(task, lists, t, cues)": begin, "end_trial(task, t, event, log)": end}
    return "\n".join("\n    ".join([f"def {head}:", *lines]) for head, lines in bodies.items()).format_map(names)


@cache
def _steps(source: str) -> tuple[Callable, Callable]:
    space: dict[str, Any] = {name: getattr(math, name) for name in FUNCTIONS if hasattr(math, name)}
    space["__name__"] = __name__
    exec(source, space)
    return space["begin_trial"], space["end_trial"]
