"""What a unit is said to code, from its tests in the controlled design of one window."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from circuit.analysis.nulls import ALPHA
from circuit.analysis.permutation import Effort
from circuit.analysis.regress import p_values
from circuit.analysis.units.sessions import UnitSession

LEVEL = ALPHA / 2  # a unit has two chances of each label: before feedback and after
BLEND_EFFORT = Effort(199, fewest=0, exact_below=LEVEL)


def passing(
    session: UnitSession, key: tuple[str, str], tests: pd.DataFrame, blends: Sequence[Sequence[str]]
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The units that pass each variable alone; and those that pass a blend, such as "MV or phase", but no part of it.

    `blends` are the variables that the task barely separates, narrowest first.
    """
    (columns, groups), windows, others = session.regressions[key]
    alone = dict(zip(groups, tests["p"].to_numpy().reshape(len(groups), -1) <= LEVEL, strict=True))
    if not blends:
        return alone, {}
    joint = {" or ".join(blend): [column for name in blend for column in groups[name]] for blend in blends}
    p = p_values(session.counts(*windows), columns, joint, session.null.name, BLEND_EFFORT, session.seed, others)
    blended = dict(zip(joint, p <= LEVEL, strict=True))
    for place, (name, blend) in enumerate(zip(joint, blends, strict=True)):
        narrower = [
            blended[other] for other, parts in zip(joint, blends[:place], strict=False) if set(parts) < set(blend)
        ]
        blended[name] = blended[name] & ~np.any([*(alone[part] for part in blend), *narrower], axis=0)
    return alone, blended


def in_words(found: Mapping[str, np.ndarray], tests: pd.DataFrame) -> np.ndarray:
    """Each unit's label, such as "Q, reward"."""
    names, rows = np.array(list(found)), np.transpose(list(found.values()))
    tested = tests["p"].notna().to_numpy().reshape(-1, len(rows)).any(0)
    return np.where(tested, [", ".join(names[row]) or "none" for row in rows], "not tested")
