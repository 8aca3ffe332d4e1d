"""The plan of a biophysical circuit: its pools, and the rules by which each seed draws their synapses."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.network.biophysical.cells import PYRAMIDAL, CellType
from circuit.network.biophysical.plasticity import SITES, Learning, Site
from circuit.network.biophysical.units import ms, nS
from circuit.network.manipulations import Manipulation
from circuit.network.named import NamedPool, PoolSet
from circuit.network.pathways import Pathway, to_touch

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LOCAL, DISTANT = (1 * ms, 4 * ms), (3 * ms, 6 * ms)  # delays within an area, and between two
DENDRITIC_WEIGHT = 0.01 * nS


@dataclass
class CellPool(NamedPool):
    """`base` and `span` describe its firing, for the calibration and for clamps. They set nothing in its cells.

    `own` has a value for each cell of the variables in which the cells differ from their `kind`. `truth` has more
    columns for the units table.
    """

    kind: CellType = PYRAMIDAL
    tonic: float = 11 * nS  # the steady excitation that stands for the rest of the brain
    cue_current: float = 0.0  # into a sensory pool, while its cue is shown
    learning: Learning = field(default_factory=Learning)
    own: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    truth: dict[str, np.ndarray] = field(default_factory=dict, repr=False)


@dataclass
class Connection:
    """Each cell of `target` gets `inputs` synapses, from cells drawn at random from all of `sources`.

    Attributes
    ----------
    weight
        The mean peak conductance. The sources' transmitter decides whether it excites or inhibits.
    start, most
        A plastic synapse's first weight and its highest, as multiples of its share of `weight`.
    threshold
        The sources' rate in Hz at which calcium at a dendritic `site` reaches its threshold.
    gains
        Each target cell's multiple of `weight`. A cell with 0 gets no synapses.
    spans
        Each target cell's shortest delay and its longest, in place of `delay`.
    """

    sources: list[int]
    target: int
    inputs: int
    weight: float
    delay: tuple[float, float]
    kind: Literal["excitatory", "inhibitory", "plastic", "dendritic"]
    start: float = 1.0
    most: float = 1.0
    site: Site = "tag"
    threshold: float = 1.0
    gains: np.ndarray | None = field(default=None, repr=False)
    spans: np.ndarray | None = field(default=None, repr=False)


@dataclass
class Anatomy(PoolSet[CellPool]):
    """The populations of a biophysical circuit, and the connections between them. All numbers are in SI units.

    `electrodes` has, for each population, its rate at each of some injected currents.
    """

    connections: list[Connection] = field(default_factory=list)
    electrodes: dict[str, Any] = field(default_factory=dict)

    def add(
        self, area: str, population: str, cells: Sequence[int], kind: CellType = PYRAMIDAL, **traits: Any
    ) -> list[int]:
        """Add a population with a pool for each entry of `cells`, and return the pools."""
        pools = [CellPool(area, population, option, count, kind=kind, **traits) for option, count in enumerate(cells)]
        return self._add(area, population, pools)

    def connect(
        self,
        sources: Sequence[int],
        targets: Sequence[int],
        inputs: int,
        weight: float,
        delay: tuple[float, float] | None = None,
        gains: np.ndarray | None = None,
        spans: np.ndarray | None = None,
        **rule: Any,
    ) -> None:
        """Give each target cell `inputs` synapses from the cells of all the sources."""
        transmitters = {self.pools[source].kind.transmitter for source in sources}
        if transmitters not in ({"glutamate"}, {"GABA"}) or (rule and transmitters != {"glutamate"}):
            raise InputError(
                "A connection's sources must all release glutamate, or all GABA, and only glutamate's synapses learn "
                "or lie on the dendrite. Dopamine needs no synapses: it reaches every cell."
            )
        if not 0 <= weight <= 1000 * nS or inputs < 1 or (delay and not 0 < delay[0] <= delay[1] <= 1):
            raise InputError("A connection needs inputs, a weight in siemens, as in 0.5e-9, and delays of up to 1 s.")
        rule = {"kind": "inhibitory" if "GABA" in transmitters else "excitatory"} | rule
        for target in targets:
            near = all(self.pools[source].area == self.pools[target].area for source in sources)
            reach = delay or (LOCAL if near else DISTANT)
            if any(len(each) != self.pools[target].cells for each in (gains, spans) if each is not None):
                raise InputError(f"gains and spans need a row for each of {self.pools[target].cells} target cells.")
            reach = reach if spans is None else (spans.min(), spans.max())
            self.connections.append(
                Connection(list(sources), target, inputs, weight, reach, gains=gains, spans=spans, **rule)
            )

    def connect_each(
        self, sources: Sequence[int], targets: Sequence[int], inputs: int, weight: float, **rule: Any
    ) -> None:
        """As `connect`, from each option's pool to the same option's."""
        for source, target in zip(sources, targets, strict=True):
            self.connect([source], [target], inputs, weight, **rule)

    def remember(
        self,
        target: int,
        inputs: int,
        weight: float,
        start: float,
        most: float,
        column: str,
        gains: np.ndarray | None = None,
    ) -> None:
        """Give a pool plastic synapses from the context cells. The trials' `column` logs their mean weight."""
        self.connect(
            [self.cue("context")], [target], inputs, weight, gains=gains, kind="plastic", start=start, most=most
        )
        self.truth[column] = target

    def signal(self, source: int, targets: Sequence[int], site: Site, inputs: int, threshold: float) -> None:
        """Give each target cell synapses at a site of its dendrite."""
        if site not in SITES or threshold <= 0:
            raise InputError(f"A dendritic site is one of {', '.join(SITES)}, and its threshold is a rate above 0 Hz.")
        self.connect([source], targets, inputs, DENDRITIC_WEIGHT, kind="dendritic", site=site, threshold=threshold)

    @property
    def synapses(self) -> int:
        return sum(map(self.synapses_of, self.connections))

    def synapses_of(self, connection: Connection) -> int:
        cells = self.pools[connection.target].cells if connection.gains is None else np.count_nonzero(connection.gains)
        return connection.inputs * int(cells)

    @property
    def cell_table(self) -> pd.DataFrame:
        """A row per population, with the traits of its cells."""
        from circuit.network.biophysical.tables import cell_table

        return cell_table(self)

    @property
    def connection_table(self) -> pd.DataFrame:
        """A row per connection between two populations, with its inputs, weight and delays."""
        from circuit.network.biophysical.tables import connection_table

        return connection_table(self)

    @property
    def routes(self) -> list[tuple[Connection, int]]:
        """Each connection with each of its sources: the parts that `scale` can tell apart."""
        return [(each, source) for each in self.connections for source in each.sources]

    def releasing(self, transmitter: str, area: str | None = None) -> list[int]:
        pools = range(len(self.pools)) if area is None else self.find(area)
        return [pool for pool in pools if self.pools[pool].kind.transmitter == transmitter]

    def has_receptor(self, place: int, receptor: str) -> bool:
        pool, kinds = self.pools[place], {each.kind for each in self.connections if each.target == place}
        cell = pool.kind
        return bool(
            {
                "AMPA": pool.tonic or kinds & {"excitatory", "plastic"},
                "NMDA": "dendritic" in kinds or (cell.nmda_ratio and kinds - {"inhibitory"}),
                "GABA": cell.tonic_inhibition or "inhibitory" in kinds,
                "D1": cell.d1_on_nmda or cell.g_d1 or pool.learning.ltp,
                "D2": cell.g_d2 or pool.learning.ltd,
            }[receptor]
        )

    def reached_by(self, manipulation: Manipulation) -> set[int]:
        if manipulation.kind != "drug":
            return super().reached_by(manipulation)
        pools = self.find(manipulation.cells) if manipulation.cells else range(len(self.pools))
        return {pool for pool in pools if self.has_receptor(pool, manipulation.receptor)}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The populations and their connections, but for the recurrence among all of an area's cells."""
        return PoolSet.plot(
            replace(self, connections=[each for each in self.connections if len(each.sources) == 1]), ax
        )

    def links(self) -> list[Pathway]:
        routes, found = self.routes, to_touch(self)
        for place, (each, source) in enumerate(routes):
            weight, drives = -each.weight if each.kind == "inhibitory" else each.weight, each.kind != "dendritic"
            found.append(Pathway(source, each.target, weight, "routes.scaling", place, len(routes), drives))
        sources = self.releasing("dopamine")
        for target in range(len(self.pools)):
            if self.has_receptor(target, "D1") or self.has_receptor(target, "D2"):
                found += [Pathway(each, target, 1, "rig.exposure", target, len(self.pools), False) for each in sources]
        return found

    def switch_values(self, manipulations: Sequence[Manipulation]) -> dict[str, np.ndarray]:
        from circuit.network.biophysical.rig import switch_values

        return switch_values(self, manipulations)
