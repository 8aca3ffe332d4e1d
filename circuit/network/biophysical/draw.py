"""One animal's cells and synapses, drawn from an `Anatomy`.

One calibration must suit every seed, and no option may be favoured by chance. So the pools of a population hold the
same traits, each cell's count and summed weight of inputs are those of the plan, and each source cell gives a pool
about as much as the next.
"""

from collections import defaultdict
from dataclasses import asdict

import numpy as np
import pandas as pd

from circuit.network.biophysical.anatomy import Anatomy, CellPool, Connection
from circuit.network.biophysical.plasticity import SITES
from circuit.network.biophysical.variety import scores

WEIGHT_SPREAD = 0.5  # standard deviation of the log of a cell's weights
DELAY_GRAIN, SPAN_GRAIN = 0.0005, 0.02  # s. Synapses that share a delay are delivered together, which is quicker
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, so any share of a pool's cells spans its excitabilities


def draw_cells(anatomy: Anatomy, rng: np.random.Generator) -> pd.DataFrame:
    """A row per cell, with its `pool`, its variables, and its `lot`: a share of silencing above 1 − lot reaches it."""
    pools = [_pool(pool) | {"pool": np.full(pool.cells, place)} for place, pool in enumerate(anatomy.pools)]
    cells = pd.DataFrame({name: np.concatenate([pool[name] for pool in pools]) for name in pools[0]})
    wandering = {f"I_{name}": rng.normal(0, cells[name]) for name in ("flicker", "drift")}
    return cells.assign(v=rng.uniform(-0.065, -0.055, len(cells)), **wandering)


def _pool(pool: CellPool) -> dict[str, np.ndarray]:
    shared = {
        name: np.full(pool.cells, float(value))
        for name, value in (asdict(pool.kind) | asdict(pool.learning)).items()
        if name not in _NOT_VARIABLES
    }
    excitability = scores(pool.cells, "tonic")
    tonic = pool.own.get("tonic_excitation", pool.tonic + pool.kind.spread * excitability)
    spread_evenly = (np.argsort(np.argsort(excitability)) + 0.5) * _GOLDEN % 1
    lot = (np.argsort(np.argsort(spread_evenly)) + 0.5) / pool.cells
    return shared | pool.own | {"tonic_excitation": np.maximum(tonic, 0), "lot": lot}


_NOT_VARIABLES = ("transmitter", "spread")


def draw_synapses(anatomy: Anatomy, pool_of: np.ndarray, rng: np.random.Generator) -> dict[str, dict[str, np.ndarray]]:
    """For each kind of synapse: its source `i`, its target `j`, its `delay` and its variables."""
    drawn, first_route = defaultdict(list), 0
    members = np.split(np.arange(len(pool_of)), np.cumsum([pool.cells for pool in anatomy.pools])[:-1])
    # A stream for each connection, so that one more of them leaves the others as they were.
    for each, own in zip(anatomy.connections, rng.spawn(len(anatomy.connections)), strict=True):
        synapses = _connection(
            each, np.concatenate([members[pool] for pool in each.sources]), members[each.target], own
        )
        route = np.zeros(len(anatomy.pools), int)
        route[each.sources] = first_route + np.arange(len(each.sources))
        drawn[each.kind].append(synapses | {"route": route[pool_of[synapses["i"]]]})
        first_route += len(each.sources)
    joined = {
        kind: {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        for kind, parts in drawn.items()
    }
    # A spike changes its plastic synapses together, and that is quickest where they lie together.
    order = np.lexsort((joined["plastic"]["delay"], joined["plastic"]["i"]))
    return joined | {"plastic": {name: values[order] for name, values in joined["plastic"].items()}}


def _connection(
    each: Connection, sources: np.ndarray, targets: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    reached = slice(None) if each.gains is None else each.gains > 0
    targets = targets[reached]
    count = each.inputs * len(targets)
    rounds = rng.permuted(np.tile(np.arange(len(sources)), (-(-count // len(sources)), 1)), axis=1)
    place, target = rounds.ravel()[:count], np.repeat(targets, each.inputs)
    source = sources[(place + (sources[place] == target)) % len(sources)]  # no cell contacts itself
    size = rng.lognormal(0, WEIGHT_SPREAD, count)
    # With few synapses to a source, evening out their sum would leave them no spread.
    for cell in [source, target] * 2 if len(rounds) >= 10 else [target]:
        size *= np.bincount(cell)[cell] / np.bincount(cell, size)[cell]
    if each.gains is not None:
        size *= np.repeat(each.gains[reached], each.inputs)
    grain, ends = (
        (DELAY_GRAIN, each.delay) if each.spans is None else (SPAN_GRAIN, each.spans[reached].repeat(each.inputs, 0).T)
    )
    shortest, longest = np.maximum(np.round(np.divide(ends, grain)).astype(int), 1)
    weight = each.weight * size
    synapses = {
        "i": source,
        "j": target,
        "w": weight,
        "delay": grain * rng.integers(shortest, longest + 1, count),
    }
    if each.kind == "plastic":
        synapses |= {
            "w": each.start * weight,
            "w_unit": weight,
            "w_start": each.start * weight,
            "w_most": each.most * weight,
        }
    if each.kind == "dendritic":
        influx = size / (each.inputs * each.threshold * SITES[each.site])
        synapses |= {"influx": influx, "site": np.full(count, list(SITES).index(each.site))}
    return synapses
