"""A standard random network on the product's engine, on stock Brian2 standalone and on ANNarchy in float32.

Times are of the simulation loop, without the build. Mean rates must agree within 5%. The floor is the same cells with
no synapses: noise, update and threshold alone.
"""

import math

from experiments.benchmarks._harness import race
from experiments.benchmarks._reference_network import on_annarchy, on_engine, on_stock

CELLS, SECONDS = 4000, 20


def _same_rate(ours, theirs):
    return math.isclose(ours, theirs, rel_tol=0.05)


def run():
    ours = on_engine(CELLS, SECONDS)
    peers = {"stock Brian2": on_stock(CELLS, SECONDS), "ANNarchy": on_annarchy(CELLS, SECONDS)}
    targets = {"stock Brian2": 10, "ANNarchy": 5}
    yield race(f"4,000 cells, {SECONDS} s", {"circuit": ours, **peers}, agree=_same_rate, targets=targets)
    floor = {"floor": on_engine(CELLS, SECONDS, connected=False), "circuit": ours}
    yield race("The same, against its floor", floor, agree=None)
    large = on_engine(10 * CELLS, SECONDS // 4)
    contenders = {"circuit": large, "stock Brian2": on_stock(10 * CELLS, SECONDS // 4)}
    yield race(f"40,000 cells, {SECONDS // 4} s", contenders, agree=_same_rate, targets={"stock Brian2": 5}, repeats=3)
    sizes = {"4,000 cells": on_engine(CELLS, SECONDS // 4), "40,000 cells": large}
    yield race("Ten times the cells (at most 20)", sizes, agree=None)
