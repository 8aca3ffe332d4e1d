"""The ways in which plastic synapses change. Each turns a per-trial constant of the equations into a rate."""

from collections.abc import Sequence
from math import exp, log

from circuit.network.machine import CHANGE_CUE, FEEDBACK_CUE, TICK
from circuit.network.pooled.wiring import CONTEXT, Rule, Wiring

TRACKING_TIME = 0.12  # s; short against the wait, long enough to average the source's spikes
WHOLE_RESET = 8  # time constants


def teach(wiring: Wiring, synapse: int, teachers: Sequence[int], step: float, tag: int = CONTEXT) -> None:
    """During feedback, change a weight by `step` times a signal that passes through `teachers`, in order."""
    # The signal trails the cue by each synapse on its way, and that much of it misses the open gate.
    lag = sum(wiring.pools[teacher].tau + TICK for teacher in teachers)
    wiring.rules.append(Rule(synapse, step / (FEEDBACK_CUE - lag), wiring.cue("feedback"), teachers[-1], tag=tag))


def relax(wiring: Wiring, synapse: int, share: float, toward: float, tag: int = CONTEXT, sign: int = 1) -> None:
    """During feedback, move a weight `share` of the way to a value. A `sign` of -1 undoes that where tagged."""
    rate = -log(max(1 - share, 1e-3)) / FEEDBACK_CUE
    wiring.rules.append(Rule(synapse, sign * rate, wiring.cue("feedback"), toward=toward, leak=1, tag=tag))


def follow(wiring: Wiring, pools: Sequence[int], tags: Sequence[int], share: float, start: float) -> None:
    """Let each pool hold a trace that moves toward 1 after a trial with its own tag, and toward 0 after another's."""
    for own, pool in enumerate(pools):
        synapse = wiring.remember(pool, start)
        for option, tag in enumerate(tags):
            relax(wiring, synapse, share, float(option == own), tag)


def reset(
    wiring: Wiring, synapse: int, to: float, tag: int | None = None, tagged_change: float = 0.0, share: float = 1.0
) -> None:
    """At the signal to change, move a weight `share` of the way to a value: `tagged_change` higher if still tagged."""
    change, rate = wiring.cue("change"), -log(max(1 - share, exp(-WHOLE_RESET))) / CHANGE_CUE
    wiring.rules.append(Rule(synapse, rate, change, toward=to, leak=1))
    if tag is not None:
        wiring.rules.append(Rule(synapse, rate, change, toward=tagged_change, tag=tag))


def hold(wiring: Wiring, pool: int, sources: Sequence[int], gates: Sequence[int]) -> None:
    """Let a pool track the source whose gate is open, and keep that level until the next ready cue."""
    synapse = wiring.remember(pool, 0.0, -0.5, 1.5)
    for source, gate in zip(sources, gates, strict=True):
        wiring.rules.append(Rule(synapse, 1 / TRACKING_TIME, gate, source, leak=1))
    wiring.rules.append(Rule(synapse, 1 / TRACKING_TIME, wiring.cue("ready"), leak=1))
