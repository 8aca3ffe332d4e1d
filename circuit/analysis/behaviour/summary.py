"""The headline measures of behaviour."""

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.history import INDEX_SIGNS, history_regression
from circuit.analysis.behaviour.trials import complete, problem_numbers


def summarise(trials: pd.DataFrame, task: str) -> dict[str, float]:
    """Measures of one animal's behaviour. One that the trials cannot give is NaN.

    Returns
    -------
    dict
        `omissions` is their share of all trials; the other measures leave them out. For the PST, `search_length`
        (choices up to and including the first reward, over searches that ended) and `repetition_accuracy`.
        For the two-step task, `reward_rate` and the `model_based` and `model_free` indices.
    """
    trials = complete(trials, task)
    made = trials[trials["choice"] >= 0]
    omissions = {"omissions": float((trials["choice"] < 0).mean())}
    if task == "two-step":
        indices = history_regression(trials).indices
        return {"reward_rate": float(made["reward"].mean())} | omissions | {name: indices[name] for name in INDEX_SIGNS}
    searching = (made["phase"] == "search").to_numpy(bool, na_value=False)
    problem = problem_numbers(made)[searching]
    lengths = np.bincount(problem)[np.unique(problem[made["reward"].to_numpy()[searching] > 0])]
    return {
        "search_length": float(lengths.mean()) if len(lengths) else np.nan,
        "repetition_accuracy": float(made["reward"][made["phase"] == "repetition"].mean()),
    } | omissions
