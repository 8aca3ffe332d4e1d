"""ACC: the targets' values, the two signs of the prediction error, and the modulatory variable."""

from circuit.agents.meta_learning import MetaLearner
from circuit.agents.pst import ValueModel
from circuit.network.pooled.plasticity import relax, reset, teach
from circuit.network.pooled.wiring import Wiring


def grid(wiring: Wiring, cells: int) -> list[int]:
    """Pools for the 3×3 screen: one for each target, then small ones for the places that never hold one."""
    return [cells] * wiring.options + [12] * (9 - wiring.options)


def add_values(wiring: Wiring, model: MetaLearner, dopamine: int, touches: list[int]) -> list[int]:
    values = wiring.add("ACC", "value", grid(wiring, 210))
    for target, (touch, start) in enumerate(zip(touches, model.q0, strict=True)):
        # Noise would pile up against bounds of exactly 0 and 1, and bias the values.
        synapse = wiring.remember(values[target], start, -0.2, 1.2)
        teach(wiring, synapse, [dopamine], model.alpha, tag=touch)
        relax(wiring, synapse, model.forgetting, model.floor)
        relax(wiring, synapse, model.forgetting, model.floor, tag=touch, sign=-1)
        if isinstance(model, ValueModel):
            reset(wiring, synapse, start, touch, -model.shift * start, model.reset)
        wiring.truth[f"true_q_{target}"] = values[target]
    return values


def add_mv(wiring: Wiring, model: MetaLearner, dopamine: int) -> int:
    (mv,) = wiring.add("ACC", "mv", [300], span=20, tau=0.1)
    wiring.pools[mv].gate_slope, wiring.pools[mv].gate_offset = model.omega2, model.omega2 + model.omega3
    synapse = wiring.remember(mv, model.mv_reset)
    for population, sign, step in (("correct", 1, model.alpha_plus), ("error", -1, model.alpha_minus)):
        (pool,) = wiring.add("ACC", population, [130], base=4, span=28, tau=0.01, floor=0)
        wiring.project(dopamine, pool, sign)
        teach(wiring, synapse, [dopamine, pool], step)
    if isinstance(model, ValueModel):
        reset(wiring, synapse, model.mv_reset, share=model.reset)
    wiring.truth["true_mv"] = mv
    return mv
