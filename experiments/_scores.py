"""How well a simulated recording of the problem-solving task carries the model, and how lifelike it is."""

import numpy as np
import pandas as pd

import circuit
from circuit.agents.pst import latents
from circuit.analysis.ridge import ridge_decode

NO_UNITS = {"units": 0, "vta_units": 0}


def decoding(recording):
    """Held-out correlations with the equations, run on the circuit's own choices."""
    trials, units = recording.trials, recording.units
    truth = latents(trials, circuit.Config.parse(recording.metadata["config"]).model)
    at_stimulus, at_feedback = recording.count("stimulus_time", -0.5, 0.5), recording.count("feedback_time", 0, 0.5)
    chose = trials["choice"] >= 0

    def r(counts, members, variable, rows=chose):
        wanted = truth[variable][rows]
        return np.corrcoef(ridge_decode(counts[rows][:, members], wanted, trials["problem"][rows]), wanted)[0, 1]

    return {name: r(at_stimulus, units["area"] == "ACC", name) for name in ("q_0", "q_1", "q_2", "q_3", "mv")} | {
        "rpe": r(at_feedback, units["area"] == "VTA", "rpe"),
        "mv_in_search": r(at_stimulus, units["population"] == "mv", "mv", chose & (trials["phase"] == "search")),
    }


def firing(recording):
    """Each area's medians. Counts are from the 500 ms before feedback."""
    counts = pd.DataFrame(recording.count("feedback_time", -0.5, 0)).dropna()
    intervals = [np.diff(train) for train in recording.spikes]
    units = {
        "rate_hz": [len(train) / recording.trials["stop_time"].max() for train in recording.spikes],
        "cv2": [np.mean(2 * np.abs(np.diff(each)) / (each[1:] + each[:-1])) for each in intervals],
        "fano": counts.var() / counts.mean(),
        "trial_correlation": counts.apply(pd.Series.autocorr),
    }
    return pd.DataFrame(units).groupby(recording.units["area"]).median()
