"""The timeline of a trial, which every task shares."""

from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from circuit.parameters import Parameters

OMISSION = -1
FREE = -1  # in `forced`, which otherwise names the only option on offer
TYPICAL_REACTION = 0.3  # s; stands in where no circuit or animal gives one


class Timing(Parameters):
    shortest_wait: ClassVar[float] = 0.35  # s that a circuit needs to form its expectation

    interval: float = Field(1.5, ge=1.2, le=30, description="s from the start of a trial to the delay")
    delay: float = Field(1.2, ge=0.5, le=30, description="s from the interval to the stimulus")
    deadline: float = Field(2.0, ge=0.1, le=30, description="s after the stimulus in which to choose")
    wait: float = Field(0.6, ge=0.6, le=5, description="s from the choice to the feedback")
    feedback: float = Field(1.3, ge=1.0, le=30, description="s from the feedback to the end of the trial")

    @property
    def longest_trial(self) -> float:
        return self.interval + self.delay + self.deadline + self.wait + self.feedback

    def durations(self, trials: int) -> pd.DataFrame:
        """For each trial: the `lead` up to the stimulus, the `deadline`, the `wait`, and the `tail` after feedback."""
        parts = {
            "lead": self.interval + self.delay,
            "deadline": self.deadline,
            "wait": self.wait,
            "tail": self.feedback,
        }
        return pd.DataFrame(parts, index=range(trials))

    def times(self, durations: pd.DataFrame, reaction: np.ndarray, chose: np.ndarray) -> pd.DataFrame:
        """The time columns of back-to-back trials. An omission takes as long as a choice at its `reaction`."""
        stop = (durations[["lead", "wait", "tail"]].sum(axis=1) + reaction).cumsum()
        start = stop.shift(fill_value=0)
        choice = (start + durations["lead"] + reaction).where(chose)
        times = {"start_time": start, "stop_time": stop, "stimulus_time": start + durations["lead"]}
        return pd.DataFrame(times | {"choice_time": choice, "feedback_time": choice + durations["wait"]}).round(9)
