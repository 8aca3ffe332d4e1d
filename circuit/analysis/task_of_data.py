"""The task that some recordings are to be analysed as."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from circuit.analysis.behaviour.plan import ModelLike, fit_plan
from circuit.errors import InputError
from circuit.recording.for_task import how_to_name_a_task, not_at_hand
from circuit.recording.recording import Recording
from circuit.tasks.task import Task, as_task, built_in_tasks


def task_for(recordings: Sequence[Recording], task: object, model: ModelLike, otherwise: str = "") -> Task:
    """The task that was named, or else the one that the recordings show, or else the one that has the model.

    `otherwise` is a further remedy, for the message where there is none.
    """
    if task is not None:
        return as_task(task)
    shown = {(each.task_class or _with_model(each, model, otherwise)): each.name for each in recordings}
    if len(shown) > 1:
        listed = " and ".join(f"{name} is of the {as_task(kind).called}" for kind, name in shown.items())
        raise InputError(f"{listed}. Fit them apart, as they are of different tasks. {otherwise}".strip())
    return as_task(next(iter(shown)))


def split_settings(task: Task, settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The task's own parameters, and the model's."""
    named = {key.removeprefix("model.").removeprefix("protocol."): value for key, value in settings.items()}
    own = {name: named.pop(name) for name in type(task).model_fields if name in named}
    return own, named


def _with_model(recording: Recording, model: ModelLike, otherwise: str) -> type[Task]:
    if recording.task:
        raise not_at_hand(recording, otherwise)
    unread = [name for name in ("choice", "outcome", "reward") if name in recording.unreadable]
    tasks = [as_task(kind) for kind in built_in_tasks()]
    if model is not None:
        for task in (each for each in tasks if isinstance(model, str) and set(each.needs) & set(recording.trials)):
            with suppress(InputError):
                if fit_plan(task).named(str(model)):
                    return type(task)
        return next(type(task) for task in tasks if not task.needs)
    recording.require(*unread)
    raise InputError(
        f"The columns of {recording.name} show no task. Name one. {how_to_name_a_task()} If a column has "
        f"another name, map it, as in --column problem=NAME, from: {', '.join(map(str, recording.trials.columns))}. "
        f"{otherwise}".strip()
    )
