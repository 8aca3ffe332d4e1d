"""Cells that an electrode finds but that take no part in the computation."""

import numpy as np

from circuit.network.pooled.wiring import Wiring

MIXED_POOLS = 8


def add_bystanders(wiring: Wiring, area: str, mixed: int, untuned: int) -> None:
    """Add cells that each blend two of the area's pools, with either sign, and cells that code nothing."""
    sources = [pool for pool in wiring.find(area) if wiring.pools[pool].cells > 50]
    rng = np.random.default_rng(0)  # part of the wiring, so the same for every seed
    for pool in wiring.add(area, "mixed", [mixed // MIXED_POOLS] * MIXED_POOLS, base=11, span=8):
        for source in rng.choice(sources, 2, replace=False):
            wiring.project(int(source), pool, rng.choice([-1, 1]) * rng.uniform(0.3, 0.7))
    wiring.add(area, "untuned", [untuned], base=10)
