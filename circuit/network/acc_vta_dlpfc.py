"""The ACC–VTA–DLPFC circuit. It plays any task that rewards a choice."""

from collections.abc import Mapping
from typing import Any, get_args

from pydantic import Field, field_validator

from circuit.agents.meta_learning import MetaLearner
from circuit.agents.pst import ValueModel
from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.areas.mechanisms import Mechanism
from circuit.network.biophysical.circuit import RANGES, acc_vta_dlpfc
from circuit.network.biophysical.fitted import fitted_values
from circuit.network.circuit import Circuit
from circuit.network.pooled.areas import acc, dlpfc, sensory
from circuit.network.pooled.areas.bystanders import add_bystanders
from circuit.network.pooled.areas.vta import add_vta
from circuit.network.pooled.plasticity import hold
from circuit.network.pooled.wiring import Wiring
from circuit.parameters import Idle

OF_CELLS = ("step", "motor_delay", "mechanism", "noise_correlation", "intention")
STEPS = (0.0005, 0.00025, 0.0001, 0.00005)


class AccVtaDlpfc(Circuit):
    """VTA computes the prediction error, ACC holds the values and MV, and DLPFC chooses under MV's gain."""

    step: float = Field(0.0005, description="s, of the biophysical cells: 0.0005, 0.00025, 0.0001 or 0.00005")
    motor_delay: float = Field(0.25, ge=0, le=0.5, description="s from the biophysical circuit's decision to the touch")
    mechanism: Mechanism = Field("balanced", description=f"how MV acts on the cells: {', '.join(get_args(Mechanism))}")
    noise_correlation: float = Field(
        0.02, ge=0, le=0.15, description="mean correlation of two biophysical cells' noise, within ACC or DLPFC"
    )
    intention: float = Field(
        0.0,
        ge=0,
        le=5,
        description="above 0, the choice is made in the delay, and drives its value cells as would this Q",
    )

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
    # It is fitted to the paper's selectivity index, so that index is no finding under it.
    presets = {"fitted-to-monkeys": {"level": "biophysical", "intention": 2.0}}
    calibrated_as = "acc-vta-dlpfc"

    @field_validator("step")
    @classmethod
    def _divides_the_delays(cls, step: float) -> float:
        if step not in STEPS:
            raise ValueError(f"it must be one of {', '.join(f'{each:.5f}'.rstrip('0') for each in STEPS)} s")
        return step

    @field_validator("mechanism", mode="before")
    @classmethod
    def _in_any_case(cls, name: Any) -> Any:
        return "none" if name is None else str(name).strip().lower()

    def wire(self, task: Any, model: Any, input_per_logit: float) -> Wiring:
        wiring = sensory.start_wiring(task)
        touches = wiring.cues("touch")
        gaba, dopamine = add_vta(wiring, self.dopamine_rate)
        values = acc.add_values(wiring, model, dopamine, touches)
        hold(wiring, gaba, values[: task.options], touches)
        gained = dlpfc.add_values(wiring, model, values, acc.add_mv(wiring, model, dopamine))
        dlpfc.Competition(wiring, self, input_per_logit).feed(gained[: task.options], dlpfc.FULL_GAIN)
        add_bystanders(wiring, "ACC", mixed=200, untuned=320)
        add_bystanders(wiring, "DLPFC", mixed=160, untuned=300)
        return wiring

    def anatomy(self, task: Any, model: Any) -> Anatomy:
        return acc_vta_dlpfc(task, model, fitted_values(), self)

    def ranges_at(self, level: str, model: Any) -> Mapping[str, tuple[float, float]]:
        if level != "biophysical":
            return self.ranges
        # With omega2 at 0 the gain is constant, as in Q-learning, and MV's cells leave DLPFC alone.
        followed = RANGES | ({} if model.omega2 else {"omega2": (0, 0), "omega3": self.ranges["omega3"]})
        fixed = sorted(dict(model).keys() & ValueModel.model_fields.keys() - {*followed, "clamp_mv"})
        return followed | {name: (ValueModel.model_fields[name].default,) * 2 for name in fixed}

    def idle(self, level: str, recorded: bool) -> dict[str, Idle]:
        cells = Idle("it is a constant of the biophysical level. Use that level, or leave it out.")
        return super().idle(level, recorded) | dict.fromkeys(OF_CELLS * (level != "biophysical"), cells)
