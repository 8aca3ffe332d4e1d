"""A recording, read as one of a given task."""

from collections.abc import Mapping
from typing import Any

from circuit.errors import InputError
from circuit.recording.load import load
from circuit.recording.recording import Recording
from circuit.references import name_of
from circuit.tasks.task import Task, built_in_tasks


def as_of_task(recording: Recording, task: Task, settings: Mapping[str, Any]) -> tuple[Recording, Task]:
    """The recording with the task's columns checked, and the task with that recording's parameters."""
    stand_ins = {
        name: other
        for name, other in task.stand_ins.items()
        if name not in (*recording.trials, *recording.unreadable) and other in recording.trials
    }
    recording = load(recording, stand_ins) if stand_ins else recording
    recording.require("choice", "reward", *(name for name in task.columns if name in recording.unreadable))
    stored = (
        recording.metadata["config"].get("protocol", {})
        if recording.task == name_of(task) and recording.metadata
        else {}
    )
    given = stored | task.model_dump(exclude_unset=True) | dict(settings)
    return recording, task.parse(given).sized_for(recording.trials)


def not_at_hand(recording: Recording, otherwise: str = "") -> InputError:
    return InputError(
        f"{recording.name} is a simulation of {recording.task}. A data file never runs code, so name the task "
        f"yourself: --task {recording.task}. {otherwise}".strip()
    )


def how_to_name_a_task() -> str:
    listed = (f"--task {name_of(task)} needs {' or '.join(task.needs) or 'nothing more'}" for task in built_in_tasks())
    return f"Besides choice and reward, {'; '.join(listed)}."
