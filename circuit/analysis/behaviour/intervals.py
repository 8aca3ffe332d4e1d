"""Profile-likelihood intervals, which stay valid beside a bound and where the likelihood is far from quadratic."""

import numpy as np
import pandas as pd

from circuit.agents.agent import Range
from circuit.analysis.behaviour.likelihood import Likelihood, Point
from circuit.analysis.behaviour.optimise import ROUGH, climb, covariance

Z = 1.959964  # 95%
PRECISION = 0.01  # in z
MOST_STEPS = 30


def profile_intervals(likelihood: Likelihood, best: Point) -> pd.DataFrame:
    """A row per parameter: `parameter`, `estimate`, `low`, `high` and `status`."""
    errors = np.sqrt(np.abs(covariance(best).diagonal()))
    rows = []
    for position, name in enumerate(likelihood.names):
        low, high = (_limit(likelihood, best, position, side * errors[position]) for side in (-1, 1))
        rows.append(
            (name, best.x[position], low, high, _status(likelihood.ranges[position], best.x[position], low, high))
        )
    return pd.DataFrame(rows, columns=["parameter", "estimate", "low", "high", "status"])


def _limit(likelihood: Likelihood, best: Point, position: int, error: float) -> float:
    """Walk out from the estimate, on the side of `error`'s sign, to where the likelihood-ratio test rejects."""
    centre, side = best.x[position], np.sign(error)
    bound = (likelihood.high if side > 0 else likelihood.low)[position]
    room, span = abs(bound - centre), likelihood.high[position] - likelihood.low[position]
    inside, z_inside, outside, z_outside, start = 0.0, 0.0, np.inf, np.inf, best.x
    distance = min(Z * abs(error), span / 4, room)
    for _ in range(MOST_STEPS if room else 0):
        moved = start.copy()
        moved[position] = bound if distance == room else centre + side * distance
        point = climb(likelihood, moved, hold=position, tolerance=ROUGH / 10)
        z = np.sqrt(2 * max(best.log_likelihood - point.log_likelihood, 0))
        if abs(z - Z) < PRECISION or (z < Z and distance == room):
            return moved[position]
        if z < Z:
            inside, z_inside, start = distance, z, point.x
        else:
            outside, z_outside = distance, z
        if outside == np.inf:  # z grows about in proportion to the distance
            distance = min(distance * Z / max(z, Z / 3), room)
        else:
            distance = inside + (outside - inside) * np.clip((Z - z_inside) / (z_outside - z_inside), 0.05, 0.95)
    return centre + side * distance


def _status(limits: Range, estimate: float, low: float, high: float) -> str:
    runs_away = limits.open_ended and (high >= limits.high or low <= limits.low < 0)
    notes = {
        "at lower bound": np.isclose(estimate, limits.low, rtol=0, atol=1e-9),
        "at upper bound": np.isclose(estimate, limits.high, rtol=0, atol=1e-9),
        "unconstrained": runs_away or high - low > (limits.high - limits.low) / 2,
    }
    return ", ".join(note for note, holds in notes.items() if holds) or "ok"
