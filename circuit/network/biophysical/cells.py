"""The conductance-based integrate-and-fire cell, and its types. docs/biophysical.md gives each number's source."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from circuit.network.biophysical.units import mV, nF, nS, pA

Transmitter = Literal["glutamate", "GABA", "dopamine"]

SLOW_STEP = 0.01  # s between updates of dopamine's receptors, the dendrites and the steady conductances
WANDER_STEP = 0.05  # s between updates of the wandering currents
REFRACTORY = 0.002  # s
THRESHOLD_POTENTIAL = -50 * mV
DRIFT_TIME = 40.0  # s
AMPA_TIME, GABA_TIME = 0.005, 0.01  # s

# Each dt/2 turns Euler's method into the trapezoidal rule. That is stable at any conductance, and without it
# interneurons would fire a tenth faster than they do at a finer step.
MEMBRANE = f"""
    dv/dt = (I_synaptic + I_intrinsic + I_noise)/(C + g_total*dt/2) : volt (unless refractory)
    I_synaptic = I_excitatory + I_inhibitory : amp
    I_excitatory = g_excitatory*(0*mV - v) : amp
    I_inhibitory = gaba*g_gaba*(-80*mV - v) : amp
    I_intrinsic = I_steady - g_steady*v + g_adaptation*(-90*mV - v) : amp
    g_excitatory = ampa*g_ampa + nmda*g_nmda*unblocked : siemens
    g_total = g_excitatory + gaba*g_gaba + g_steady + g_adaptation : siemens
    unblocked = 1/(1 + exp(-0.062*v/mV)/3.57) : 1  # by magnesium

    dg_ampa/dt = -g_ampa/({AMPA_TIME}*second + dt/2) : siemens
    dg_nmda/dt = (g_ampa*(1 - g_nmda/(12*nS)) - g_nmda)/(100*ms) : siemens  # slower receptors, which saturate
    dg_gaba/dt = -g_gaba/({GABA_TIME}*second + dt/2) : siemens
    dg_adaptation/dt = -g_adaptation/(100*ms) : siemens
    dI_noise/dt = (noise*sqrt(2*2*ms)*xi - I_noise)/(2*ms + dt/2) : amp

    g_steady : siemens  # the sum of the conductances that change slowly
    I_steady : amp  # their current at 0 mV, and any that is injected
    ampa : 1  # the strength of each receptor, with any drug
    nmda : 1
    gaba : 1
    """
THRESHOLD = f"v > {THRESHOLD_POTENTIAL / mV:g}*mV"
RESET = "v = v_reset\ng_adaptation += adaptation"

TRAITS = """
    C : farad
    g_leak : siemens
    v_reset : volt
    adaptation : siemens
    noise : amp
    flicker : amp
    flicker_time : second
    drift : amp
    nmda_ratio : 1
    tonic_excitation : siemens
    tonic_inhibition : siemens
    d1_on_nmda : 1
    g_d1 : siemens
    g_d2 : siemens
    g_plateau : siemens
    I_flicker : amp
    I_drift : amp
    label : integer  # the unit's number in the recording, or -1
    """
# It follows the code of dopamine's receptors and of the dendrite, which gives `D1`, `D2` and `plateau`.
STEADY = """
    nmda = nmda_drug*nmda_ratio*(1 + d1_on_nmda*(D1 - 1))
    g_cation = ampa*tonic_excitation + g_d1*D1 + g_plateau*plateau
    g_chloride = gaba*tonic_inhibition
    g_potassium = g_d2*D2 + g_silencing
    g_steady = g_leak + g_cation + g_chloride + g_potassium
    I_steady = -70*mV*g_leak - 80*mV*g_chloride - 90*mV*g_potassium + I_injected + I_flicker + I_drift
    """
WANDER = "\n".join(
    f"I_{name} = exp(-dt/{time})*I_{name} + sqrt(1 - exp(-2*dt/{time}))*{name}*randn()".replace(
        "dt", f"{WANDER_STEP}*second"
    )
    for name, time in {"flicker": "flicker_time", "drift": f"({DRIFT_TIME}*second)"}.items()
)


@dataclass(frozen=True)
class CellType:
    """The traits that a population's cells share, in SI units. The defaults are those of a pyramidal cell.

    Attributes
    ----------
    transmitter
        What every synapse of the cell releases.
    adaptation
        The potassium conductance that each spike opens.
    noise, flicker, drift
        The standard deviations of three background currents. They last 2 ms, `flicker_time` and 40 s.
    spread
        The standard deviation between cells of their tonic excitation.
    nmda_ratio
        A synapse's NMDA conductance over its AMPA conductance, each summed over time, with no magnesium.
    d1_on_nmda
        The share of that conductance which resting dopamine gives through D1 receptors.
    g_d1, g_d2
        The cation and the potassium conductance that resting dopamine opens through each receptor.
    g_plateau
        The cation conductance of a dendrite that the touch has tagged.
    """

    transmitter: Transmitter = "glutamate"
    C: float = 0.5 * nF
    g_leak: float = 25 * nS
    v_reset: float = -55 * mV
    adaptation: float = 1.5 * nS
    noise: float = 300 * pA
    flicker: float = 25 * pA
    flicker_time: float = 0.6
    drift: float = 10 * pA
    spread: float = 0.7 * nS
    tonic_inhibition: float = 10 * nS
    nmda_ratio: float = 3.0
    d1_on_nmda: float = 0.1
    g_d1: float = 0.0
    g_d2: float = 0.5 * nS
    g_plateau: float = 0.0

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)


PYRAMIDAL = CellType()
_PLAIN = PYRAMIDAL.but(C=0.2 * nF, g_leak=20 * nS, adaptation=0, d1_on_nmda=0, g_d2=0, nmda_ratio=1)
INTERNEURON = _PLAIN.but(
    transmitter="GABA", v_reset=-60 * mV, noise=185 * pA, flicker=12 * pA, drift=5 * pA, spread=0.5 * nS
)
# The type of the interneurons that get a `Variety`, which makes most of them smaller.
LOCAL = INTERNEURON.but(
    C=0.35 * nF, v_reset=-55 * mV, noise=230 * pA, adaptation=0.8 * nS, flicker=18 * pA, drift=7 * pA
)
