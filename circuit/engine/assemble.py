"""Turn a blueprint into Brian2 objects."""

import brian2 as b2
import numpy as np

from circuit.engine.blueprint import Blueprint, Connection, Group, Values

# Brian2's own Euler method refuses noise that a variable switches off, as refractoriness does.
EULER = b2.ExplicitStateUpdater("x_new = x + dt*f(x, t) + g(x, t)*dW", stochastic="multiplicative")


def _hook(name: str, python: object) -> b2.Function:
    function = b2.Function(
        python, arg_units=[1, 1], return_unit=1, arg_types=["integer"] * 2, return_type="integer", stateless=False
    )
    function.implementations.add_implementation("cpp", f"using circuit::{name};", name=name)
    return function


def _report_in_python(done: np.ndarray, total: np.ndarray) -> int:
    if np.any(done >= total):  # Brian2 also calls this with no events
        b2.stop()
    return 0


def assemble(blueprint: Blueprint, values: Values | None = None) -> b2.Network:
    """The Brian2 network, on the current Brian2 device. `network[name]` gives each object."""
    # In Brian2's runtime mode users attach their own monitors, so nothing is streamed.
    namespace = {"stream": _hook("stream", lambda label, step: 0), "report": _hook("report", _report_in_python)}
    steps = {each.dt for part in blueprint.objects.values() for each in (part, *part.operations)}
    clocks = {dt: b2.Clock(dt * b2.second, name=f"clock_{k}") for k, dt in enumerate(sorted(steps))}
    built: dict[str, b2.Group] = {}
    for order, (name, part) in enumerate(blueprint.objects.items()):
        common = {"name": name, "clock": clocks[part.dt], "order": 2 * order, "namespace": namespace, "method": EULER}
        built[name] = _group(part, common) if isinstance(part, Group) else _synapses(part, built, common)
        for k, operation in enumerate(part.operations):
            built[name].run_regularly(operation.code, clock=clocks[operation.dt], order=order, name=f"{name}_step_{k}")
    for name, part in blueprint.objects.items():
        for alias, link in part.links.items():
            built[name].variables.add_reference(alias, built[link.owner], link.variable, index=link.index)
    for key, value in (values or {}).items():
        owner, variable = key.split(".")
        setattr(built[owner], f"{variable}_", value)
    return b2.Network(*built.values(), name="network")


def _group(part: Group, common: dict[str, object]) -> b2.NeuronGroup:
    return b2.NeuronGroup(part.size, part.equations, threshold=part.threshold, reset=part.reset, **common)


def _synapses(part: Connection, built: dict[str, b2.Group], common: dict[str, object]) -> b2.Synapses:
    synapses = b2.Synapses(built[part.source], built[part.target], part.equations, on_pre=part.on_pre, **common)
    synapses.connect(i=part.pre, j=part.post)
    return synapses
