"""`circuit.pretrain`: naive agents learn, over days, how to learn a task."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from circuit.agents.pretraining import Limits, Tuner, naive_values, train
from circuit.commands.pretrain_result import WRITES, Pretraining
from circuit.errors import InputError, unknown
from circuit.forks import forked_map
from circuit.outputs import check_writable
from circuit.parameters import Parameters
from circuit.progress import progress_bar
from circuit.simulation.config import Config, build, configure
from circuit.simulation.settings import AgentLike, ConfigSource, Settings
from circuit.tasks.task import TaskLike
from circuit.tasks.timing import Timing

MOST_TRIALS, MOST_DAYS = 20_000_000, 100_000


class _Course(Parameters):
    days: int = Field(40, ge=1)
    agents: int = Field(20, ge=1)


def pretrain(
    days: int | None = None,
    trials: int | None = None,
    agents: int | None = None,
    *,
    task: TaskLike = None,
    agent: AgentLike = None,
    tune: str | Sequence[str] | None = None,
    seed: int | None = None,
    preset: str | None = None,
    config: ConfigSource = None,
    set: Mapping[str, Any] | None = None,
    out: str | os.PathLike | None = None,
    progress: bool | None = None,
) -> Pretraining:
    """Let naive agents tune their own parameters from reward alone, playing the equations for a session a day.

    Parameters
    ----------
    days, trials, agents
        By default, 40 days of 600 trials, for each of 20 agents.
    task, agent, seed, preset, config, set
        As for `simulate`. A value for a tuned parameter is where it starts. `block`, `jitter`, `meta_rate` and
        `baseline_rate` set the tuning itself.
    tune
        The parameters to tune, as a list or joined by commas. By default, all that the agent lists as `naive`.
    out
        A folder for `days.csv`, `trials.csv`, each day's parameters and the report.

    Examples
    --------
    >>> result = pretrain(days=10, agents=3, seed=1)
    >>> result.parameters(day=10)["alpha"] > result.parameters(day=1)["alpha"]
    True
    """
    course = _Course.parse({name: each for name, each in {"days": days, "agents": agents}.items() if each is not None})
    asked = Settings.read(task, None, trials, seed, agent=agent, preset=preset, config=config, set=set)
    tuner = Tuner.parse({name: value for name, value in asked.values().items() if name in Tuner.model_fields})
    first, limits = _start(Settings(tuple(each for each in asked.entries if each.name not in Tuner.model_fields)), tune)
    if course.days * course.agents > MOST_DAYS or course.days * course.agents * first.trials > MOST_TRIALS:
        raise InputError(
            f"Pretraining plays at most {MOST_DAYS:,} days and {MOST_TRIALS:,} trials over all agents. Use fewer."
        )
    if tuner.block > first.trials and "block" in tuner.model_fields_set:
        raise InputError(f"A block of {tuner.block} trials does not fit in a day of {first.trials}. Shorten it.")
    if out is not None:
        check_writable(os.fspath(out), folder=True, inputs=[config], writes=WRITES)
    with progress_bar("Training agents", course.agents, progress) as update:
        parts = forked_map(partial(_one_agent, first, limits, tuner, course.days), range(course.agents), update)
    result = Pretraining(
        *(pd.concat(each, ignore_index=True) for each in zip(*parts, strict=True)), first, tuner, [*limits]
    )  # type: ignore[call-arg]
    if out is not None:
        result.write(out)
    return result


def _start(asked: Settings, tune: str | Sequence[str] | None) -> tuple[Config, Limits]:
    """The naive agent in its task, and the limits of each parameter that it tunes."""
    defaults = {"level": "equations", "trials": 600}
    plain = build(asked, defaults)
    if plain.level != "equations":
        raise InputError("Agents pretrain by the equations. Leave out level, and give a day's parameters to simulate.")
    if timed := sorted(asked.stated() & {*Timing.model_fields}):
        raise InputError(f"{timed[0]} would do nothing: pretraining keeps no times. Leave it out.")
    naive = naive_values(type(plain.model))
    idle = plain.model.idle("equations", recorded=False) if tune is None else {}
    names = (
        [name.strip() for name in tune.split(",")]
        if isinstance(tune, str)
        else tune or [each for each in naive if each not in idle]
    )
    for name in names:
        if name not in naive:
            raise unknown("parameter to tune", name, naive)
    if not names:
        raise InputError(f"{plain.agent} has no parameter to tune. Give it a float with two bounds.")
    # A preset, like any setting, says where a tuned parameter starts.
    firsts = {name: naive[name][0] for name in names if name not in plain.model.model_fields_set}
    first = configure(Settings.of_table(firsts, stored="preset" not in asked.values()) + asked, defaults)
    return first, {name: naive[name][1:] for name in names}


def _one_agent(
    first: Config, limits: Limits, tuner: Tuner, days: int, number: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng, rows, sessions = np.random.default_rng([first.seed, number]), [], []
    for day, (values, trials) in enumerate(
        train(first.protocol, first.model, limits, tuner, days, first.trials, rng), 1
    ):
        measures = {name: each for name, each in first.protocol.summarise(trials).items() if name != "omissions"}
        rows.append({"agent": number, "day": day} | values | {"reward_rate": trials["reward"].mean()} | measures)
        sessions.append(trials)
    table = pd.concat(sessions, keys=[(number, day + 1) for day in range(days)], names=["subject", "session"])
    return pd.DataFrame(rows), table.reset_index(["subject", "session"])
