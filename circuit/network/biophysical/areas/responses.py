"""The inputs that make cortical cells respond to a trial's events, follow the circuit's variables, and share noise.

None of them is needed for the task. Each excites half of a pool's cells and inhibits the others, by amounts that
differ from cell to cell, so a pool's mean rate hardly feels them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.areas.sensory import SENSORY
from circuit.network.biophysical.cells import AMPA_TIME, LOCAL
from circuit.network.biophysical.draw import SPAN_GRAIN
from circuit.network.biophysical.units import ms, nS, pA
from circuit.network.biophysical.variety import Variety, multiples, scores, uneven
from circuit.network.screen import AREA

CORTEX = ("ACC", "DLPFC")
INHIBITION = 1.4  # the inhibitory weight that gives as much current as an excitatory weight of 1
STEADY_INHIBITION = 2.2  # the same for steady conductances
SHARED_CELLS, SHARED_RATE = 4, 31.0  # for each area; Hz


class TwoSidedInput(NamedTuple):
    """Pools that excite in step with something, and one that inhibits in step with it."""

    exciting: list[int]
    inhibiting: int
    inputs: int
    weight: float  # the standard deviation between cells
    trait: str | None = None  # the one of a cell's `Variety` that scales a cue's weight


def add_events(anatomy: Anatomy) -> dict[str, TwoSidedInput]:
    """A signal for each cue, by name. The targets come on together, and so count as one."""
    cues = {name: [anatomy.cue(name)] for name in anatomy.screen if name != "context" and not name.startswith("offer_")}
    cues["targets"] = anatomy.cues("offer")
    opposing = anatomy.add(AREA, "opposing", [12] * len(cues), SENSORY.but(transmitter="GABA"), base=0, tonic=0)
    signals = {}
    for (name, pools), inhibiting in zip(cues.items(), opposing, strict=True):
        anatomy.connect(pools, [inhibiting], inputs=20, weight=1.6 * nS)
        trait = {"feedback": "feedback_response", "reward": "reward_response"}.get(name, "cue_response")
        signals[name] = TwoSidedInput(pools, inhibiting, 4, 0.5 * nS, trait)
    return signals


def add_variables(anatomy: Anatomy, area: str, sources: Mapping[str, int], weight: float) -> dict[str, TwoSidedInput]:
    """A signal for each source pool, with a few of the area's interneurons that follow it."""
    relays = anatomy.add(area, "feedforward", [8] * len(sources), LOCAL, base=5, tonic=8 * nS)
    for source, relay in zip(sources.values(), relays, strict=True):
        anatomy.connect([source], [relay], inputs=30, weight=0.8 * nS)
    return {
        name: TwoSidedInput([source], relay, 8, weight)
        for (name, source), relay in zip(sources.items(), relays, strict=True)
    }


def respond(anatomy: Anatomy, pools: Sequence[int], signals: Mapping[str, TwoSidedInput], variety: Variety) -> None:
    for place in pools:
        pool = anatomy.pools[place]
        for name, signal in signals.items():
            # A small cell needs less current for the same change of rate.
            gains, spans = scores(pool.cells, name) * (0.7 if pool.kind.transmitter == "GABA" else 1), None
            if signal.trait:
                gains, spans = gains * multiples(variety, signal.trait, pool.cells), _spans(pool.cells, name)
                pool.truth[f"latency_{name}"] = spans[:, 0]
            pool.truth[f"input_{name}"] = gains * signal.inputs * signal.weight
            for sources, own in (signal.exciting, gains), ([signal.inhibiting], -INHIBITION * gains):
                anatomy.connect(sources, [place], signal.inputs, signal.weight, gains=own.clip(0), spans=spans)


def _spans(cells: int, name: str) -> np.ndarray:
    """Each cell's shortest delay and its longest. They stand for paths through areas that the model lacks."""
    latency = np.clip(100 * ms * np.exp(0.7 * scores(cells, f"{name} latency")), 40 * ms, 400 * ms)
    rise = np.minimum(140 * ms * np.exp(0.8 * scores(cells, f"{name} rise")), 500 * ms)
    return SPAN_GRAIN * np.round(np.column_stack([latency, latency + rise]) / SPAN_GRAIN)


def add_shared_sources(anatomy: Anatomy) -> dict[str, int]:
    """For each area, a few cells whose rates wander widely. They stand for the state of the rest of the brain."""
    kind = SENSORY.but(flicker=100 * pA, flicker_time=0.4)
    pools = anatomy.add(AREA, "background", [SHARED_CELLS] * len(CORTEX), kind, base=SHARED_RATE, tonic=7.6 * nS)
    return dict(zip(CORTEX, pools, strict=True))


def share_noise(anatomy: Anatomy, source: int, pools: Sequence[int], weight: float) -> None:
    """The input takes the place of tonic excitation, and beyond that meets tonic inhibition. So mean rates hold."""
    for place in pools:
        pool = anatomy.pools[place]
        gains = uneven(pool.cells, "shared", 0.4) * (0.7 if pool.kind.transmitter == "GABA" else 1)
        anatomy.connect([source], [place], SHARED_CELLS, weight, gains=gains)
        pool.truth["input_shared"] = gains * SHARED_CELLS * weight
        through_nmda = 1 + 0.1 * pool.kind.nmda_ratio
        left = pool.own["tonic_excitation"] - pool.truth["input_shared"] * SHARED_RATE * AMPA_TIME * through_nmda
        pool.own["tonic_excitation"] = left.clip(0)
        pool.own["tonic_inhibition"] = pool.kind.tonic_inhibition + STEADY_INHIBITION * (-left).clip(0)
