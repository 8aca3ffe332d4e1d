"""What each unit is said to code in the problem-solving task."""

import numpy as np
import pandas as pd

from circuit.analysis.nulls import ALPHA
from circuit.analysis.permutation import Effort
from circuit.analysis.regress import p_values
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import PRE

# Variables that the task barely separates, narrowest first.
BLENDS = (("MV", "phase"), ("RPE", "reward"), ("MV", "phase", "RPE", "reward"))
COUNT = "error count"
LEVEL = ALPHA / 2  # a unit has two chances of each label: before feedback and after
BLEND_EFFORT = Effort(199, fewest=0, exact_below=LEVEL)


def labels(session: UnitSession, key: tuple[str, str], tests: pd.DataFrame) -> np.ndarray:
    """Each unit's label, such as "Q, reward", from its tests in the controlled design of one window.

    A label names the variables that pass alone, at p ≤ 0.025. Where none of a blend does, but they do jointly, the task
    cannot tell which the unit codes: "MV or phase". Before feedback no reward is known, so what RPE adds to reward
    there is the chosen target's value. A unit that follows MV within search, but moves the other way in repetition,
    only counts errors.
    """
    (columns, groups), windows, others = session.regressions[key]
    joint = {" or ".join(blend): [column for name in blend for column in groups[name]] for blend in BLENDS}
    counts, null = session.counts(*windows), session.null.name
    blended = p_values(counts, columns, joint, null, BLEND_EFFORT, session.seed, others) <= LEVEL
    alone = tests["p"].to_numpy().reshape(len(groups), -1) <= LEVEL
    found = dict(zip([*groups, *joint], [*alone, *blended], strict=True))
    for place, (name, blend) in enumerate(zip(joint, BLENDS, strict=True)):
        narrower = [other for other, parts in zip(joint, BLENDS[:place], strict=False) if set(parts) < set(blend)]
        found[name] = found[name] & ~np.any([found[part] for part in (*blend, *narrower)], axis=0)
    mv = tests[tests["variable"] == "MV"]
    preferred = pd.DataFrame(counts[:, mv["preferred"], mv["unit"]])
    opposed = (preferred - preferred.mean()).mul(columns[groups["MV"][0]], axis=0).sum() * mv["coefficient"].array < 0
    found[COUNT], found["MV"] = found["MV"] & opposed.to_numpy(), found["MV"] & ~opposed.to_numpy()
    order = [*groups, COUNT, *joint]
    names = np.array([name.replace("RPE", "chosen value") if key[1] == PRE else name for name in order])
    tested = tests["p"].notna().to_numpy().reshape(alone.shape).any(0)
    rows = np.transpose([found[name] for name in order])
    return np.where(tested, [", ".join(names[row]) or "none" for row in rows], "not tested")
