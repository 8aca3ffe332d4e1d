"""Every way in which one pool acts on another, and the scaling of those that a name such as "ACC->DLPFC" picks.

A target sees a scaled source as if it fired that many times as much, its tonic firing included. So a factor of 0 on
all of a source's pathways does to the rest of the circuit what silencing it does.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circuit.errors import InputError, unknown
from circuit.network.pooled.wiring import CONTEXT, Wiring

TOUCH = -1  # the target of the choice pools' pathway out of the circuit
CHOOSERS = "DLPFC.choice"


class Pathway(NamedTuple):
    source: int
    target: int
    weight: float  # 0 where the parameters leave it nothing to carry
    factor: str  # the "object.variable" that scales it
    place: int  # in that object


def pathways(wiring: Wiring) -> list[Pathway]:
    found = [Pathway(pool, TOUCH, 1, f"task.scaling_{k}", 0) for k, pool in enumerate(wiring.find(CHOOSERS))]

    def add_gate(gate: int, target: int, weight: float, part: str, place: int) -> None:
        # A cue is on or off, so scaling it scales what it lets through. Any other gate follows its scaled firing.
        if wiring.pools[gate].cue is None:
            found.append(Pathway(gate, target, weight, "pools.gate_scaling", gate))
        elif gate != CONTEXT:
            found.append(Pathway(gate, target, weight, f"{part}.gating", place))

    for place, each in enumerate(wiring.projections):
        found.append(Pathway(each.source, each.target, each.weight, "projections.scaling", place))
        add_gate(each.gate, each.target, each.weight, "projections", place)
    found += [Pathway(CONTEXT, each.target, 1, "plastic.efficacy", place) for place, each in enumerate(wiring.plastic)]
    for place, rule in enumerate(wiring.rules):
        target = wiring.plastic[rule.synapse].target
        if rule.teacher is not None:
            found.append(Pathway(rule.teacher, target, rule.speed, "rules.scaling", place))
        add_gate(rule.gate, target, rule.speed, "rules", place)
        add_gate(rule.tag, target, rule.speed, "rules", place)
    return found


def table(wiring: Wiring) -> pd.DataFrame:
    """Each pair of populations that a pathway joins, and how."""
    ends = {TOUCH: "touch"} | {index: pool.name for index, pool in enumerate(wiring.pools)}

    def kind(each: Pathway) -> str:
        drives = each.target == TOUCH or each.factor in ("projections.scaling", "plastic.efficacy")
        return "teaches or gates" if not drives else "inhibits" if each.weight < 0 else "excites"

    rows = [(ends[each.source], ends[each.target], kind(each)) for each in pathways(wiring)]
    return pd.DataFrame(sorted(set(rows)), columns=["source", "target", "kind"])


def names(wiring: Wiring) -> list[str]:
    return list(dict.fromkeys(f"{row.source}->{row.target}" for row in table(wiring).itertuples()))


def named(wiring: Wiring, name: str) -> list[Pathway]:
    """The pathways of "source->target", or all of a source's."""
    source, _, target = (part.strip() for part in name.replace("→", "->").partition("->"))
    sources, found = wiring.find(source), pathways(wiring)
    found = [each for each in found if each.source in sources]
    if not found:
        raise InputError(f"{source} projects nowhere, so it has no synapses to scale. Silence or stimulate it instead.")
    targets = [TOUCH] if target.lower() == "touch" else wiring.find(target) if target else None
    chosen = [each for each in found if targets is None or each.target in targets]
    if not chosen:
        raise unknown("projection", name, names(wiring))
    factors = {(each.factor, each.place) for each in chosen if each.factor == "pools.gate_scaling"}
    if any((each.factor, each.place) in factors and each not in chosen for each in found):
        raise InputError(f"{source} also gates other targets than {target}, through one gate. Scale all of {source}.")
    return chosen


def reached(wiring: Wiring, name: str) -> dict[str, np.ndarray]:
    """For each "object.variable" that scales the named pathways, which of its elements do."""
    masks: dict[str, np.ndarray] = {}
    for each in named(wiring, name):
        part = each.factor.partition(".")[0]
        size = 1 if part == "task" else len(getattr(wiring, part))
        masks.setdefault(each.factor, np.zeros(size, bool))[each.place] = True
    return masks


def downstream(wiring: Wiring, pools: set[int]) -> set[int]:
    """These pools and all that they act on, directly or through others."""
    live = [each for each in pathways(wiring) if each.weight]
    while more := {each.target for each in live if each.source in pools} - pools:
        pools = pools | more
    return pools
