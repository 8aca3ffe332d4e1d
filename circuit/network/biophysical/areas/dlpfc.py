"""DLPFC: the value cells, and the competition that makes the choice."""

import numpy as np

from circuit.agents.meta_learning import MetaLearner
from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.areas.acc import DEPTH_SPREAD
from circuit.network.biophysical.cells import INTERNEURON, PYRAMIDAL
from circuit.network.biophysical.fitted import Fitted
from circuit.network.biophysical.units import mV, nS, pA
from circuit.network.biophysical.variety import uneven

WINNING_RATE = 100.0  # Hz of a choice pool


def add_values(anatomy: Anatomy, fitted: Fitted, acc_values: list[int]) -> list[int]:
    """Value cells follow ACC's, each with its own depth of tuning."""
    kind, tonic = PYRAMIDAL.but(nmda_ratio=1), fitted["DLPFC.value tonic"] * nS
    values = anatomy.add("DLPFC", "value", [180] * anatomy.options, kind, base=6, span=18, tonic=tonic)
    weight, depths = fitted["ACC to DLPFC"] * nS, uneven(180, "depth", DEPTH_SPREAD)
    anatomy.connect_each(acc_values, values, inputs=40, weight=weight, gains=depths)
    for target, pool in enumerate(values):
        anatomy.pools[pool].truth[f"input_q_{target}"] = 40 * weight * depths
    return values


def add_competition(anatomy: Anatomy, fitted: Fitted, model: MetaLearner, values: list[int]) -> None:
    """Each choice pool excites itself, mostly through NMDA receptors, and all share fast interneurons.

    The pools are near silent until their targets come on. One then outgrows the others, and its spikes make the touch.
    The value cells only tip the balance. The touch excites the interneurons, which ends the decision.
    """
    kind = PYRAMIDAL.but(nmda_ratio=25, v_reset=-60 * mV, adaptation=0.5 * nS, flicker=12 * pA, drift=5 * pA)
    ceiling = model.omega1 if model.omega2 else model.omega1 / (1 + np.exp(model.omega3))
    weight = ceiling * float(np.interp(anatomy.options, fitted["options"], fitted["value to choice per omega1"]))
    # Low enough that no pool ignites before the targets. Stronger synapses from the value cells take its place.
    tonic = (9 - 12 * weight) * nS
    choice = anatomy.add("DLPFC", "choice", [80] * anatomy.options, kind, base=0, span=35, tonic=tonic)
    anatomy.connect_each(values, choice, inputs=50, weight=weight * nS)
    anatomy.connect_each(anatomy.cues("offer"), choice, inputs=20, weight=fitted["offer to choice"] * nS)
    anatomy.connect_each(choice, choice, inputs=60, weight=0.38 * nS)

    tonic = fitted["DLPFC.inhibitory tonic"] * nS
    inhibitory = anatomy.add("DLPFC", "inhibitory", [80], INTERNEURON.but(nmda_ratio=6), base=6, span=30, tonic=tonic)
    for pool in choice:
        anatomy.connect([pool], inhibitory, inputs=30, weight=0.3 * nS)
    anatomy.connect(inhibitory, choice, inputs=50, weight=1.15 * nS)
    anatomy.connect(inhibitory, inhibitory, inputs=20, weight=1.0 * nS)
    for touch in anatomy.cues("touch"):
        anatomy.connect([touch], inhibitory, inputs=10, weight=2.0 * nS)


def add_intention(anatomy: Anatomy, fitted: Fitted, strength: float) -> None:
    """The ready cue starts the competition, as in an animal that knows where the targets will be.

    The winning pool then fires until the touch, and excites its own value cells.
    """
    choice, values = anatomy.find("DLPFC.choice"), anatomy.find("DLPFC.value")
    anatomy.connect([anatomy.cue("ready")], choice, inputs=20, weight=fitted["offer to choice"] * nS)
    like_a_value = fitted["ACC to DLPFC"] * nS * anatomy.pools[anatomy.find("ACC.value")[0]].span / WINNING_RATE
    depths = uneven(180, "depth", DEPTH_SPREAD)
    anatomy.connect_each(choice, values, inputs=40, weight=strength * like_a_value, gains=depths)
