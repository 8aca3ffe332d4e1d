"""How the cells of one pool differ from each other.

The differences are part of the plan: pools of one size hold the same cells, under every seed. So one calibration suits
all seeds, and no option is favoured by chance.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from statistics import NormalDist
from zlib import crc32

import numpy as np

from circuit.network.biophysical.cells import THRESHOLD_POTENTIAL, CellType
from circuit.network.biophysical.units import mV, nF

# For each trait, three numbers that give the log of a cell's multiple of its type's value: the mean, the standard
# deviation, and the slope on the cell's score for `tonic`.
Variety = Mapping[str, Sequence[float]]
FARTHEST = 2.0  # standard deviations
DEEPEST_RESET, SMALLEST = -75 * mV, 0.075 * nF
OF_THE_MEMBRANE = ("noise", "adaptation", "flicker", "flicker_time", "drift")


@cache
def scores(cells: int, name: str) -> np.ndarray:
    """The normal distribution's quantiles, in an order that is the name's own."""
    ranks = np.random.default_rng(crc32(name.encode())).permutation(cells)
    return np.array([*map(NormalDist().inv_cdf, (ranks + 0.5) / cells)])


def uneven(cells: int, name: str, spread: float) -> np.ndarray:
    """Log-normal multiples with a mean of 1."""
    multiples = np.exp(spread * scores(cells, name))
    return multiples / multiples.mean()


def multiples(variety: Variety, trait: str, cells: int) -> np.ndarray:
    mean, spread, slope = variety[trait]
    own, excitability = (scores(cells, name).clip(-FARTHEST, FARTHEST) for name in (trait, "tonic"))
    return np.exp(mean + spread * own + slope * excitability)


def own_traits(variety: Variety, kind: CellType, tonic: float, cells: int) -> dict[str, np.ndarray]:
    """A cell that resets to just under its threshold fires in bursts."""
    gap = (THRESHOLD_POTENTIAL - kind.v_reset) * multiples(variety, "reset_gap", cells)
    return {name: getattr(kind, name) * multiples(variety, name, cells) for name in OF_THE_MEMBRANE} | {
        "C": np.maximum(kind.C * multiples(variety, "C", cells), SMALLEST),
        "tonic_excitation": tonic * multiples(variety, "tonic", cells),
        "v_reset": np.maximum(THRESHOLD_POTENTIAL - gap, DEEPEST_RESET),
    }
