"""An animal's own session, as a schedule that takes the circuit through its choices and rewards."""

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.network.machine import CHANGE_CUE, FEEDBACK_CUE, TICK, ticks
from circuit.recording.recording import Recording
from circuit.tasks.rules import Rules
from circuit.tasks.task import Task
from circuit.tasks.timing import OMISSION, TYPICAL_REACTION, Timing

EVENTS = ["stimulus_time", "choice_time", "feedback_time"]
LONGEST_SESSION = 100 * 3600  # s


def replayed_trials(recording: Recording) -> pd.DataFrame:
    """The one session's trials, without the ground truth and latents of any simulation that made them."""
    recording.require("choice", "reward")
    if (sessions := len(recording.sessions())) > 1:
        raise InputError(
            f"{recording.name} holds {sessions} sessions, and a replay takes one. "
            "Save one session as a table, or in Python pass one of `circuit.load(...).sessions()`."
        )
    trials = recording.trials.reset_index(drop=True)
    times = {name: recording.times(name) for name in EVENTS if name in trials}
    return trials.loc[:, ~trials.columns.str.match("true_|manipulat")].assign(**times)


def imposed(trials: pd.DataFrame) -> dict[str, np.ndarray]:
    """Only the animal's choice is on offer, and it is made at the deadline."""
    choice = trials["choice"].to_numpy()
    return {"imposed": choice, "forced": np.where(choice == OMISSION, OMISSION - 1, choice)}


def given(trials: pd.DataFrame, task: Task, rules: Rules) -> dict[str, np.ndarray]:
    """The reward and the cues as the animal met them, or what they follow from."""
    known = {
        name: pd.to_numeric(trials[name], errors="coerce")
        for name in (*rules.per_trial, *rules.needs)
        if name in trials
    }
    known = {name: each for name, each in known.items() if each.notna().any()} | dict(task.replayed(trials))
    if missing := [name for name in task.cues if not rules.follows_from(name, known)]:
        raise InputError(f"A replay must show the circuit the cue {missing[0]}. Give the trials a column of that name.")
    return {name: np.nan_to_num(np.asarray(each, float)) for name, each in known.items()}


def timeline(trials: pd.DataFrame, protocol: Task, given: dict[str, np.ndarray]) -> tuple[pd.DataFrame, float | None]:
    """Each trial's durations and, if they keep the recording's own clock, its time at the start.

    Without event times the protocol's durations apply. A choice that lacks one of its times is refused.
    """
    durations = protocol.durations(len(trials))
    chose = (trials["choice"] != OMISSION).to_numpy()
    if not set(EVENTS) <= set(trials):
        return durations.assign(deadline=np.where(chose, TYPICAL_REACTION, protocol.deadline)), None
    # Events sit on ticks counted from the first, so that rounding cannot add up over a session.
    times = trials[EVENTS].to_numpy().ravel()
    if np.isnan(times.reshape(-1, 3)[chose]).any() or not chose.any():
        raise InputError("Some trials have a choice but lack event times. Drop them, or drop the time columns.")
    origin = np.nanmin(times) - protocol.interval - protocol.delay
    stimulus, choice, feedback = ticks(np.nan_to_num(times - origin)).reshape(-1, 3).T
    # An omission shows the circuit nothing, so it takes three ticks and leaves its time to the next trial.
    reaction, wait = np.where(chose, np.maximum(choice - stimulus, 1), 1), np.where(chose, feedback - choice, 1)
    tail = np.where(chose, ticks(FEEDBACK_CUE) + 50, 1)
    signalled = np.any(
        [
            np.zeros(len(trials)),
            *(given.get(name, np.ones(len(trials))) for name, period in protocol.cues.items() if period == "start"),
        ],
        axis=0,
    )
    end, lead = 0, np.ones(len(trials), int)
    for trial in range(len(trials)):
        lead[trial] = stimulus[trial] - end if chose[trial] else ticks(CHANGE_CUE) * signalled[trial] + 1
        end += lead[trial] + reaction[trial] + wait[trial] + tail[trial]
    durations = pd.DataFrame({"lead": lead, "deadline": reaction, "wait": wait, "tail": tail}) * TICK
    _check(durations[chose], protocol)
    return durations, float(origin)


def _check(durations: pd.DataFrame, protocol: Timing) -> None:
    least = {"lead": CHANGE_CUE + 0.3, "wait": protocol.shortest_wait}
    meaning = {"lead": "between the last feedback's end and the stimulus", "wait": "between choice and feedback"}
    for name, shortest in least.items():
        if len(short := durations.index[durations[name] < shortest - TICK]):
            raise InputError(
                f"The circuit needs {shortest:g} s {meaning[name]}, and {len(short)} trials have less "
                f"(the first is row {short[0] + 1}). Drop the time columns to replay on the task's own timeline."
            )
    if durations.to_numpy().sum() > LONGEST_SESSION:
        raise InputError(f"The session lasts over {LONGEST_SESSION // 3600} hours. Are its times in seconds?")


def on_own_clock(trials: pd.DataFrame, simulated: pd.DataFrame) -> pd.DataFrame:
    """The animal's trials, with the simulation's times in any time column that they lack."""
    return trials.assign(**simulated.drop(columns=trials.columns, errors="ignore"))
