"""The sensory cells: all that the circuit knows of the task."""

from collections.abc import Sequence

from circuit.network.wiring import Wiring

AREA = "sensory"


def start_wiring(screen: Sequence[str], body: Sequence[str]) -> Wiring:
    """A wiring with a pool for each cue on the screen, and for each that tells the animal where it is."""
    wiring = Wiring()
    for population, cues in {"screen": ["context", "ready", "feedback", "reward", *screen], "body": body}.items():
        pools = wiring.add(AREA, population, [36] * len(cues), base=2, span=60, tau=0.015)
        for pool, cue in zip(pools, cues, strict=True):
            wiring.pools[pool].cue = cue
    return wiring


def cues(wiring: Wiring, kind: str, count: int) -> list[int]:
    return [wiring.cue(f"{kind}_{option}") for option in range(count)]
