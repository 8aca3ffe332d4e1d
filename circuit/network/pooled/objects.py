"""The pooled circuits as Brian2 objects. Within a step they update in their `order`."""

import re
from typing import Any

import brian2 as b2
from brian2 import second
from brian2.core.variables import Variables

from circuit.engine.report import report
from circuit.network.machine import MOST_TRIALS, RULE, SWITCHES, TICK
from circuit.network.pooled import cells, pools
from circuit.network.pooled.structure import ELECTRODE, Structure

_CELL_ORDER = 12


def pooled_network(structure: Structure) -> b2.Network:
    """`network[name]` gives each object. Their values are still to be set."""
    tick = b2.Clock(TICK * second, name="tick")
    common = {"clock": tick, "method": "euler", "namespace": {}}

    code = structure.machine
    schedule = b2.NeuronGroup(MOST_TRIALS + 1, code.schedule, dtype=_doubles(code.schedule), name="schedule", **common)
    task = b2.NeuronGroup(
        1,
        code.variables,
        threshold="ended > 0",
        reset=code.end,
        dtype=_doubles(code.variables),
        name="task",
        order=2,
        **common,
    )
    task.namespace = {"report": report}
    task.run_regularly(code.step, order=1, name="task_step")

    rates = b2.NeuronGroup(structure.pools, pools.POOLS, name="pools", order=4, **common)
    rates.run_regularly(pools.POOL_STEP + pools.FIRING[structure.level], order=2, name="pools_step")
    projections = b2.Synapses(rates, rates, pools.PROJECTIONS, name="projections", order=6, **common)
    plastic = b2.Synapses(rates, rates, pools.PLASTIC, name="plastic", order=8, **common)
    plastic.run_regularly(pools.PLASTIC_STEP, order=4, name="plastic_step")
    _connect(structure, projections, plastic)
    rules = b2.Synapses(rates, plastic, pools.RULES, name="rules", order=10, **common)
    _connect(structure, rules)

    network = b2.Network(schedule, task, rates, projections, plastic, rules, name="network")
    for name, (owner, variable, index) in code.links.items():
        task.variables.add_reference(name, network[owner], variable, index=index)
    rates.variables.add_reference("screen", task, index="0")
    for group in rates, projections, plastic, rules:
        for switch in range(SWITCHES):
            group.variables.add_reference(f"on_{switch}", task, index="0")
    for synapses, gate in (projections, "gate"), (rules, "gate"), (rules, "tag"), (rules, "wipe"):
        synapses.variables.add_reference(gate, rates, "opening", index=f"{gate}_pool")
    if structure.cells:
        network.add(_cells(structure, rates))
    return network


def spiking_cells(count: int, traits: str = "") -> b2.NeuronGroup:
    group = b2.NeuronGroup(
        count,
        cells.MEMBRANE + traits,
        threshold="v > 1",
        reset="v = 0",
        refractory=cells.REFRACTORY * second,
        method="euler",
        clock=b2.Clock(cells.STEPS["spiking"] * second, name="step"),
        order=_CELL_ORDER,
        namespace={},
        name="cells",
    )
    group.tau_m = cells.TAU_M * second
    return group


def _cells(structure: Structure, rates: b2.NeuronGroup) -> list[b2.BrianObject]:
    # The cells come after the pools in every slot, so that the pools' noise is the same with or without them.
    before_membranes: dict[str, Any] = {"when": "groups", "order": _CELL_ORDER - 1}
    if structure.level == "rate":
        options = {"clock": rates.clock, "order": _CELL_ORDER, "namespace": {}, "name": "cells"}
        traits = cells.TRAITS + "wanted : 1"
        made = [group := b2.NeuronGroup(structure.cells, traits, threshold="rand() < wanted*Hz*dt", **options)]
        receive = f"wanted = {cells.WANTED}"
    else:
        group = spiking_cells(structure.cells, cells.TRAITS)
        receive = f"wanted = clip({cells.WANTED}, 0, 400)\n{cells.DENDRITE}"
        # Pools are wired all to all, so each spike is counted once, in the variable that all its targets read.
        axons = b2.Synapses(group, rates, on_pre="spikes_post += 1", clock=group.clock, namespace={}, name="axons")
        _connect(structure, axons)
        made = [group, axons]
    reader = group.run_regularly(receive, clock=rates.clock, name="cells_input", **before_membranes)
    let_read_pool(reader, rates, "pool", "rate")
    slow = b2.Clock(cells.DRIFT_STEP * second, name="slow")
    group.run_regularly(cells.DRIFT, clock=slow, name="cells_drift", **before_membranes)
    return [*made, b2.SpikeMonitor(group, "label", name=ELECTRODE)] if structure.recorded else made


def let_read_pool(runner: b2.CodeRunner, rates: b2.NeuronGroup, index: str, *names: str) -> None:
    """Give the code `pool_<name>` for each cell's pool. A group with such a link of its own could have no subgroups."""
    runner.variables = Variables(runner)
    for name in names:
        runner.variables.add_reference(f"pool_{name}", rates, name, index="_idx")
        runner.variables.indices[f"pool_{name}"] = index


def _doubles(declarations: str) -> dict[str, type]:
    return dict.fromkeys(re.findall(rf"^\w+{RULE}(?= :)", declarations, re.MULTILINE), float)


def _connect(structure: Structure, *kinds: b2.Synapses) -> None:
    for synapses in kinds:
        sources, targets = structure.connections[synapses.name]
        synapses.connect(i=sources, j=targets)
