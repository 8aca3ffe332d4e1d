"""What an electrode keeps of a circuit: a sample of its cells, and the faults of a real recording."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, field_validator

from circuit.errors import InputError, unknown
from circuit.network.layout import Layout
from circuit.network.named import PoolSet
from circuit.network.screen import AREA
from circuit.parameters import Idle, Parameters

# What `record` can follow, and the levels that have it.
SIGNALS = {
    "voltage": ("spiking", "biophysical"),
    "lfp": ("biophysical",),
    **dict.fromkeys(("weights", "dopamine", "rates"), ("rate", "spiking", "biophysical")),
}


class Probe(Parameters):
    units: NonNegativeInt | Literal["all"] = Field(250, description="cells from each cortical area, if it has as many")
    vta_units: NonNegativeInt | Literal["all"] = Field(100, description="cells from VTA")
    placement: NonNegativeInt = Field(0, description="of the electrodes: each finds new cells, while the area has any")
    lost: float = Field(0.0, ge=0, le=1, description="share of units that are lost at a random time")
    missed: float = Field(0.0, ge=0, lt=1, description="share of each unit's spikes that go undetected")
    contamination: float = Field(0.0, ge=0, le=0.9, description="share of each unit's spikes that are not its own")
    record: tuple[str, ...] = Field((), description=f"signals to follow through time: {', '.join(SIGNALS)}")
    record_cells: tuple[str, ...] = Field(
        (), description="whose voltage and weights: units' numbers, or populations; by default one unit of each"
    )
    record_trials: tuple[str, ...] = Field((), description="in which trials, from 0, as in 0,10-19; by default all")

    @field_validator("record", "record_cells", "record_trials", mode="before")
    @classmethod
    def _as_words(cls, value: Any) -> tuple[str, ...]:
        items = [value] if np.isscalar(value) else value
        words = (word.strip() for item in items for word in str(item).split(","))
        return tuple(dict.fromkeys(filter(None, words)))

    @field_validator("record")
    @classmethod
    def _known_signals_in_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name.lower() not in SIGNALS:
                raise unknown("signal", name, SIGNALS)
        return tuple(name for name in SIGNALS if name in map(str.lower, names))

    def idle(self, level: str, recorded: bool) -> dict[str, Idle]:
        of_cells = "voltage" in self.record or ("weights" in self.record and level == "biophysical")
        idle = {} if self.record else {"record_trials": Idle("no signal is recorded. Add --record, or leave it out.")}
        return idle | (
            {} if of_cells else {"record_cells": Idle("no signal of single cells is recorded. Record voltage.")}
        )

    def check(self, level: str, trials: int) -> None:
        for name in self.record:
            if level not in SIGNALS[name]:
                raise InputError(f"The {level} level has no {name} to record. Use level {' or '.join(SIGNALS[name])}.")
        self.watched(trials)

    def watched(self, trials: int) -> np.ndarray:
        """Whether signals are kept in each trial."""
        kept = np.full(trials, not self.record_trials)
        for word in self.record_trials:
            first, last = _stretch(word) or (1, 0)
            if not first <= last < trials:
                raise InputError(f"Cannot record in trial {word}. Write trials from 0 to {trials - 1}, as in 0,2-4.")
            kept[first : last + 1] = True
        return kept

    def followed(self, layout: Layout, units: pd.DataFrame) -> pd.Series:
        """The numbers of the units whose signals are kept, on the index of their cells."""
        chosen = ~units.duplicated(["area", "population"]) & (not self.record_cells)
        for word in self.record_cells:
            if stretch := _stretch(word):
                named = units["unit"].between(*stretch) & (stretch[1] < len(units))
            else:
                named = layout.cells["pool"][units.index].isin(layout.wiring.find(word))
            if not named.any():
                raise InputError(f"{word} is not among the {len(units)} recorded units. Name others, or raise units.")
            chosen |= named
        if "voltage" in self.record and not chosen.any():
            raise InputError("voltage is that of recorded units, and there are none. Raise units.")
        return units["unit"][chosen]

    def kept(self, area: str, cells: int) -> int:
        wanted = {AREA: 0, "VTA": self.vta_units}.get(area, self.units)
        return min(wanted, cells) if isinstance(wanted, int) else cells

    def shares(self, wiring: PoolSet) -> np.ndarray:
        """For each pool, the chance that one of its cells is kept."""
        cells = wiring.cells_by("area")
        return np.array([self.kept(pool.area, cells[pool.area]) / cells[pool.area] for pool in wiring.pools])

    def sample(self, layout: Layout, rng: np.random.Generator) -> pd.DataFrame:
        """The units table, on the index of the layout's cells. Cells are drawn without regard to their tuning."""
        pools = pd.DataFrame(map(vars, layout.wiring.pools)).iloc[layout.cells["pool"]].set_axis(layout.cells.index)
        place = layout.cells.groupby("pool").cumcount()
        units = (
            pools[["area", "population"]]
            .assign(true_option=pools["option"], true_cell=place)
            .join(layout.truth_of_cells())
        )
        chosen: list[int] = []
        for area, members in units.groupby("area", sort=False):
            count = self.kept(str(area), len(members))
            chosen += list(np.roll(rng.permutation(members.index), -self.placement * count)[:count])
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


def _stretch(word: str) -> tuple[int, int] | None:
    """The first and last of "7" or "10-19"."""
    match = re.fullmatch(r"(\d+)(?:\s*[-–]\s*(\d+))?", word)
    return (int(match[1]), int(match[2] or match[1])) if match else None
