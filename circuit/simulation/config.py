"""All that decides a simulation, validated."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from circuit.agents.agent import Agent
from circuit.agents.game import check_sees
from circuit.errors import InputError, unknown
from circuit.network.circuit import Circuit
from circuit.network.machine import check_cues
from circuit.network.manipulations import Manipulation
from circuit.parameters import Parameters
from circuit.references import BUILT_IN, find, name_of
from circuit.simulation.idle import refuse_ignored
from circuit.simulation.probe import Probe
from circuit.simulation.settings import OBJECTS, Settings
from circuit.simulation.size import check_size
from circuit.simulation.stored import current
from circuit.tasks.task import Task

SEEDS = 2**32


class Config(Parameters):
    """A whole simulation. `protocol`, `model` and `network` are the task, the agent and the circuit that are named."""

    task: str = "pst"
    agent: str
    circuit: str
    level: Literal["equations", "rate", "spiking", "biophysical"] = "spiking"
    trials: int = Field(500, ge=1, le=1_000_000)
    seed: int = Field(0, ge=0, lt=SEEDS)
    protocol: Any
    model: Any
    network: Any
    recording: Probe = Probe()
    manipulations: tuple[Manipulation, ...] = ()
    rewire: Callable[[Any], object] | None = Field(None, exclude=True)
    edit: Callable[[Any], object] | None = Field(None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _make_objects(cls, values: Any) -> Any:
        values, made = current(values), dict[str, Any]()
        for (role, section), kind in zip(OBJECTS.items(), _classes(values), strict=True):
            given = values.get(section, {})
            made |= {role: name_of(kind), section: given if isinstance(given, kind) else kind.parse(given)}
        return values | made | {"model": made["model"].for_task(made["protocol"])}

    def as_table(self, exclude_unset: bool = False) -> dict[str, Any]:
        """As `model_dump`, but with the classes and functions themselves."""
        functions = {name: each for name in ("rewire", "edit") if (each := getattr(self, name))}
        return self.model_dump(exclude_unset=exclude_unset) | self.classes | functions

    @property
    def classes(self) -> dict[str, type]:
        return {role: type(getattr(self, section)) for role, section in OBJECTS.items()}

    @property
    def code(self) -> list[object]:
        """All that may be the user's own."""
        return [*self.classes.values(), self.rewire, self.edit]

    @property
    def builds(self) -> bool:
        """Whether the circuit's class adds Brian2 objects to its pools."""
        return self.network.builds and self.level != "biophysical"

    @property
    def edited(self) -> bool:
        """Whether the network has Brian2 objects that its wiring does not show."""
        return bool(self.edit or self.builds)

    def check_runs(self) -> None:
        """Refuse what its level cannot simulate. A stored configuration opens even where this would refuse it."""
        task, rules = self.protocol, self.protocol.schedule(2, np.random.default_rng(0)).rules
        self.recording.check(self.level, self.trials)
        if self.level == "equations":
            if self.manipulations:
                raise InputError(
                    "Manipulations act on cells, and the equations have none. Use a circuit level, such as spiking."
                )
            if self.rewire or self.edit:
                raise InputError("The equations level has no network to change. Use a circuit level, such as spiking.")
            check_sees(type(self.model), task, rules)
            return
        model = self.network.model_of(self.model, task)
        check_sees(type(model), task, rules)
        check_cues(rules, task.cues)
        self.network.check_follows(model, self.level)
        wiring = self.wiring()
        if not self.builds and any(getattr(pool, "own_cells", False) for pool in wiring.pools):
            raise InputError("A population with own_cells needs a circuit whose method build makes those cells.")
        wiring.switch_values(self.all_manipulations())
        check_size(self, wiring)

    def wiring(self) -> Any:
        """The `Wiring` or, at the biophysical level, the `Anatomy`."""
        wiring = self.network.wiring(self.protocol, self.model, self.level)
        if self.rewire:
            self.rewire(wiring)
        return wiring

    def all_manipulations(self) -> tuple[Manipulation, ...]:
        """With the model's `clamp_mv`, which in a circuit clamps the MV cells."""
        if (level := getattr(self.model.for_circuit(), "clamp_mv", None)) is None:
            return self.manipulations
        return (*self.manipulations, Manipulation(kind="clamp", target="ACC.mv", strength=level))


def build(settings: Settings, defaults: Mapping[str, Any] | None = None) -> Config:
    """The configuration that settings give, over a command's own `defaults`."""
    given = {**(defaults or {}), **settings.values()}
    task, agent, circuit = _classes(given)
    given |= {"task": task, "agent": agent, "circuit": circuit}
    if "level" in given:
        given["level"] = _word(given["level"])
    sections = {"model": agent, "protocol": task, "network": circuit, "recording": Probe}
    places = _places(sections)
    for entry in settings.entries:
        if not entry.is_strength:
            _check_key(entry.key, places)
    if "preset" in given and any(entry.stored for entry in settings.entries):
        raise InputError(
            "preset would do nothing: a stored configuration has its own value for every parameter. "
            "Leave out one of the two, and change single parameters with set."
        )
    preset = preset_of(agent, circuit, named := given.pop("preset", "default"))
    given = preset | given
    if "level" in preset and given["level"] != preset["level"]:
        raise InputError(f"The preset {named} is one of the {preset['level']} level. Add --level {preset['level']}.")
    for section, kind in sections.items():
        given[section] = {name: given.pop(name) for name in kind.model_fields if name in given}
    config = Config.parse(given | {"manipulations": settings.manipulations()})
    config.check_runs()
    return config


def configure(settings: Settings, defaults: Mapping[str, Any] | None = None) -> Config:
    """As `build`, for a single simulation: a setting that it would ignore is refused."""
    config = build(settings, defaults)
    refuse_ignored(config, settings)
    return config


def resolve(*arguments: Any, **settings: Any) -> Config:
    """The configuration for the arguments of `simulate`."""
    return configure(Settings.read(*arguments, **settings))


def task_of(settings: Settings, default: object = None) -> type[Task]:
    return _class("task", settings.values().get("task", default or "pst"), Task)


def circuit_of(settings: Settings) -> type[Circuit]:
    return _classes(settings.values())[2]


def preset_of(agent: type[Agent], circuit: type[Circuit], name: object) -> dict[str, Any]:
    if not isinstance(name, str):
        raise InputError(f"preset must be one name, not {name!r}. To sweep over several, list them under [grid].")
    presets = {"default": {}, **agent.presets, **circuit.presets}
    if _word(name) not in presets:
        raise unknown("preset", name, presets)
    return dict(presets[_word(name)])


def _word(name: object) -> str:
    return str(name).strip().lower()


def _classes(values: Mapping[str, Any]) -> tuple[Any, Any, Any]:
    """The task's, the agent's and the circuit's."""
    task = _class("task", values.get("task", "pst"), Task)
    return (
        task,
        _class("agent", values.get("agent", task.agent), Agent),
        _class("circuit", values.get("circuit", task.circuit), Circuit),
    )


def _class(role: str, reference: object, base: type) -> Any:
    if not isinstance(found := find(role, reference, base), type):
        raise InputError(f"Name the class {type(found).__name__} as the {role}, and give its parameters with set.")
    return found


def _places(sections: Mapping[str, type[Parameters]]) -> dict[str, str]:
    """The section of each parameter. No two may share a name."""
    places = {name: "" for name in (*Config.model_fields, "preset") if name not in sections}
    for section, kind in sections.items():
        for name in kind.model_fields:
            if places.setdefault(name, section) != section:
                other = sections[places[name]].__name__ if places[name] else "a simulation"
                raise InputError(f"Both {kind.__name__} and {other} have a parameter {name}. Rename yours.")
    return places


def _check_key(key: str, places: dict[str, str]) -> None:
    """A key is "model.alpha" or plain "alpha"."""
    section, _, name = key.rpartition(".")
    if name not in places:
        for role, base in ("agent", Agent), ("task", Task), ("circuit", Circuit):
            if owners := [each for each in BUILT_IN[role] if name in find(role, each, base).model_fields]:
                raise InputError(
                    f"{name} would do nothing: it is a parameter of {role} {owners[0]}. "
                    f"Use --{role} {owners[0]}, or leave it out."
                )
        raise unknown("parameter", name, places)
    if section not in ("", places[name]):
        raise InputError(f"Unknown parameter {key!r}. Did you mean {f'{places[name]}.{name}'.lstrip('.')!r}?")
