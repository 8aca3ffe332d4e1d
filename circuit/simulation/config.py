"""All that decides a simulation, from a preset, a TOML file and single settings."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from circuit.errors import InputError, unknown
from circuit.network.machine import MOST_TRIALS
from circuit.network.manipulations import Manipulation, switch_values
from circuit.network.parameters import NetworkParameters, calibration
from circuit.network.wiring import Wiring
from circuit.parameters import Parameters, read_toml
from circuit.simulation.probe import Probe
from circuit.simulation.tasks import TASKS

MOST_SPIKES = 2e9  # 16 GB of NWB
TYPICAL_RATE = 12.0  # Hz


class Config(Parameters):
    """A whole simulation. `protocol` and `model` have the parameters of the chosen task."""

    task: str = "pst"
    level: Literal["equations", "rate", "spiking"] = "spiking"
    trials: int = Field(500, ge=1, le=1_000_000)
    seed: int = Field(0, ge=0, lt=2**32)
    protocol: Any
    model: Any
    network: NetworkParameters = NetworkParameters()
    recording: Probe = Probe()
    manipulations: tuple[Manipulation, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _parse_for_task(cls, values: Any) -> Any:
        sections = _sections(values.get("task", "pst"))
        return values | {name: sections[name].parse(values.get(name, {})) for name in ("protocol", "model")}

    @model_validator(mode="after")
    def _level_can_do_it(self) -> Self:
        if self.level == "equations":
            if self.manipulations:
                raise ValueError("Manipulations act on cells, and the equations have none. Use level rate or spiking.")
            return self
        if self.trials > MOST_TRIALS:
            raise ValueError(f"A circuit runs at most {MOST_TRIALS:,} trials. Use several seeds, or the equations.")
        for name, (low, high) in TASKS[self.task].circuit.RANGES.items():
            if not low <= np.min(value := getattr(self.model, name)) <= np.max(value) <= high:
                raise ValueError(
                    f"The circuit is calibrated for {name} from {low} to {high}, not {value}. "
                    "Choose a value in that range, or use the equations level."
                )
        wiring = self.wiring()
        switch_values(wiring, self.all_manipulations())
        units = sum(self.recording.kept(area, count) for area, count in wiring.cells_by("area").items())
        if units * TYPICAL_RATE * self.trials * self.protocol.longest_trial > MOST_SPIKES:
            raise ValueError(f"That is over the limit of {MOST_SPIKES:,.0f} spikes. Record fewer units or trials.")
        return self

    def wiring(self) -> Wiring:
        input_per_logit = self.network.input_per_logit or calibration()["input_per_logit"][self.task][self.level]
        wiring = TASKS[self.task].circuit.wire(self.protocol, self.model, self.network, input_per_logit)
        for pool in wiring.pools:
            pool.cells = round(pool.cells * self.network.scale)
        return wiring

    def all_manipulations(self) -> tuple[Manipulation, ...]:
        """With the model's `clamp_mv`, which in a circuit clamps the MV cells."""
        if (level := getattr(self.model, "clamp_mv", None)) is None:
            return self.manipulations
        return (*self.manipulations, Manipulation(kind="clamp", target="ACC.mv", strength=level))


ConfigSource = str | os.PathLike | Mapping[str, Any] | Config | None


def resolve(
    task: str | None = None,
    level: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    *,
    preset: str | None = None,
    config: ConfigSource = None,
    set: Mapping[str, Any] | None = None,
    silence: Mapping[str, float] | Sequence[str] | str | None = None,
    clamp_mv: float | None = None,
    manipulations: Sequence[Manipulation | Mapping[str, Any]] = (),
) -> Config:
    """Validate a simulation's settings. The file overrides the preset, `set` the file, and named arguments all."""
    values = _as_mapping(config)
    settings = dict(set or {})
    named = {"task": task, "level": level, "trials": trials, "seed": seed, "clamp_mv": clamp_mv}
    settings |= {name: value for name, value in named.items() if value is not None}
    task = values["task"] = _word(settings.pop("task", values.get("task", "pst")))
    sections, presets = _sections(task), TASKS[task].agent.PRESETS
    in_file = values.pop("preset", "default")
    if (preset := _word(preset or in_file)) not in presets:
        raise unknown("preset", preset, presets)
    for section in sections:
        if not isinstance(given := values.setdefault(section, {}), Mapping | BaseModel):
            raise InputError(f"{section} must be a table of parameters, such as [{section}].")
        values[section] = dict(given)
    values["model"] = presets[preset] | values["model"]
    for key, value in settings.items():
        section, name = _locate(key, sections)
        (values[section] if section else values)[name] = value
    if "level" in values:
        values["level"] = _word(values["level"])
    silence = [silence] if isinstance(silence, str) else silence or ()
    silenced = silence.items() if isinstance(silence, Mapping) else [(name, 1) for name in silence]
    if not isinstance(listed := values.get("manipulations", ()), list | tuple):
        raise InputError("manipulations must be a list: in TOML, write [[manipulations]].")
    added = [{"kind": "silence", "target": name, "strength": share} for name, share in silenced]
    return Config.parse(values | {"manipulations": [*listed, *added, *manipulations]})


def _word(name: object) -> str:
    return str(name).strip().lower()


def _as_mapping(config: ConfigSource) -> dict[str, Any]:
    if isinstance(config, Config):
        return config.model_dump(exclude_unset=True)
    return dict(read_toml(os.fspath(config)) if isinstance(config, str | os.PathLike) else config or {})


def _sections(task: str) -> dict[str, type[Parameters]]:
    if not isinstance(task, str) or task not in TASKS:
        raise unknown("task", task, TASKS)
    own = TASKS[task]
    return {"model": own.model, "protocol": own.protocol, "network": NetworkParameters, "recording": Probe}


def _locate(key: str, sections: dict[str, type[Parameters]]) -> tuple[str, str]:
    """The section and name of "model.alpha" or plain "alpha". No two sections share a name."""
    places = {name: "" for name in Config.model_fields if name not in sections}
    places |= {name: section for section, kind in sections.items() for name in kind.model_fields}
    section, _, name = key.rpartition(".")
    if name not in places:
        raise unknown("parameter", name, places)
    if section not in ("", places[name]):
        raise InputError(f"Unknown parameter {key!r}. Did you mean {f'{places[name]}.{name}'.lstrip('.')!r}?")
    return places[name], name
