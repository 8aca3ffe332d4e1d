"""Which task a recording is of."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from circuit.references import already_met
from circuit.tasks.task import Task, built_in_tasks


def simulated_task(metadata: Mapping[str, Any]) -> str | None:
    """The name of the task that a simulation played."""
    config = metadata.get("config")
    return str(config["task"]) if isinstance(config, Mapping) and "task" in config else None


def task_of(trials: pd.DataFrame, metadata: Mapping[str, Any]) -> type[Task] | None:
    """The task of a simulation, if its class is at hand; otherwise the built-in task that the columns show."""
    if name := simulated_task(metadata):
        return already_met("task", name)
    return next((task for task in built_in_tasks() if task.recognises(trials)), None)
