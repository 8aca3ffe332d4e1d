"""The wiring that the rate and spiking levels share: pools of cells, projections and plastic synapses.

A pool fires at `base + span * input` Hz, and its `signal` is its firing in those same units. A pool is
named by its place in `Wiring.pools`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from circuit.errors import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CONTEXT = 0  # the sensory pool that always fires; every wiring starts with it


@dataclass
class Pool:
    area: str
    population: str
    option: int  # the target, side or port that it stands for
    cells: int
    base: float = 6.0  # Hz
    span: float = 14.0  # Hz per unit of input
    tau: float = 0.02  # s, of the synapses that it makes
    floor: float | None = None  # the lowest input; by default the one that silences it
    ceiling: float = 4.0
    noise: float = 0.0  # standard deviation of a background input that its cells share
    cue: str | None = None  # the stimulus that drives a sensory pool
    # As a gate it passes 1 / (1 + exp(gate_offset - gate_slope * signal)).
    gate_slope: float = 30.0
    gate_offset: float = 13.5
    channel_of: str | None = None  # the population whose name reaches this one too
    own_cells: bool = False  # whether its cells are a Brian2 group of the user's

    @property
    def name(self) -> str:
        return f"{self.area}.{self.population}"

    @property
    def tonic(self) -> float:
        """The resting firing that `signal` leaves out, in the same units. A cue passes on nothing at rest."""
        return 0.0 if self.cue else self.base / self.span

    def answers_to(self, name: str) -> bool:
        populations = [self.population, self.channel_of or self.population]
        names = [self.area, *populations, *(f"{self.area}.{each}" for each in populations)]
        return name.strip().lower() in map(str.lower, names)


@dataclass
class Projection:
    """Adds `weight` times the source's output to the target's input, as far as the gate is open."""

    source: int
    target: int
    weight: float
    gate: int = CONTEXT


@dataclass
class Plastic:
    """A slow synapse from the context pool. Its weight is what the target pool remembers."""

    target: int
    weight: float
    lowest: float = 0.0
    highest: float = 1.0


@dataclass
class Rule:
    """d weight/dt = speed * eligibility * gate * (teacher's output + toward - leak * weight).

    The eligibility trace is set by the `tag` pool and wiped by the next trial's ready cue.
    """

    synapse: int
    speed: float  # per second
    gate: int
    teacher: int | None = None
    toward: float = 0.0
    leak: float = 0.0
    tag: int = CONTEXT


@dataclass
class Wiring:
    """A circuit's populations and the synapses between them. `options` is the count of the task's choices."""

    options: int = 2
    pools: list[Pool] = field(default_factory=list)
    projections: list[Projection] = field(default_factory=list)
    plastic: list[Plastic] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    truth: dict[str, int] = field(default_factory=dict)  # trial column → the pool whose plastic weight it logs

    def add(self, area: str, population: str, cells: Sequence[int], **traits: Any) -> list[int]:
        """Add a population with a pool for each entry of `cells`, and return the pools."""
        if not all(re.fullmatch(r"[^\W\d]\w*", name) for name in (area, population)) or min(cells, default=0) < 1:
            raise InputError(
                f"A population needs one word for its area, one for its name, and cells: not {area}.{population}."
            )
        if any(pool.name.lower() == f"{area}.{population}".lower() for pool in self.pools):
            raise InputError(f"The circuit already has {area}.{population}. Choose another name.")
        first = len(self.pools)
        self.pools += [Pool(area, population, option, count, **traits) for option, count in enumerate(cells)]
        return list(range(first, len(self.pools)))

    def project(self, source: int, target: int, weight: float, gate: int = CONTEXT) -> None:
        """Add `weight` times the source's signal to the target's input."""
        if self.pools[target].own_cells:
            raise InputError(
                f"{self.pools[target].name} has cells of your own. Connect to them with Brian2's Synapses."
            )
        self.projections.append(Projection(source, target, weight, gate))

    def remember(self, target: int, weight: float, lowest: float = 0.0, highest: float = 1.0) -> int:
        """Give a pool a plastic synapse, and return the number by which rules name it."""
        self.plastic.append(Plastic(target, weight, lowest, highest))
        return len(self.plastic) - 1

    def find(self, name: str) -> list[int]:
        """The pools of an area ("ACC") or a population ("ACC.mv", or "mv"), or one option's ("ACC.value[2]")."""
        if one := re.fullmatch(r"(.+?)(?:\[\s*(\d+)\s*\]|\.(\d+))\s*", name):
            pools, option = self.find(one[1]), int(one[2] or one[3])
            if len({self.pools[index].name for index in pools}) > 1:
                raise InputError(
                    f"{one[1]} has several populations. Name one, as in {self.pools[pools[0]].name}[{option}]."
                )
            if option >= len(pools):
                raise InputError(f"{one[1]} has {len(pools)} pool(s), counted from 0, and no pool {option}.")
            return [pools[option]]
        found = [index for index, pool in enumerate(self.pools) if pool.answers_to(name)]
        if not found:
            raise unknown("area or population", name, [*self.cells_by("area"), *self.cells_by("name")])
        return found

    def cells_by(self, trait: Literal["area", "name"]) -> Counter[str]:
        """The count of cells in each area, or in each population."""
        counts: Counter[str] = Counter()
        for pool in self.pools:
            counts[getattr(pool, trait)] += pool.cells
        return counts

    def cue(self, name: str) -> int:
        """The sensory pool that a cue drives."""
        if name not in (cues := [pool.cue for pool in self.pools]):
            raise unknown("cue", name, filter(None, cues))
        return cues.index(name)

    @property
    def populations(self) -> pd.DataFrame:
        """A row per population: its `area`, its `pools` and `cells`, and its `resting_rate` in Hz."""
        pools = pd.DataFrame(vars(pool) | {"population": pool.name} for pool in self.pools).groupby(
            "population", sort=False
        )
        return pools.agg(
            area=("area", "first"), pools=("cells", "size"), cells=("cells", "sum"), resting_rate=("base", "mean")
        )

    @property
    def pathways(self) -> pd.DataFrame:
        """A row for each way in which one population acts on another: `source`, `target` and `kind`."""
        from circuit.network.pooled.pathways import table

        return table(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The populations, and the pathways between them."""
        from circuit.network.pooled.diagram import plot_wiring

        return plot_wiring(self.populations, self.pathways, ax)

    def _repr_html_(self) -> str:
        from circuit.page.notebook import card

        return card(
            f"A circuit of {sum(pool.cells for pool in self.pools):,} cells", tables={"Populations": self.populations}
        )
