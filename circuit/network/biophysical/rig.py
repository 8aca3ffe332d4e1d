"""The experimenter's side: what drives the sensory cells, gives drugs and currents, and counts spikes.

The `rig` has an element for each pool, and passes its settings to the cells whenever the screen or a switch changes.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from circuit.errors import InputError
from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.units import pA
from circuit.network.machine import SWITCHES, declare, factor, switched
from circuit.network.manipulations import Manipulation, with_switches
from circuit.network.pathways import named, scale
from circuit.network.screen import LIT

# The cell's variable that each receptor's drug sets, dopamine's reach, and what its plastic weights count for.
_FACTORS = {"AMPA": "ampa", "NMDA": "nmda_drug", "GABA": "gaba", "D1": "d1_drug", "D2": "d2_drug"}
_FACTORS |= {"exposure": "exposure", "unclamped": "unclamped"}
TREATED = (
    declare(["nmda_drug", "d1_drug", "d2_drug", "exposure", "unclamped", "clamp"])
    + "g_silencing : siemens\nI_injected : amp\n"
)

RIG = (
    declare(["cue_shift", *(f"{name}_{k}" for name in [*_FACTORS, "awake", "shown", "clamp"] for k in range(SWITCHES))])
    + declare(["cue_current", *(f"current_{k}" for k in range(SWITCHES))], "amp")
    + declare(["seen"], "integer")
)
_STATE = f"screen*{2**SWITCHES} + " + " + ".join(f"{2**k}*int(on_{k})" for k in range(SWITCHES))
CHANGED, NOTED = f"seen != {_STATE}", f"seen = {_STATE}"
# Light opens a potassium conductance in a share of the cells, which holds them far under threshold.
TREATMENT = "\n".join(
    [
        *(f"{variable}_post = {factor(name, '_pre')}" for name, variable in _FACTORS.items()),
        f"clamp_post = {switched('on_{k}*clamp_{k}_pre', ' + ')}",
        f"g_silencing_post = int(lot >= {factor('awake', '_pre')})*10*g_leak_post",
        f"I_injected_post = cue_current_pre*{factor('shown', '_pre')}*({LIT.replace('cue_shift', 'cue_shift_pre')})"
        f" + {switched('on_{k}*current_{k}_pre', ' + ')}",
    ]
)

# A step sees a conductance as it is half a step after its jump, which leaves `midstep` of it.
ROUTES = declare(["efficacy", "midstep", *(f"scaling_{k}" for k in range(SWITCHES))])
ROUTES_STEP = f"efficacy = midstep*{factor('scaling')}"

RUNAWAY, RUNAWAY_TIME = 200.0, 1.0  # Hz of a pool, and the s over which that is averaged
METER_TIME = 0.02  # s
METERS = f"""
    dfiring/dt = -firing/({METER_TIME}*second) : 1
    dlasting/dt = (firing - lasting)/({RUNAWAY_TIME}*second) : 1
    per_spike : 1 (constant)
    """


def switch_values(anatomy: Anatomy, manipulations: Sequence[Manipulation]) -> dict[str, np.ndarray]:
    values: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(anatomy.pools)))
    clamped, added = set[int](), defaultdict[tuple[int, int], float](float)
    for switch, each in with_switches(manipulations):
        if each.kind == "scale":
            scale(values, named(anatomy, each.target), switch, each.strength)
            continue
        pools = sorted(anatomy.reached_by(each))
        if each.kind in ("drug", "silence"):
            name, left = (each.receptor, each.strength) if each.kind == "drug" else ("awake", 1 - each.strength)
            change = values[f"rig.{name}_{switch}"]
            change[pools] = (1 + change[pools]) * left - 1
        elif each.kind == "stimulate":
            for pool in pools:
                added[switch, pool] += each.strength
        else:
            if clamped & set(pools):
                raise InputError(f"{each.target} is clamped twice. Keep one clamp.")
            clamped |= set(pools)
            for pool in pools:
                _clamp(values, anatomy, pool, switch, each.strength)
    for (switch, pool), hertz in added.items():
        values[f"rig.current_{switch}"][pool] += _stimulating_current(anatomy, pool, hertz)
    return dict(values)


def _stimulating_current(anatomy: Anatomy, pool: int, hertz: float) -> float:
    """The current that adds this rate to the pool at rest. Any added population counts as the usual one of its kind."""
    usual = "ACC.local" if anatomy.pools[pool].kind.transmitter == "GABA" else "ACC.untuned"
    currents, rates = anatomy.electrodes.get(anatomy.pools[pool].name, anatomy.electrodes[usual])["intact"]
    return _current(currents, rates, rates[0] + hertz) if hertz else 0


def _clamp(values: dict[str, np.ndarray], anatomy: Anatomy, place: int, switch: int, level: float) -> None:
    """Plastic synapses act as if their weights stood at the level. Other cells are cut off, and held by a current."""
    pool = anatomy.pools[place]
    if place in anatomy.truth.values():
        values[f"rig.unclamped_{switch}"][place], values[f"rig.clamp_{switch}"][place] = -1, level
        return
    if pool.name not in anatomy.electrodes:
        raise InputError(
            f"{pool.name} is not in the default circuit, so the current that would clamp it is unknown. Silence it."
        )
    scale(values, [link for link in anatomy.links() if link.target == place and link.drives], switch, 0)
    values[f"rig.shown_{switch}"][place] = -1
    currents, rates = anatomy.electrodes[pool.name]["cut"]
    values[f"rig.current_{switch}"][place] += _current(currents, rates, pool.base + level * pool.span)


def _current(currents: Sequence[float], rates: Sequence[float], wanted: float) -> float:
    """The root of the rate is nearly straight in the current, from silence up."""
    return float(np.interp(np.sqrt(wanted), np.sqrt(rates), currents)) * pA
