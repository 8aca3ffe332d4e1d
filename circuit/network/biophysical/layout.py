"""One seed's biophysical circuit, as the structure and the values that the engine takes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from circuit.engine.program import FinishedRun
from circuit.engine.recipe import Connections
from circuit.errors import CircuitError, InputError
from circuit.network.biophysical import plasticity, rig
from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.cells import AMPA_TIME, GABA_TIME
from circuit.network.biophysical.draw import draw_cells, draw_synapses
from circuit.network.layout import Assembly, Layout
from circuit.network.machine import Interface, Machine, ticks
from circuit.network.pathways import CHOOSERS
from circuit.network.screen import AREA
from circuit.network.taps import FAST, SLOW, SLOWEST, Tap, Tapped, tapped

if TYPE_CHECKING:
    import brian2

    from circuit.network.acc_vta_dlpfc import AccVtaDlpfc

TOUCH_RATE = 30.0  # Hz of a choice pool
FEEDBACK_CUE = 0.2  # s
NEAR_ELECTRODE = 100  # cells in each area whose currents make its field potential
TISSUE = 1 / (4 * np.pi * 0.3 * 200e-6)  # ohms: a point source 200 µm away, at 0.3 S/m


@dataclass(frozen=True)
class Blueprint:
    """What decides the Brian2 objects. Circuits with the same one share a built program, whatever their seeds."""

    machine: Machine
    step: float
    cells: int
    pools: int
    routes: int
    meters: int
    connections: Connections
    recorded: bool
    taps: tuple[Tap, ...]


def build_network(plan: Blueprint) -> "brian2.Network":
    from circuit.network.biophysical.objects import biophysical_network

    return biophysical_network(plan)


class CellLayout(Layout):
    wiring: Anatomy
    interface = Interface(("meters", "firing"), ("gauges", "level"), FEEDBACK_CUE)

    def __init__(self, anatomy: Anatomy, circuit: "AccVtaDlpfc", rng: dict[str, np.random.Generator]) -> None:
        self.wiring, self.step, self.threshold, self._motor_delay = (
            anatomy,
            circuit.step,
            TOUCH_RATE,
            circuit.motor_delay,
        )
        if len(anatomy.routes) > np.iinfo(np.int16).max:
            raise InputError(
                f"{len(anatomy.routes):,} pairs of pools are connected, past the limit of 32,767. Merge some."
            )
        self.cells = draw_cells(anatomy, rng["cells"])
        self._pool = self.cells["pool"].to_numpy()
        self._synapses = draw_synapses(anatomy, self._pool, rng["synapses"])
        self.neurons, self.synapses = len(self.cells), anatomy.synapses

    def truth_of_cells(self) -> pd.DataFrame:
        transmitters = np.array([pool.kind.transmitter for pool in self.wiring.pools])
        pools = [pd.DataFrame(pool.truth, range(pool.cells)) for pool in self.wiring.pools]
        truth = pd.concat(pools, ignore_index=True).sort_index(axis="columns")
        truth = truth.fillna(dict.fromkeys(truth.filter(like="input_"), 0)).add_prefix("true_")
        return pd.DataFrame({"true_transmitter": transmitters[self._pool]}).join(truth)

    def taps(self, signals: Collection[str], chosen: pd.Series) -> list[Tapped]:
        anatomy, found = self.wiring, []
        if "voltage" in signals:
            cells = {int(unit): [cell] for cell, unit in chosen.items()}
            about = "Membrane potential of each unit. The model draws no spike: the potential resets at -50 mV."
            found.append(tapped("voltage", ("cells", "v_pre/volt"), FAST, cells, "volts", about))
        if "lfp" in signals:
            currents = f"{TISSUE:.2f}*(abs(I_excitatory_pre) + abs(I_inhibitory_pre))/amp"
            near = {area: self._near_electrode(area) for area in anatomy.cells_by("area") if area != AREA}
            about = f"Field-potential proxy of each area, from the summed synaptic currents of {NEAR_ELECTRODE} cells."
            found.append(tapped("lfp", ("cells", currents), FAST, near, "volts", about))
        if "weights" in signals:
            plastic = self._synapses["plastic"]
            onto = np.flatnonzero(np.isin(plastic["j"], chosen.index))
            onto = onto[np.argsort(chosen[plastic["j"][onto]], kind="stable")]
            units = chosen[plastic["j"][onto]]
            names = units.astype(str) + "/" + units.groupby(units).cumcount().astype(str)
            if synapses := dict(zip(names, onto[:, None], strict=True)):
                about = "Weight of each plastic synapse onto the chosen units, as unit/synapse."
                found.append(tapped("weights", ("plastic", "w_pre/siemens"), SLOW, synapses, "siemens", about))
            pools = {anatomy.labels[pool]: [pool] for pool in anatomy.truth.values()}
            about = "Mean weight of all the plastic synapses onto each pool, on the scale of Q and MV."
            found.append(tapped("mean_weights", ("gauges", "level_pre"), SLOWEST, pools, "1", about))
        if "dopamine" in signals:
            reads = "dopamine", "concentration_pre/mmolar"
            found.append(tapped("dopamine", reads, SLOW, {"brain": [0]}, "mol/m^3", "Concentration of dopamine."))
        if "rates" in signals:
            found.append(self._rates(("meters", "firing_pre")))
        return found

    def assemble(self, machine: Machine, recorded: bool, taps: list[Tapped]) -> Assembly:
        anatomy, everyone = self.wiring, np.arange(len(self.cells))
        pools, choosers = anatomy.pools, anatomy.find(CHOOSERS)
        muscle = np.full(len(pools), -1)
        muscle[choosers] = len(pools) + np.arange(len(choosers))
        moving = np.flatnonzero(muscle[self._pool] >= 0)
        releasing = np.flatnonzero(np.isin(self._pool, anatomy.releasing("dopamine")))
        plastic = self._synapses["plastic"]
        connections = {kind: (each["i"], each["j"]) for kind, each in self._synapses.items()} | {
            "release": (releasing, np.zeros_like(releasing)),
            "treatment": (self._pool, everyone),
            "counting": (np.append(everyone, moving), np.append(self._pool, muscle[self._pool[moving]])),
            "weighing": (np.arange(len(plastic["j"])), self._pool[plastic["j"]]),
            **{each.tap.leads: each.leads for each in taps},
        }
        sizes = np.array([pools[pool].cells for pool in [*range(len(pools)), *choosers]])
        decay = np.array([GABA_TIME if each.kind == "inhibitory" else AMPA_TIME for each, _ in anatomy.routes])
        fast = [each.kind != "dendritic" for each, _ in anatomy.routes]
        whole = np.bincount(self._pool[plastic["j"]], plastic["w_unit"], len(pools))
        values: dict[str, ArrayLike] = {
            **{f"cells.{name}": self.cells[name].to_numpy() for name in self.cells.columns.drop(["pool", "lot"])},
            **{
                f"{kind}.{name}": column
                for kind, each in self._synapses.items()
                for name, column in each.items()
                if name not in ("i", "j")
            },
            "dopamine.concentration": plasticity.RESTING_DOPAMINE,
            "dopamine.quantum": plasticity.RESTING_DOPAMINE
            / (len(releasing) * plasticity.RESTING_RATE * plasticity.UPTAKE),
            "routes.midstep": np.where(fast, decay / (decay + self.step / 2), 1),
            "rig.cue_shift": anatomy.cue_shifts,
            "rig.cue_current": [pool.cue_current for pool in pools],
            "rig.seen": -1,
            "task.earliest": ticks(self._motor_delay),
            "treatment.lot": self.cells["lot"].to_numpy(),
            "meters.per_spike": 1 / (sizes * rig.METER_TIME),
            "counting.delay": np.repeat([0, self._motor_delay], [len(everyone), len(moving)]),
            "gauges.whole": np.where(whole > 0, whole, 1),
            **{f"task.signal_{option}_pool": muscle[pool] for option, pool in enumerate(choosers)},
        }
        counts = len(self.cells), len(pools), len(anatomy.routes), len(sizes)
        plan = Blueprint(machine, self.step, *counts, connections, recorded, tuple(each.tap for each in taps))
        return Assembly(build_network, plan, values)

    def check(self, run: FinishedRun) -> None:
        labels, lasting = self.wiring.labels, np.nan_to_num(run["meters.lasting"])[: len(self.wiring.pools)]
        if run["task.trial"][0] < run["task.trials"][0]:
            raise CircuitError(
                f"Runaway firing: {labels[lasting.argmax()]} passed {rig.RUNAWAY:g} Hz for about a second, in trial "
                f"{run['task.trial'][0] + 1}, as in a seizure. The run was stopped. Use a weaker drug or manipulation."
            )

    def _near_electrode(self, area: str) -> np.ndarray:
        """Principal cells, evenly through the area's pools."""
        pools = set(self.wiring.find(area))
        cells = np.flatnonzero(np.isin(self._pool, list(pools - set(self.wiring.releasing("GABA")) or pools)))
        return cells[np.unique(np.linspace(0, len(cells) - 1, NEAR_ELECTRODE).astype(int))]
