"""The rival ways in which MV's cells may lower the gain of the choices."""

from typing import Literal

from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.cells import INTERNEURON, PYRAMIDAL, CellType
from circuit.network.biophysical.fitted import Fitted
from circuit.network.biophysical.units import nS, pA

Mechanism = Literal["balanced", "subtractive", "recurrence", "noise", "none"]
# Inhibition holds them silent until MV is high. Adaptation then straightens their response.
RECRUITED = INTERNEURON.but(adaptation=4 * nS, tonic_inhibition=42 * nS, flicker=0, drift=0)
RELAY = PYRAMIDAL.but(noise=160 * pA, nmda_ratio=1, flicker=0, drift=0)
NOISE_INHIBITION = 3.6  # the inhibitory weight that cancels an excitatory weight of 1 in a choice cell


def add_mechanism(anatomy: Anatomy, fitted: Fitted, mechanism: Mechanism) -> None:
    _reach_values(anatomy, fitted, mechanism)
    choice = anatomy.find("DLPFC.choice")
    if mechanism == "recurrence":
        # A common drive makes every pool grow sooner, which leaves less time to add up the values' difference.
        urgency = _relay(anatomy, "urgency", [60], RELAY, from_mv=1.0 * nS, from_targets=1.35 * nS)
        anatomy.connect(urgency, choice, inputs=20, weight=fitted["urgency to choice"] * nS)
    if mechanism == "noise":
        # Each choice pool has two cells that excite it and two that inhibit it. Their rates wander apart.
        kind, weight = RELAY.but(flicker=100 * pA, flicker_time=0.3, spread=0), fitted["noise to choice"] * nS
        for name, transmitter, times in ("noise", "glutamate", 1), ("counter", "GABA", NOISE_INHIBITION):
            sizes = [2] * anatomy.options
            cells = _relay(anatomy, name, sizes, kind.but(transmitter=transmitter), 1.3 * nS, 1.1 * nS)
            anatomy.connect_each(cells, choice, inputs=2, weight=times * weight)


def _reach_values(anatomy: Anatomy, fitted: Fitted, mechanism: Mechanism) -> None:
    """Once MV is high it recruits two like populations: one excites the value cells, and one inhibits them.

    Under `balanced` the two roughly cancel, but they add conductance and noise, and that flattens the cells' response
    to ACC. `subtractive` has only the second, and the other mechanisms have neither: those synapses have no weight.
    """
    weights = {
        "balanced": (fitted["driving per balancing"] * fitted["balancing to value"], fitted["balancing to value"]),
        "subtractive": (0, fitted["subtraction"]),
    }.get(mechanism, (0, 0))
    for (name, transmitter), weight in zip({"driving": "glutamate", "balancing": "GABA"}.items(), weights, strict=True):
        kind, tonic = RECRUITED.but(transmitter=transmitter), fitted["DLPFC.balancing tonic"] * nS
        cells = anatomy.add("DLPFC", name, [100], kind, base=0, span=40, tonic=tonic)
        anatomy.connect(anatomy.find("ACC.mv"), cells, inputs=120, weight=bool(weight) * fitted["mv to balancing"] * nS)
        anatomy.connect(cells, anatomy.find("DLPFC.value"), inputs=30, weight=weight * nS)


def _relay(
    anatomy: Anatomy, name: str, sizes: list[int], kind: CellType, from_mv: float, from_targets: float
) -> list[int]:
    """Cells that fire only while MV is high and the targets are on. Or else a choice could start before them."""
    pools = anatomy.add("DLPFC", name, sizes, kind, base=0, span=35, tonic=0)
    anatomy.connect(anatomy.find("ACC.mv"), pools, inputs=40, weight=from_mv)
    anatomy.connect(anatomy.cues("offer"), pools, inputs=20, weight=from_targets)
    return pools
