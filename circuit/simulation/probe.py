"""What an electrode keeps of a circuit: a sample of its cells, and the faults of a real recording."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from circuit.network.pooled.areas import sensory
from circuit.network.pooled.wiring import Wiring
from circuit.parameters import Parameters


class Probe(Parameters):
    units: NonNegativeInt | Literal["all"] = Field(250, description="cells from each cortical area, if it has as many")
    vta_units: NonNegativeInt | Literal["all"] = Field(100, description="cells from VTA")
    lost: float = Field(0.0, ge=0, le=1, description="share of units that are lost at a random time")
    missed: float = Field(0.0, ge=0, lt=1, description="share of each unit's spikes that go undetected")
    contamination: float = Field(0.0, ge=0, le=0.9, description="share of each unit's spikes that are not its own")

    def kept(self, area: str, cells: int) -> int:
        wanted = {sensory.AREA: 0, "VTA": self.vta_units}.get(area, self.units)
        return min(wanted, cells) if isinstance(wanted, int) else cells

    def shares(self, wiring: Wiring) -> np.ndarray:
        """For each pool, the chance that one of its cells is kept."""
        cells = wiring.cells_by("area")
        return np.array([self.kept(pool.area, cells[pool.area]) / cells[pool.area] for pool in wiring.pools])

    def sample(self, wiring: Wiring, cells: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """The units table, on the index of `cells`. Cells are drawn without regard to their tuning."""
        pools = pd.DataFrame(map(vars, wiring.pools)).iloc[cells["pool"]].set_axis(cells.index)
        units = pools[["area", "population"]].assign(
            true_option=pools["option"],
            true_base_rate=(pools["base"] * cells["size"]).mask(pools["own_cells"]),
            true_slope=(pools["span"] * cells["tuning"] * (pools["population"] != "untuned")).mask(pools["own_cells"]),
        )
        chosen: list[int] = []
        for area, members in units.groupby("area", sort=False):
            chosen += list(rng.permutation(members.index)[: self.kept(str(area), len(members))])
        units = units.loc[chosen]
        units.insert(0, "unit", np.arange(len(units)))
        return units

    def degrade(
        self, spikes: tuple[np.ndarray, ...], start: float, duration: float, rng: np.random.Generator
    ) -> tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...] | None]:
        """The spikes as sorted, and the interval in which each unit was held."""
        if not (self.lost or self.missed or self.contamination):
            return spikes, None
        lost = rng.permutation(len(spikes)) < round(self.lost * len(spikes))
        ends = start + np.where(lost, rng.uniform(0.1, 0.9, len(spikes)), 1) * duration
        sorted_spikes = []
        for train, end in zip(spikes, ends, strict=True):
            own = train[(train < end) & (rng.random(len(train)) >= self.missed)]
            foreign = rng.uniform(start, end, rng.poisson(len(own) * self.contamination / (1 - self.contamination)))
            sorted_spikes.append(np.sort(np.append(own, foreign)))
        return tuple(sorted_spikes), tuple(np.array([[start, end]]) for end in ends) if self.lost else None
