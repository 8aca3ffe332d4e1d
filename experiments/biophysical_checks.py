"""Does the biophysical circuit play the task with any seed's wiring, and do its spikes carry the model?"""

import numpy as np
import pandas as pd

from experiments._cells import DEFAULT_SEEDS, behaviour, default_sessions, of_each, steps
from experiments._results import write_results
from experiments._scores import decoding


def measure(recording):
    trials = recording.trials
    first = trials[trials["choice"] >= 0].groupby("problem")["choice"].first()
    favourite = np.bincount(first).max() / len(first)
    return behaviour(recording) | {"favourite_first_choice": favourite} | decoding(recording) | steps(recording)


found = pd.DataFrame(of_each(measure, default_sessions()), pd.Index(DEFAULT_SEEDS, name="seed"))
write_results(
    "biophysical_checks",
    "The biophysical circuit's behaviour and code",
    [
        "Each row is 1,000 trials at the defaults, with its own wiring. The calibration used none of these "
        "seeds. The equations give a search length of 2.57 and a repetition accuracy of 0.995. Search length has a "
        "standard error of about 0.11 here. `favourite_first_choice` is the share of problems that start with the "
        "most usual target; with no bias it would be about 0.29.",
        "Decoding is the correlation of a cross-validated ridge decoder with the equations, run on the circuit's own "
        "choices: each Q and MV from ACC's 250 units in the second around the stimulus, RPE from VTA's 100 in the "
        "0.5 s after feedback, and MV within search trials from the `mv` units alone.",
    ],
    {
        "behaviour": ("Behaviour", found.loc[:, :"favourite_first_choice"]),
        "decoding": ("Decoding, r", found.loc[:, "q_0":"mv_in_search"]),
        "steps": (
            "Steps of the weights, for an α of 0.9 and an α₋ of 0.25",
            found[["alpha_up", "alpha_down", "alpha_minus"]],
        ),
    },
)
