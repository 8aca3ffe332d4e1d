"""ACC: the targets' values, the two signs of the prediction error, and the modulatory variable."""

from circuit.agents.pst import ValueModel
from circuit.network.plasticity import relax, reset, teach
from circuit.network.wiring import Wiring


def grid(corner_cells: int) -> list[int]:
    """Pools for the 3×3 screen: the four corners, then five small ones for places that never hold a target."""
    return [corner_cells] * 4 + [12] * 5


def add_values(wiring: Wiring, model: ValueModel, dopamine: int, touches: list[int]) -> list[int]:
    values = wiring.add("ACC", "value", grid(210))
    for target, (touch, start) in enumerate(zip(touches, model.q0, strict=True)):
        # Noise would pile up against bounds of exactly 0 and 1, and bias the values.
        synapse = wiring.remember(values[target], start, -0.2, 1.2)
        teach(wiring, synapse, [dopamine], model.alpha, tag=touch)
        relax(wiring, synapse, model.forgetting, model.floor)
        relax(wiring, synapse, model.forgetting, model.floor, tag=touch, sign=-1)
        reset(wiring, synapse, start, touch, -model.shift * start)
        wiring.truth[f"true_q_{target}"] = values[target]
    return values


def add_mv(wiring: Wiring, model: ValueModel, dopamine: int) -> int:
    (mv,) = wiring.add("ACC", "mv", [300], span=20, tau=0.1)
    wiring.pools[mv].gate_slope, wiring.pools[mv].gate_offset = model.omega2, model.omega2 + model.omega3
    synapse = wiring.remember(mv, model.mv_reset)
    for population, sign, step in (("correct", 1, model.alpha_plus), ("error", -1, model.alpha_minus)):
        (pool,) = wiring.add("ACC", population, [130], base=4, span=28, tau=0.01, floor=0)
        wiring.project(dopamine, pool, sign)
        teach(wiring, synapse, [dopamine, pool], step)
    reset(wiring, synapse, model.mv_reset)
    wiring.truth["true_mv"] = mv
    return mv
