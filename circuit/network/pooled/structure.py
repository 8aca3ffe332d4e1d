"""What decides a pooled circuit's Brian2 objects. Two circuits with the same structure share a built program."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from circuit.network.machine import Machine
from circuit.network.pooled.pools import connections
from circuit.network.pooled.wiring import Wiring

if TYPE_CHECKING:
    import brian2

ELECTRODE = "electrode"  # the monitor of the recorded cells' spikes


@dataclass(frozen=True)
class Structure:
    level: str
    machine: Machine
    pools: int
    cells: int
    connections: dict[str, tuple[np.ndarray, np.ndarray]]
    recorded: bool


def structure_of(wiring: Wiring, machine: Machine, cells: pd.DataFrame, level: str, recorded: bool) -> Structure:
    """`cells` has a row for each cell to simulate."""
    axons = {"axons": (np.arange(len(cells)), cells["pool"].to_numpy())} if level == "spiking" else {}
    return Structure(level, machine, len(wiring.pools), len(cells), connections(wiring) | axons, recorded)


def build_network(structure: Structure) -> "brian2.Network":
    from circuit.network.pooled.objects import (
        pooled_network,  # Brian2 takes a second to import, and a cached run needs none
    )

    return pooled_network(structure)
