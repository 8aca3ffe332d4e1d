"""Where selectivity is measured. Choices are faster in repetition, so a window must not depend on how fast they are."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from circuit.analysis.nulls import ALPHA
from circuit.analysis.units.design import reaction_times
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import BEFORE_CHOICE, BEFORE_STIMULUS, has_times
from circuit.paradigms.problem_solving.selectivity import PHASES, spatially_selective

REACTION_BIN = 0.02  # s


class Measured(NamedTuple):
    """Rates, trials by units, and for each unit the name of its window and whether it is spatially selective there."""

    rates: np.ndarray
    window: np.ndarray
    selective: np.ndarray


def measured_rates(session: UnitSession) -> Measured | None:
    """The rates just before the stimulus, or None if the trials do not say when that is.

    An area whose tuning appears only later is measured just before the choice, on trials of equal reaction time.
    """
    recording, trials, seed = session.recording, session.recording.trials, session.seed
    if recording.counts is None and not has_times(recording, BEFORE_STIMULUS):
        return None
    rates = session.counts(BEFORE_STIMULUS)[:, 0] / BEFORE_STIMULUS.seconds(recording)
    window = np.full(rates.shape[1], BEFORE_STIMULUS.name(recording), object)
    selective = spatially_selective(rates, trials, seed)
    if recording.counts is None and has_times(recording, BEFORE_CHOICE):
        for units in session.units.groupby("area").indices.values():
            if _above_chance(selective[units]):
                continue
            late = session.counts(BEFORE_CHOICE)[:, 0, units] / BEFORE_CHOICE.seconds(recording)
            late[~_equally_fast(trials, seed)] = np.nan
            if _above_chance(tuned := spatially_selective(late, trials, seed)):
                rates[:, units], window[units], selective[units] = late, f"{BEFORE_CHOICE}, equal reaction times", tuned
    return Measured(rates, window, selective)


def _above_chance(selective: np.ndarray) -> bool:
    return bool(bdtrc(selective.sum() - 1, len(selective), ALPHA) <= ALPHA * (1 + 1e-9))  # one unit of one passes


def _equally_fast(trials: pd.DataFrame, seed: int) -> np.ndarray:
    """Which trials can be paired with one of the other phase that has the same choice and reaction time."""
    keys = trials[["choice", "phase"]].assign(speed=reaction_times(trials) // REACTION_BIN).reset_index(drop=True)
    keys = keys.dropna().sample(frac=1, random_state=np.random.default_rng(seed))
    keys["pair"] = keys.groupby(["choice", "speed", "phase"]).cumcount()
    paired = keys.groupby(["choice", "speed", "pair"])["phase"].transform("size") == len(PHASES)
    return np.isin(np.arange(len(trials)), keys.index[paired])
