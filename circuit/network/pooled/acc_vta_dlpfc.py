"""The ACC–VTA–DLPFC circuit. It plays any task that rewards a choice."""

from typing import Any

from circuit.agents.meta_learning import MetaLearner
from circuit.agents.pst import ValueModel
from circuit.network.pooled.areas import acc, dlpfc, sensory
from circuit.network.pooled.areas.bystanders import add_bystanders
from circuit.network.pooled.areas.vta import add_vta
from circuit.network.pooled.circuit import Circuit
from circuit.network.pooled.plasticity import hold
from circuit.network.pooled.wiring import Wiring


class AccVtaDlpfc(Circuit):
    """VTA computes the prediction error, ACC holds the values and MV, and DLPFC chooses under MV's gain."""

    title = "ACC–VTA–DLPFC circuit"
    follows = (MetaLearner, ValueModel)
    # The correct and error cells rectify dopamine's noise too, so MV drifts where a value is so near 0 or 1 that its
    # outcome is no surprise.
    ranges = {
        "omega1": (0, 20),
        "omega2": (-10, 0),
        "omega3": (-3, 3),
        "alpha_plus": (-4, 0),
        "alpha_minus": (0, 2),
        "q0": (0.15, 0.75),
        "forgetting": (0, 0.3),
        "floor": (0, 0.75),
    }
    calibrated_as = "acc-vta-dlpfc"

    def wire(self, task: Any, model: Any, input_per_logit: float) -> Wiring:
        wiring = sensory.start_wiring(task)
        touches = sensory.cues(wiring, "touch", task.options)
        gaba, dopamine = add_vta(wiring, self.dopamine_rate)
        values = acc.add_values(wiring, model, dopamine, touches)
        hold(wiring, gaba, values[: task.options], touches)
        gained = dlpfc.add_values(wiring, model, values, acc.add_mv(wiring, model, dopamine))
        dlpfc.Competition(wiring, self, input_per_logit).feed(gained[: task.options], dlpfc.FULL_GAIN)
        add_bystanders(wiring, "ACC", mixed=200, untuned=320)
        add_bystanders(wiring, "DLPFC", mixed=160, untuned=300)
        return wiring
