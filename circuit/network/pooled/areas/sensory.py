"""The sensory cells: all that the circuit knows of the task."""

from circuit.errors import InputError
from circuit.network.pooled.wiring import Wiring
from circuit.tasks.task import Task

AREA = "sensory"
MOST_OPTIONS = 8
MOST_CUES = 24  # a bit for each, in a float32


def start_wiring(task: Task) -> Wiring:
    """A wiring with a pool for each cue on the screen, and for each that tells the animal where it is."""
    wiring, options = Wiring(task.options), range(task.options)
    screen = ["context", "ready", "feedback", "reward", *(f"offer_{k}" for k in options)]
    body = [f"touch_{k}" for k in options]
    if task.options > MOST_OPTIONS or len(screen) + len(body) + len(task.cues) > MOST_CUES:
        raise InputError(
            f"A circuit plays at most {MOST_OPTIONS} options, and sees at most {MOST_CUES - 4} cues, counting two for "
            "each option. Use the equations level."
        )
    if taken := {*screen, *body} & set(task.cues):
        raise InputError(f"Every circuit already has a cue named {min(taken)}. Rename the task's.")
    for name, period in task.cues.items():  # in the order of a trial
        screen.insert(screen.index("offer_0") if period in ("start", "delay") else len(screen), name)
    for population, shown in {"screen": screen, "body": body}.items():
        pools = wiring.add(AREA, population, [36] * len(shown), base=2, span=60, tau=0.015)
        for pool, cue in zip(pools, shown, strict=True):
            wiring.pools[pool].cue = cue
    return wiring


def cues(wiring: Wiring, kind: str, count: int) -> list[int]:
    return [wiring.cue(f"{kind}_{option}") for option in range(count)]
