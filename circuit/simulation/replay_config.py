"""The configuration of a replay, in which the animal's session stands in for the task."""

import pandas as pd

from circuit.errors import InputError
from circuit.recording.for_task import as_of_task, not_at_hand
from circuit.recording.recording import Recording
from circuit.simulation.config import Config, build, task_of
from circuit.simulation.idle import refuse_ignored
from circuit.simulation.replay import EVENTS, replayed_trials
from circuit.simulation.settings import Settings
from circuit.simulation.size import check_size


def configure_replay(settings: Settings, source: Recording) -> tuple[Config, pd.DataFrame]:
    """The configuration, and the trials that it replays: all of the session's, unless `trials` is set."""
    if source.task and not source.task_class and "task" not in settings.values():
        raise not_at_hand(source)
    stated, kind = settings.stated(), task_of(settings, source.task_class)
    given = {name: value for name, value in settings.values().items() if name in kind.model_fields and name in stated}
    source, task = as_of_task(source, kind.parse({}), given)
    session = task.complete(replayed_trials(source))
    sized = {name: getattr(task, name) for name in kind.parse({}).sized_for(session).model_fields_set}
    settings = settings + Settings.of_table({"task": kind, **sized})
    asked = build(settings, {"trials": len(session)})
    if "trials" in stated and asked.trials > len(session):
        raise InputError(f"trials is {asked.trials}, but the replayed session has {len(session)}. Leave it out.")
    replayed = session[: asked.trials]
    revealed = task.shown_by(replayed)
    for name in stated & set(revealed):
        if getattr(asked.protocol, name) != revealed[name]:
            raise InputError(f"{name} would do nothing: the replayed session has {revealed[name]:.3g}. Leave it out.")
    refuse_ignored(asked, settings, replayed)
    config = build(settings + Settings.of_table({"trials": len(replayed), **revealed}))
    if config.level != "equations" and set(EVENTS) <= set(replayed):
        check_size(config, config.wiring(), replayed[EVENTS].max(axis=None) - replayed[EVENTS].min(axis=None))
    return config, replayed
