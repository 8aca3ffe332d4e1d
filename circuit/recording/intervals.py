"""The (start, stop) rows in which a unit was observed."""

import numpy as np

THROUGHOUT = np.array([[-np.inf, np.inf]])
# Far below any sampling period, and above the rounding of a clock that reads 10⁶ s.
EDGE_TOLERANCE = 1e-8


def merged(intervals: np.ndarray) -> np.ndarray:
    """The (start, stop) rows in order, with those that touch or overlap joined."""
    rows = np.asarray(intervals, float).reshape(-1, 2)
    if len(rows) < 2:
        return rows
    starts, stops = rows[np.argsort(rows[:, 0])].T
    stops = np.maximum.accumulate(stops)
    opens = np.append(True, starts[1:] > stops[:-1] + EDGE_TOLERANCE)
    return np.column_stack([starts[opens], stops[np.append(opens[1:], True)]])


def without(intervals: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The parts of `intervals` outside `gaps`."""
    between = np.concatenate([[-np.inf], merged(gaps).ravel(), [np.inf]]).reshape(-1, 2)
    rows = merged(intervals)[:, None]
    starts, stops = np.maximum(rows[..., 0], between[:, 0]), np.minimum(rows[..., 1], between[:, 1])
    return np.column_stack([starts[starts < stops], stops[starts < stops]])
