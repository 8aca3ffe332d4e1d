"""VTA: dopamine cells fire for the reward minus the expectation that their inhibitory neighbours carry."""

from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.cells import INTERNEURON
from circuit.network.biophysical.fitted import Fitted
from circuit.network.biophysical.plasticity import RESTING_RATE
from circuit.network.biophysical.units import ms, nS, pA

GABA = INTERNEURON.but(flicker=0, drift=0)
DOPAMINE = GABA.but(transmitter="dopamine", g_leak=10 * nS, noise=160 * pA, spread=0.3 * nS, g_d2=0.5 * nS)
# The cues come by a longer way than the model has cells for, and arrive with the expectation.
CUE_DELAY = (10 * ms, 22 * ms)


def add_vta(anatomy: Anatomy, fitted: Fitted, chosen: list[int]) -> None:
    """At feedback, GABA cells fire for the chosen value, and subtract it from the excitation that a reward brings."""
    gaba = anatomy.add("VTA", "gaba", [150], GABA, base=10, span=40, tonic=fitted["VTA.gaba tonic"] * nS)
    for pool in chosen:
        anatomy.connect([pool], gaba, inputs=30, weight=fitted["chosen to gaba"] * nS)

    tonic = fitted["VTA.dopamine tonic"] * nS
    dopamine = anatomy.add("VTA", "dopamine", [400], DOPAMINE, base=RESTING_RATE, span=15, tonic=tonic)
    anatomy.connect(gaba, dopamine, inputs=50, weight=0.2 * nS)
    # Any feedback excites a little. That offsets the GABA cells' response to a value of 0.
    for cue in ("feedback", "reward"):
        anatomy.connect(
            [anatomy.cue(cue)], dopamine, inputs=30, weight=fitted[f"{cue} to dopamine"] * nS, delay=CUE_DELAY
        )
