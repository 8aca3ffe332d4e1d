"""What each unit is said to code in the problem-solving task."""

import numpy as np
import pandas as pd

from circuit.analysis.units.labels import in_words, passing
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import PRE

# Variables that the task barely separates, narrowest first.
BLENDS = (("MV", "phase"), ("RPE", "reward"), ("MV", "phase", "RPE", "reward"))
COUNT = "error count"


def labels(session: UnitSession, key: tuple[str, str], tests: pd.DataFrame) -> np.ndarray:
    """Before feedback no reward is known, so what RPE adds to reward there is the chosen target's value. A unit that
    follows MV within search, but moves the other way in repetition, only counts errors."""
    (columns, groups), windows, _ = session.regressions[key]
    alone, blended = passing(session, key, tests, BLENDS)
    mv = tests[tests["variable"] == "MV"]
    preferred = pd.DataFrame(session.counts(*windows)[:, mv["preferred"], mv["unit"]])
    opposed = (preferred - preferred.mean()).mul(columns[groups["MV"][0]], axis=0).sum() * mv["coefficient"].array < 0
    found = alone | {"MV": alone["MV"] & ~opposed.to_numpy(), COUNT: alone["MV"] & opposed.to_numpy()} | blended
    rpe = "chosen value" if key[1] == PRE else "RPE"
    return in_words({name.replace("RPE", rpe): units for name, units in found.items()}, tests)
