"""What the user asked for, in the one order of precedence that every command follows."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel

from circuit.agents.agent import Agent
from circuit.engine.recipe import Edit
from circuit.errors import InputError, unknown
from circuit.network.circuit import Circuit
from circuit.network.manipulations import Manipulation
from circuit.parameters import Parameters, read_settings
from circuit.simulation.stored import current
from circuit.tasks.task import TaskLike

SECTIONS = ("model", "protocol", "network", "recording")
OBJECTS = {"task": "protocol", "agent": "model", "circuit": "network"}  # each with the section of its parameters
KINDS = get_args(Manipulation.model_fields["kind"].annotation)
# A configuration with all of these is the record of a run. It lists every parameter, whether or not that run used it.
STORED = {"task", "level", "trials", "seed", "manipulations", *SECTIONS}

ConfigSource = str | os.PathLike | Mapping[str, Any] | BaseModel | None
AgentLike = str | Agent | type[Agent] | None
CircuitLike = str | Circuit | type[Circuit] | None
Rewire = Callable[[Any], object]  # gets the Wiring or, at the biophysical level, the Anatomy
Words = str | int | Iterable[str | int] | None


class Setting(NamedTuple):
    key: str  # such as "alpha", "model.alpha", "preset", "manipulations" or "silence.VTA"
    value: Any
    stored: bool = False
    clears: bool = False  # whether its manipulations replace the earlier ones, or join them

    @property
    def is_strength(self) -> bool:
        kind, _, target = self.key.partition(".")
        return kind in KINDS and bool(target)

    @property
    def name(self) -> str:
        return self.key if self.is_strength else self.key.rpartition(".")[2]


@dataclass(frozen=True)
class Settings:
    """Each entry overrides an earlier one of its name, and all override the preset. Lists of manipulations add up."""

    entries: tuple[Setting, ...] = ()

    @classmethod
    def read(
        cls,
        task: TaskLike = None,
        level: str | None = None,
        trials: int | None = None,
        seed: int | None = None,
        *,
        agent: AgentLike = None,
        circuit: CircuitLike = None,
        preset: str | None = None,
        config: ConfigSource = None,
        set: Mapping[str, Any] | None = None,
        silence: Mapping[str, float] | Sequence[str] | str | None = None,
        clamp_mv: float | None = None,
        drug: Mapping[str, float] | None = None,
        manipulations: Sequence[Manipulation | Mapping[str, Any]] = (),
        record: Words = None,
        record_cells: Words = None,
        record_trials: Words = None,
        rewire: Rewire | None = None,
        edit: Edit | None = None,
    ) -> "Settings":
        """From the arguments of `simulate`. `set` overrides the file, and named arguments override both."""
        objects = {"task": task, "agent": agent, "circuit": circuit, "rewire": rewire, "edit": edit}
        named: dict[str, Any] = objects | {
            "level": level,
            "trials": trials,
            "seed": seed,
            "preset": preset,
            "clamp_mv": clamp_mv,
        }
        named |= {"record": record, "record_cells": record_cells, "record_trials": record_trials}
        if not isinstance(drug or {}, Mapping):
            raise InputError('drug must give each receptor its factor, as in {"DLPFC.NMDA": 0.75}.')
        silence = [silence] if isinstance(silence, str) else silence or ()
        silenced = silence.items() if isinstance(silence, Mapping) else [(name, 1) for name in silence]
        return (
            cls._of_config(config)
            + cls._of(each for key, value in objects.items() for each in _parameters_of(Setting(key, value)))
            + cls._of(Setting(key, value, clears=True) for key, value in (set or {}).items())
            + cls._of(
                Setting(name, type(value) if isinstance(value, Parameters) else value)
                for name, value in named.items()
                if value is not None
            )
            + cls._of(Setting(f"silence.{name}", share) for name, share in silenced)
            + cls._of(Setting(f"drug.{name}", factor) for name, factor in (drug or {}).items())
            + cls._of([Setting("manipulations", manipulations)] if manipulations else [])
        )

    @classmethod
    def of_arguments(cls, arguments: Mapping[str, Any], command: str) -> "Settings":
        """From the keyword arguments that a command passes on."""
        allowed = signature(cls.read).parameters
        for name in arguments:
            if name not in allowed:
                raise unknown(f"setting of a {command}", name, allowed)
        return cls.read(**arguments)

    @classmethod
    def of_table(cls, table: Mapping[str, Any], stored: bool = False) -> "Settings":
        """From a file, or a part of one."""
        return cls._of(Setting(key, value, stored) for key, value in flatten(table).items())

    @classmethod
    def _of_config(cls, config: ConfigSource) -> "Settings":
        if isinstance(config, BaseModel):
            return cls.of_table(config.as_table(exclude_unset=True), stored=True)  # type: ignore[attr-defined]
        table = read_settings(os.fspath(config)) if isinstance(config, str | os.PathLike) else config or {}
        return cls.of_table(current(table), stored=True) if table.keys() >= STORED else cls.of_table(table)

    @classmethod
    def _of(cls, entries: Iterable[Setting]) -> "Settings":
        by_name: dict[str, Setting] = {}
        for entry in (each for given in entries for each in (*_parameters_of(given), given)):
            if isinstance(entry.value, Parameters) and entry.key in OBJECTS:
                entry = entry._replace(value=type(entry.value))
            if entry.key in SECTIONS:
                raise InputError(f"{entry.key} must be a table of parameters, such as [{entry.key}].")
            if entry.key == "manipulations" and not isinstance(entry.value, list | tuple | Mapping):
                raise InputError("manipulations must be a list: in TOML, write [[manipulations]].")
            if by_name.setdefault(entry.name, entry) is not entry:
                raise InputError(f"{entry.name} is set twice. Keep one.")
        return cls(tuple(by_name.values()))

    def __add__(self, later: "Settings") -> "Settings":
        return Settings(self.entries + later.entries)

    def values(self) -> dict[str, Any]:
        """The value that wins for each name, manipulations aside."""
        return {each.name: each.value for each in self.entries if each.key != "manipulations" and not each.is_strength}

    def stated(self) -> set[str]:
        """The names that the user wrote and the labels of the user's manipulations: all but a stored configuration."""
        own = Settings(tuple(each for each in self.entries if not each.stored))
        return {*own.values(), *(each.label for each in own.manipulations())}

    def manipulations(self) -> list[Manipulation]:
        given: dict[object, Any] = {}
        for place, entry in enumerate(self.entries):
            if entry.is_strength:
                kind, _, target = entry.key.partition(".")
                given[entry.key] = {"kind": kind, "target": target, "strength": entry.value}
            elif entry.key == "manipulations":
                listed = [entry.value] if isinstance(entry.value, Mapping) else entry.value
                given = ({} if entry.clears else given) | {(place, k): each for k, each in enumerate(listed)}
        return [Manipulation.parse(each) for each in given.values()]


def _parameters_of(setting: Setting) -> list[Setting]:
    """Those that were given to a task, an agent or a circuit when it was made."""
    if setting.key not in OBJECTS or not isinstance(setting.value, Parameters):
        return []
    given = setting.value.model_dump(exclude_unset=True)
    return [Setting(f"{OBJECTS[setting.key]}.{name}", value, setting.stored) for name, value in given.items()]


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(value, BaseModel) and name not in OBJECTS:
            value = value.model_dump(exclude_unset=True)
        nested = isinstance(value, Mapping) and name != "manipulations"
        flat |= flatten(value, f"{prefix}{name}.") if nested else {f"{prefix}{name}": value}
    return flat
