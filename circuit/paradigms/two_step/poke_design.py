"""The regressors and windows of the two-step task's unit analysis."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from circuit.analysis.units.design import DRIFT, SLOW_RATE, Design, slow_waves, traces
from circuit.analysis.windows import Window, has_times
from circuit.errors import InputError
from circuit.paradigms.two_step.task import POKES
from circuit.recording.recording import Recording

VALUES = ("choice_value", "chosen_value", "outcome_value")
TRACE_RATES = (1.0, 0.5, 0.2)  # together they come close to a trace of any rate
STARTS, WIDTH = (-0.5, -0.25, 0.0), 0.5  # where a unit's preferred window is looked for, around each poke


def poke_design(trials: pd.DataFrame, latents: pd.DataFrame, rates: Sequence[float] = TRACE_RATES) -> Design:
    """The planner's three values and reward, with the plain events that would otherwise pass for them.

    Values follow from earlier trials and predict this one. So the controls are this trial's events, what simpler
    learners remember of earlier trials, and whether this trial's choice agrees with those memories.
    """
    made = trials["choice"].to_numpy() >= 0
    choice, port, reward = trials[["choice", "outcome", "reward"]].to_numpy(float)[made].T * 2 - 1
    columns = dict(zip(VALUES, latents[list(VALUES)].to_numpy(float)[made].T, strict=True))
    last_port, last_rewarded_choice = traces([port, choice * reward], 1.0).T
    (slow_value,) = traces([columns["choice_value"]], SLOW_RATE).T
    columns |= {
        "reward": (reward + 1) / 2,
        "choice": choice,
        "outcome": port,
        "transition": choice * port,
        "rewarded_choice": choice * reward,
        "rewarded_outcome": port * reward,
        "forced": trials["forced"].to_numpy(float)[made],
        "last_outcome": last_port,
        "same_outcome": port * last_port,
        "toward_last_outcome": choice * last_port,
        "last_rewarded_choice": last_rewarded_choice,
        "win_stay": choice * last_rewarded_choice,
        # Drift scales a cell's tuning too. The chosen and the outcome value are the choice value times the side.
        DRIFT: slow_value,
        f"{DRIFT}_choice": slow_value * choice,
        f"{DRIFT}_outcome": slow_value * port,
    }
    for rate in rates:
        habit, reward_rate, left, right = memories(choice, reward, rate)
        columns |= {
            f"habit_{rate}": habit,
            f"stay_{rate}": choice * habit,
            f"reward_rate_{rate}": reward_rate,
            f"model_free_{rate}": right - left,
            f"chosen_model_free_{rate}": np.where(choice > 0, right, left),
        }
    columns |= slow_waves(len(choice))
    table = pd.DataFrame(columns, np.flatnonzero(made)).reindex(np.arange(len(trials)))
    return Design(table, {name: [name] for name in (*VALUES, "reward")})


def memories(choice: np.ndarray, reward: np.ndarray, rate: float) -> np.ndarray:
    """From choices and rewards of ±1: a habit, a reward rate, and the model-free values of left and right."""
    return traces([choice, reward, *(np.where(choice == side, reward, np.nan) for side in (-1, 1))], rate).T


def poke_windows(recording: Recording, chosen: Window | None = None) -> dict[str, tuple[Window, ...]]:
    """The windows to search at each poke that the trials have times for, or the user's one, by their names."""
    if chosen or recording.counts is not None:
        window = chosen or Window(POKES[-1], 0, WIDTH)
        return {window.name(recording): (window,)}
    searched = {poke: tuple(Window(poke, start, start + WIDTH) for start in STARTS) for poke in POKES}
    timed = {poke.removesuffix("_time"): some for poke, some in searched.items() if has_times(recording, some[0])}
    if not timed:
        raise InputError(f"{recording.name} has none of the pokes' times ({', '.join(POKES)}). Map them with --column.")
    return timed
