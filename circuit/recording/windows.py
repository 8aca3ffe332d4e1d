"""Count spikes in half-open bins, where the unit was observed."""

from collections.abc import Sequence

import numpy as np

# Far below any sampling period, and above the rounding of a clock that reads 10⁶ s.
EDGE_TOLERANCE = 1e-8


def count_spikes(spikes: Sequence[np.ndarray], observed: Sequence[np.ndarray] | None, edges: np.ndarray) -> np.ndarray:
    """Counts, trials by bins by units, for `edges` that are trials by edges. NaN where a bin was not observed whole."""
    # Moving every edge a little earlier puts a spike that lies on one into the later bin, however it was rounded.
    tolerance = max(EDGE_TOLERANCE, 4 * np.spacing(np.abs(edges[np.isfinite(edges)]).max(initial=0)))
    early = edges - tolerance
    counts = np.empty((len(spikes), len(edges), edges.shape[1] - 1))
    for unit, train in enumerate(spikes):
        before = np.searchsorted(train, early)
        np.subtract(before[:, 1:], before[:, :-1], out=counts[unit])
        if observed is not None:
            starts, stops = merged(observed[unit]).T
            holding = np.searchsorted(starts, edges[:, :-1] + tolerance, side="right")
            counts[unit][early[:, 1:] > np.append(-np.inf, stops)[holding]] = np.nan
    counts[:, np.isnan(edges[:, 0])] = np.nan
    return np.ascontiguousarray(counts.transpose(1, 2, 0))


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
