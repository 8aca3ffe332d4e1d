"""Which settings cannot change a simulation's output, and why."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import pandas as pd

from circuit.errors import InputError
from circuit.network.circuit import Circuit
from circuit.network.manipulations import Manipulation
from circuit.network.named import PoolSet
from circuit.network.pathways import TOUCH, downstream, named
from circuit.parameters import Idle
from circuit.references import find, name_of
from circuit.simulation.replay import EVENTS
from circuit.simulation.settings import SECTIONS, Settings
from circuit.tasks.timing import OMISSION, Timing

if TYPE_CHECKING:
    from circuit.simulation.config import Config


def ignored(config: Config, settings: Settings, replayed: pd.DataFrame | None = None) -> dict[str, str]:
    """A message for each setting of the user's that asks for a change and would get none."""
    stated = settings.stated()
    idle = _changed_in_vain(config, replayed)
    reasons = {name: each.reason for name, each in idle.items() if each.partner not in stated}
    wiring = config.wiring() if config.manipulations else PoolSet()
    reasons |= {each.label: reason for each in config.manipulations if (reason := _futile(each, config, wiring))}
    return {name: f"{name} would do nothing: {reason}" for name, reason in reasons.items() if name in stated}


def refuse_ignored(config: Config, settings: Settings, replayed: pd.DataFrame | None = None) -> None:
    if messages := ignored(config, settings, replayed):
        raise InputError("\n".join(messages.values()))


def without_idle(config: Config) -> Config:
    """The same simulation, with the parameters that cannot act on it at their defaults."""
    values, idle = config.as_table(), _changed_in_vain(config, None)
    for section in SECTIONS:
        values[section] = {name: value for name, value in values[section].items() if name not in idle}
    if "circuit" in idle:
        del values["circuit"], values["network"]
    return config.parse(values) if idle else config


def identity(config: Config) -> Hashable:
    """Equal for two configurations of the same model, however they are spelled."""
    plain = without_idle(config)
    if config.level == "equations":
        return plain.model_dump_json(), *plain.code
    wiring, acting = config.wiring(), []
    for each in config.all_manipulations():
        if not (each.is_sham or _futile(each, config, wiring)):
            parts = named(wiring, each.target) if each.kind == "scale" else sorted(wiring.reached_by(each))
            action = each.receptor if each.kind == "drug" else each.kind
            acting.append((action, tuple(parts), each.strength, each.epochs, each.share))
    return (
        plain.model_dump_json(exclude={"manipulations": True, "model": {"clamp_mv"}}),
        tuple(sorted(acting)),
        *plain.code,
    )


def _changed_in_vain(config: Config, replayed: pd.DataFrame | None) -> dict[str, Idle]:
    values, plain = _parameters(config), {name: type(getattr(config, name)).model_construct() for name in SECTIONS}
    plain["model"] = plain["model"].for_task(config.protocol)
    defaults = {"seed": 0, "circuit": name_of(find("circuit", config.protocol.circuit, Circuit))}
    defaults |= {name: value for section in plain.values() for name, value in section}
    idle = _unused(config) | ({} if replayed is None else _replaced(config, replayed))
    return {name: each for name, each in idle.items() if name in values and values[name] != defaults.get(name)}


def _parameters(config: Config) -> dict[str, object]:
    sections = (getattr(config, section) for section in SECTIONS)
    return {"seed": config.seed, "circuit": config.circuit} | {
        name: value for section in sections for name, value in section
    }


def _unused(config: Config) -> dict[str, Idle]:
    cells = {} if config.level == "equations" else config.wiring().cells_by("area")
    units, idle = sum(config.recording.kept(area, count) for area, count in cells.items()), dict[str, Idle]()
    for part, recorded in (
        (config.protocol, units),
        (config.model, units and config.recording.units),
        (config.network, units),
        (config.recording, units),
    ):
        idle |= part.idle(config.level, bool(recorded))
    if config.level == "equations":
        no_cells = Idle("the equations have no cells. Use a circuit level, or leave it out.")
        no_time = Idle("the equations always choose in time. Use a circuit level, or leave it out.")
        return (
            idle
            | dict.fromkeys(["circuit", *dict(config.network), *dict(config.recording)], no_cells)
            | {"deadline": no_time}
        )
    if config.level == "biophysical" and not getattr(config.model.for_circuit(), "omega2", 1):
        idle["mechanism"] = Idle("this agent's gain is constant, so MV acts by none. Leave it out.")
    if not round(config.recording.lost * units):
        idle["lost"] = Idle(f"that share of {units} units is none. Raise it, or leave it out.")
    if not units:
        idle |= dict.fromkeys(
            ["placement", "lost", "missed", "contamination"], Idle("no unit is recorded. Raise units, or leave it out.")
        )
    return idle


def _replaced(config: Config, replayed: pd.DataFrame) -> dict[str, Idle]:
    """What a replayed session decides in the settings' place."""
    task = config.protocol
    # `configure_replay` holds the settings to what the session reveals.
    revealed = {*task.shown_by(replayed), *type(task).parse({}).sized_for(replayed).model_fields_set}
    names = [name for name, _ in task if name not in {*Timing.model_fields, *revealed}]
    if set(EVENTS) <= set(replayed):
        names += Timing.model_fields if config.level == "equations" else ["deadline", "wait", "feedback"]
    elif (replayed["choice"] != OMISSION).all():
        names.append("deadline")
    idle = dict.fromkeys(names, Idle("the replayed session decides it. Leave it out."))
    if config.level == "equations":
        idle["seed"] = Idle("a replay of the equations draws nothing at random. Leave it out.")
    return idle


def _futile(manipulation: Manipulation, config: Config, wiring: PoolSet) -> str | None:
    if not manipulation.count(config.trials):
        return (
            f"it falls on none of {config.trials} trials. Raise the share or the trials. "
            "For 30% of trials, write %30 on the command line, and share = 0.3 elsewhere."
        )
    if not (pools := wiring.reached_by(manipulation)):
        if manipulation.kind == "drug":
            return f"those cells have no {manipulation.receptor} receptors. Name others, or leave it out."
        return "the parameters give those synapses a weight of 0. Give them a weight, or leave it out."
    seen = {TOUCH, *wiring.truth.values(), *config.recording.shares(wiring).nonzero()[0]}
    if not (config.edited or config.recording.record or downstream(wiring, pools) & seen):
        return "it reaches neither the choice nor a recorded cell. Raise units or vta_units, or leave it out."
    return None
