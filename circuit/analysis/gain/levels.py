"""What tells a gain that MV sets from other causes of a shallower slope: a cell's rates as errors mount in search.

A signal that is subtracted before a curved response also flattens the slope on Q, and so does a gain that the phase
or the last outcome sets. Each sign below is positive for the paper's gain, and not for some of those.
"""

import numpy as np

from circuit.analysis.gain.design import STANDINGS

# Each sign, and what may explain a shallower slope if it is missing.
SIGNS = {
    "second_error": "a gain that the phase or the last outcome sets",
    "ratio": "a signal that is subtracted before the cells' threshold",
    "steepening": "a signal that is subtracted before a threshold above which the cells rise from a resting rate",
    "headroom": "a signal that moves the cells along a saturating curve",
}


def _signs(levels: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """From the mean count for each standing of a cell's own target, in the order of `STANDINGS`."""
    untried_0, untried_1, untried_2, failed_1, failed_2, found = levels
    return np.array(
        [
            untried_1 - untried_2,
            # A shift down any curve whose logarithm is concave can only raise the ratio of two rates.
            (untried_1 * failed_2 - untried_2 * failed_1) / mean,
            # The paper's gain falls ever faster with MV. A shift down a convex curve costs ever less.
            (untried_1 - untried_2) - (untried_0 - untried_1),
            # A cell that saturates has no room left for the found target's value.
            (found - untried_0) - (untried_0 - failed_1) / 2,
        ]
    )


def gain_signs(counts: np.ndarray, standing: np.ndarray, block: np.ndarray, blocks: np.ndarray) -> dict:
    """Blocks by units: each block's share of each sign, weighted by the unit's `tuning`.

    Parameters
    ----------
    counts
        Trials by units.
    standing
        Standings by targets by trials, as `gain_design.standings` gives them.
    block, blocks
        Each trial's block, and the blocks to use.

    Returns
    -------
    dict
        The `SIGNS`, and `tuning`: the weighted step to the found target, negative if firing falls with Q.
    """
    masks = np.array([standing & (block == each) for each in blocks]).reshape(-1, len(counts)).astype(float)
    shape = (len(blocks), *standing.shape[:2], -1)
    sums, sizes = (masks @ counts).reshape(shape), masks.sum(axis=1).reshape(shape)
    total = sizes.sum(axis=0)
    means = sums.sum(axis=0) / np.maximum(total, 1)
    moves = (sums - sizes * means) / np.maximum(total, 1)

    # Repetition names each cell's target, so that the signs, which come from search, are not selected on.
    steps = means[STANDINGS.index("found")] - np.median(means[STANDINGS.index("found")], axis=0)
    units, own = np.arange(counts.shape[1]), np.abs(steps).argmax(axis=0)
    step, levels, moves = steps[own, units], means[:, own, units], moves[:, :, own, units]
    weight = step / counts.var(axis=0) * (total[:, own, 0] > 0).all(axis=0)
    scale = np.abs(counts).mean(axis=0)
    whole = _signs(levels, scale)
    moved = (_signs((levels + moves).swapaxes(0, 1), scale) - _signs((levels - moves).swapaxes(0, 1), scale)) / 2
    shares = weight * (whole[:, None] / len(blocks) + moved)
    tuning = np.tile(weight * np.abs(step) / len(blocks), (len(blocks), 1))
    return dict(zip(SIGNS, shares, strict=True)) | {"tuning": tuning}
