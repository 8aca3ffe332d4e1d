"""The timeline of a trial, which every task shares."""

import numpy as np
import pandas as pd
from pydantic import Field

from circuit.parameters import Parameters

OMISSION = -1


class Timing(Parameters):
    interval: float = Field(1.5, ge=1.2, le=30, description="s from the start of a trial to the delay")
    delay: float = Field(1.2, ge=0.5, le=30, description="s from the interval to the stimulus")
    deadline: float = Field(1.5, ge=0.1, le=30, description="s after the stimulus in which to choose")
    wait: float = Field(0.6, ge=0.6, le=5, description="s from the choice to the feedback")
    feedback: float = Field(1.3, ge=1.0, le=30, description="s from the feedback to the end of the trial")

    def times(self, reaction_times: np.ndarray) -> pd.DataFrame:
        """The time columns of back-to-back trials. A reaction time of NaN is an omission."""
        lead, tail = self.interval + self.delay, self.wait + self.feedback
        edges = np.append(0, np.cumsum(lead + np.nan_to_num(reaction_times, nan=self.deadline) + tail))
        choice = edges[:-1] + lead + reaction_times
        return pd.DataFrame(
            {
                "start_time": edges[:-1],
                "stop_time": edges[1:],
                "stimulus_time": edges[:-1] + lead,
                "choice_time": choice,
                "feedback_time": choice + self.wait,
            }
        )
