"""The regressors and windows of the two-step task's unit analysis."""

import numpy as np
import pandas as pd

from circuit.analysis.designs import Design
from circuit.analysis.windows import Window, has_times
from circuit.errors import InputError
from circuit.recording.recording import Recording
from circuit.tasks.two_step import POKES

VALUES = ("choice_value", "chosen_value", "outcome_value")
TRACE_RATES = (1.0, 0.5, 0.2)  # together they come close to a trace of any rate
# Slow controls take drift out of a null's draws but leave it in the real regressor. Waves take it out of both alike.
DRIFT, CYCLES = "drift", (1, 2, 3, 4)
STARTS, WIDTH = (-0.5, -0.25, 0.0), 0.5  # where a unit's preferred window is looked for, around each poke


def poke_design(trials: pd.DataFrame, latents: pd.DataFrame) -> Design:
    """The planner's three values and reward, with the plain events that would otherwise pass for them.

    Values follow from earlier trials and predict this one. So the controls are the choice, the outcome port, their
    products with each other and with reward, whether the trial is forced, the last port, and traces of past choices,
    rewards and rewarded choices: a habit, a reward rate and a model-free value. Slow waves take up drift.
    """
    made = trials["choice"].to_numpy() >= 0
    events = trials[["choice", "outcome", "reward"]].reset_index(drop=True).astype(float)[made] * 2 - 1
    choice, port, reward = (events[name] for name in events)
    columns = (
        latents[list(VALUES)]
        .reset_index(drop=True)[made]
        .assign(
            reward=(reward + 1) / 2,
            choice=choice,
            outcome=port,
            transition=choice * port,
            rewarded_choice=choice * reward,
            rewarded_outcome=port * reward,
            forced=trials["forced"].to_numpy(float)[made],
        )
    )
    past = columns[["choice", "reward", "rewarded_choice"]].shift(fill_value=0)
    traces = [past.ewm(alpha=rate, adjust=False).mean().add_suffix(f"_trace_{rate}") for rate in TRACE_RATES]
    columns = pd.concat([columns, port.shift(fill_value=0).rename("last_outcome"), *traces], axis=1)
    turns = np.linspace(0, 2 * np.pi, len(columns), endpoint=False)
    columns = columns.assign(**{f"{DRIFT}_{f.__name__}_{k}": f(k * turns) for k in CYCLES for f in (np.sin, np.cos)})
    return Design(columns.reindex(np.arange(len(trials))), {name: [name] for name in (*VALUES, "reward")})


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
