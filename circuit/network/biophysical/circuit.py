"""The ACC–VTA–DLPFC circuit, cell by cell."""

from typing import TYPE_CHECKING

import numpy as np

from circuit.agents.meta_learning import MetaLearner
from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.areas import acc, cortex, dlpfc, responses, sensory, vta
from circuit.network.biophysical.areas.mechanisms import add_mechanism
from circuit.network.biophysical.fitted import Fitted
from circuit.network.biophysical.units import nS
from circuit.tasks.task import Task

if TYPE_CHECKING:
    from circuit.network.acc_vta_dlpfc import AccVtaDlpfc

# The parameters that it follows, and over what. results/biophysical_mapping shows how closely.
RANGES: dict[str, tuple[float, float]] = {
    "alpha": (0, 1),
    "alpha_plus": (-4, 0),
    "alpha_minus": (0, 1.5),
    "omega1": (0, 15),
    "forgetting": (0, 0.3),
    "q0": (0.15, 0.75),
    "mv_reset": (0, 1),
}


def acc_vta_dlpfc(task: Task, model: MetaLearner, fitted: Fitted, constants: "AccVtaDlpfc") -> Anatomy:
    anatomy = sensory.start_anatomy(task, fitted)
    events, shared = responses.add_events(anatomy), responses.add_shared_sources(anatomy)

    values = acc.add_values(anatomy, fitted, model)
    chosen = acc.add_chosen_value(anatomy, fitted, values)
    acc.add_mv(anatomy, fitted, model)
    variables = {"ACC": _add_variables(anatomy, "ACC", "mv", "correct", "error")}
    cortex.add_background(anatomy, "ACC")
    vta.add_vta(anatomy, fitted, chosen)
    dlpfc.add_competition(anatomy, fitted, model, dlpfc.add_values(anatomy, fitted, values))
    add_mechanism(
        anatomy, fitted, constants.mechanism if model.omega2 else "none"
    )  # with omega2 at 0 the gain is constant
    if constants.intention:
        dlpfc.add_intention(anatomy, fitted, constants.intention)
    variables["DLPFC"] = _add_variables(anatomy, "DLPFC", "mv")
    cortex.add_background(anatomy, "DLPFC")

    for area, source in shared.items():
        # The correlation grows with the shared input's variance, and so with the square of its weight.
        squared = np.interp(
            constants.noise_correlation, fitted[f"{area} noise correlation"], np.square(fitted["shared weight"])
        )
        signals = events | variables[area]
        cortex.make_lifelike(anatomy, area, fitted[f"{area} variety"], signals, source, np.sqrt(squared) * nS)
    return anatomy


def _add_variables(anatomy: Anatomy, area: str, *of_acc: str) -> dict[str, responses.TwoSidedInput]:
    """What an area's mixed cells follow: its own value cells, and some of ACC's other populations."""
    sources = {f"q_{target}": pool for target, pool in enumerate(anatomy.find(f"{area}.value"))}
    sources |= {name: anatomy.find(f"ACC.{name}")[0] for name in of_acc}
    return responses.add_variables(anatomy, area, sources, 0.5 * nS)
