"""OFC, dorsal hippocampus (dH) and prelimbic cortex (PL): the model-based agent."""

from itertools import product
from math import log

from circuit.network.pooled.plasticity import hold, teach
from circuit.network.pooled.wiring import Wiring
from circuit.paradigms.two_step.agent import Mixture
from circuit.paradigms.two_step.task import TwoStepTask


def add_port_values(
    wiring: Wiring, area: str, population: str, model: Mixture, dopamine: int, ports: list[int]
) -> list[int]:
    values = wiring.add(area, population, [220, 220])
    for port, pool in enumerate(values):
        synapse = wiring.remember(pool, 0.5)
        teach(wiring, synapse, [dopamine], model.alpha_mb, tag=ports[port])
        # The two values sum to 1, so moving the other port toward 1 - reward is the same step reversed.
        teach(wiring, synapse, [dopamine], -model.alpha_mb * model.update_both_ports, tag=ports[1 - port])
    return values


def add_expectation(wiring: Wiring, values: list[int], ports: list[int], gaba: int) -> None:
    """OFC cells that hold the value of the port that has lit up, and send it to VTA."""
    (expected,) = wiring.add("OFC", "outcome_value", [220], span=18)
    hold(wiring, expected, values, ports)
    wiring.project(expected, gaba, 1)


def add_plan(wiring: Wiring, task: TwoStepTask, port_values: list[int]) -> list[int]:
    """dH fires for each transition's probability, which gates that port's value on its way to PL."""
    slope = log(4) / 0.3  # a gate that passes 0.2 at a signal of 0.2, and 0.8 at 0.8
    links = wiring.add("dH", "map", [130] * 4, tau=0.1, gate_slope=slope, gate_offset=slope / 2)
    choice_values = wiring.add("PL", "choice_value", [220, 220], span=20)
    for link, (choice, port) in zip(links, product(range(2), repeat=2), strict=True):
        usual = (choice == port) != task.crossed
        common = min(task.common, 0.99)  # a sigmoid never reaches 1
        wiring.project(wiring.cue("context"), link, 0.5 + (1 if usual else -1) * log(common / (1 - common)) / slope)
        wiring.project(port_values[port], choice_values[choice], 1, gate=link)
    return choice_values
