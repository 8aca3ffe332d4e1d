"""What each unit is said to code."""

import numpy as np
import pandas as pd

from circuit.analysis.designs import LOOKALIKES, PRE
from circuit.analysis.ols import OK

UNIT = ["recording", "unit"]


def labels(tests: pd.DataFrame) -> pd.Series:
    """For each row of both designs' tests, the label of its unit in its window, such as "Q, reward".

    A variable is named if it is significant in the controlled design. If the paper's design finds it, and the
    controlled design finds neither it nor its lookalike, the task cannot tell the two apart: "MV or phase". Before
    feedback no reward is known, so what RPE adds to it there is the chosen target's value.
    """
    keys = pd.MultiIndex.from_frame(tests[[*UNIT, "window"]])
    wide = tests.assign(tested=tests["status"] == OK).set_index([keys, "design", "variable"])
    found = wide["significant"].unstack(["design", "variable"])
    before = found.index.get_level_values("window") == PRE
    parts = []
    for variable, lookalike in LOOKALIKES.items():
        alone, plain = found["controlled", variable], found["controlled", lookalike]
        name = np.where(before & (variable == "RPE"), "chosen value", variable).astype(object)
        either = found["paper", variable] & ~alone & ~plain
        parts += [
            np.where(alone, name, np.where(either, name + f" or {lookalike}", "")),
            np.where(plain, lookalike, ""),
        ]
    named = pd.Series([", ".join(filter(None, names)) or "none" for names in zip(*parts, strict=True)], found.index)
    named = named.where(wide["tested"].groupby(level=[*UNIT, "window"]).any(), "not tested")
    return pd.Series(named.reindex(keys).to_numpy(), tests.index)
