"""A cortical network in plain Brian2, on the `circuit` device and on stock Brian2 standalone, and in ANNarchy.

Its cells have conductances, NMDA's magnesium block, noise and refractoriness. Each has 200 synapses, with their own
weights and delays. Stock runs in Brian2's default float64, and the others in float32 unless they say otherwise. Times
are of the simulation loop, without the build. Mean rates must agree within 3%, or within 10% between
networks of different size.
"""

import math
from functools import partial

from experiments.benchmarks._cortex import on_annarchy, on_brian2
from experiments.benchmarks._harness import race

CELLS, SECONDS = 4000, 10


def _same_rate(ours, theirs):
    return math.isclose(ours, theirs, rel_tol=0.03)


def run():
    size = {"cells": CELLS, "seconds": SECONDS}
    ours = on_brian2("circuit", "float32", **size)
    others = {
        "stock Brian2": on_brian2("cpp_standalone", "float64", **size),
        "ANNarchy": on_annarchy(**size),
        "circuit, float64": on_brian2("circuit", "float64", **size),
    }
    targets = {"stock Brian2": 10, "ANNarchy": 8}
    yield race(f"4,000 cells, {SECONDS} s", {"circuit": ours, **others}, agree=_same_rate, targets=targets, repeats=3)
    sizes = {"4,000 cells": ours, "40,000 cells": on_brian2("circuit", "float32", cells=10 * CELLS, seconds=SECONDS)}
    yield race("Ten times the cells (at most 15)", sizes, agree=partial(math.isclose, rel_tol=0.1), repeats=9)
    plastic = {
        "circuit": on_brian2("circuit", "float32", plastic=True, **size),
        "stock Brian2": on_brian2("cpp_standalone", "float64", plastic=True, **size),
    }
    yield race("4,000 cells, with spike-timing plasticity at 640,000 synapses", plastic, agree=_same_rate, repeats=3)
