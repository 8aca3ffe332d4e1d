"""ACC: the targets' values, the chosen value, the two signs of the prediction error, and the modulatory variable."""

import numpy as np

from circuit.agents.meta_learning import MetaLearner
from circuit.agents.pst import ValueModel
from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.cells import PYRAMIDAL
from circuit.network.biophysical.fitted import Fitted
from circuit.network.biophysical.plasticity import Learning
from circuit.network.biophysical.units import nS, pA
from circuit.network.biophysical.variety import uneven

DEPTH_SPREAD = 0.85  # standard deviation of the log of value cells' depths of tuning
TAG, CUE = 8.0, 20.0  # Hz of a cue's cells at which the slow tag, and a fast site, reach their thresholds


def add_values(anatomy: Anatomy, fitted: Fitted, model: MetaLearner) -> list[int]:
    """Each target's Q is the weight of 4,500 synapses, from the context cells onto its 180 value cells.

    The touch tags the dendrites of its target's cells. While a cell is tagged, each spike at a plastic synapse
    strengthens it if D1 receptors are above rest, and weakens it if D2 receptors are below.
    """
    learning = Learning(
        ltp=float(np.interp(model.alpha, fitted["alpha by ltp"], fitted["ltp"])),
        ltd=float(np.interp(model.alpha, fitted["alpha by ltd"], fitted["ltd"])),
        fade=1 - (1 - model.forgetting) ** (1 / fitted["spikes in feedback"]),
    )
    tonic = fitted["ACC.value tonic"] * nS
    values = anatomy.add("ACC", "value", [180] * anatomy.options, base=7, span=18, tonic=tonic, learning=learning)
    weight, depths = fitted["context to value"] * nS, uneven(180, "depth", DEPTH_SPREAD)
    for target, (pool, touch, start) in enumerate(zip(values, anatomy.cues("touch"), model.q0, strict=True)):
        anatomy.remember(pool, 25, weight, start, most=1.2, column=f"true_q_{target}", gains=depths)
        anatomy.pools[pool].truth[f"input_q_{target}"] = 25 * weight * depths
        anatomy.signal(touch, [pool], "tag", inputs=10, threshold=TAG)
    anatomy.signal(anatomy.cue("feedback"), values, "fade", inputs=10, threshold=CUE)
    _reset_at_change(anatomy, model, values)
    return values


def add_chosen_value(anatomy: Anatomy, fitted: Fitted, values: list[int]) -> list[int]:
    """Relay cells fire for a target's value, but only when its touch and the feedback join that input."""
    relay = PYRAMIDAL.but(tonic_inhibition=90 * nS, g_plateau=22 * nS, nmda_ratio=1, noise=400 * pA, spread=1 * nS)
    chosen = anatomy.add(
        "ACC", "chosen", [80] * anatomy.options, relay, base=0, span=55, tonic=fitted["ACC.chosen tonic"] * nS
    )
    anatomy.connect_each(values, chosen, inputs=60, weight=fitted["value to chosen"] * nS)
    anatomy.connect([anatomy.cue("feedback")], chosen, inputs=40, weight=1.7 * nS)
    for touch, pool in zip(anatomy.cues("touch"), chosen, strict=True):
        anatomy.signal(touch, [pool], "tag", inputs=10, threshold=TAG)
    return chosen


def add_mv(anatomy: Anatomy, fitted: Fitted, model: MetaLearner) -> list[int]:
    """MV is the weight of 6,000 synapses from the context cells, which correct and error cells lower and raise.

    Correct cells have a cation conductance that D1 receptors open, and so fire in a burst of dopamine. Error cells have
    a potassium conductance that D2 receptors open, and so fire in a dip. Any touch tags the MV cells.
    """
    learning = Learning(raising=model.alpha_minus * fitted["raising"], lowering=-model.alpha_plus * fitted["lowering"])
    mv = anatomy.add("ACC", "mv", [240], base=0.5, span=34.5, tonic=fitted["ACC.mv tonic"] * nS, learning=learning)
    anatomy.remember(mv[0], 25, fitted["context to mv"] * nS, model.mv_reset, most=1.0, column="true_mv")
    anatomy.pools[mv[0]].truth["input_mv"] = np.full(240, 25 * fitted["context to mv"] * nS)
    for touch in anatomy.cues("touch"):
        anatomy.signal(touch, mv, "tag", inputs=10, threshold=TAG)
    kind, tonic = PYRAMIDAL.but(g_d1=2.5 * nS), fitted["ACC.correct tonic"] * nS
    (correct,) = anatomy.add("ACC", "correct", [120], kind, base=2, span=60, tonic=tonic)
    anatomy.signal(correct, mv, "lower", inputs=40, threshold=4.5)
    kind, tonic = PYRAMIDAL.but(g_d2=25 * nS), fitted["ACC.error tonic"] * nS
    (error,) = anatomy.add("ACC", "error", [120], kind, base=5, span=45, tonic=tonic)
    anatomy.signal(error, mv, "raise", inputs=60, threshold=7.5)
    _reset_at_change(anatomy, model, mv)
    return mv


def _reset_at_change(anatomy: Anatomy, model: MetaLearner, pools: list[int]) -> None:
    """While the cells of the signal to change fire, each spike takes a plastic synapse halfway back to its start."""
    if isinstance(model, ValueModel):
        anatomy.signal(anatomy.cue("change"), pools, "reset", inputs=10, threshold=CUE)
