"""From a sweep's file to its runs, every one of them validated."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any

from pydantic import Field, StrictInt

from circuit.commands.sweep.options import AnalyzeOptions, FitOptions
from circuit.commands.sweep.runs import Run, software
from circuit.errors import InputError, unknown
from circuit.parameters import Parameters
from circuit.simulation.config import Config, resolve

MOST_RUNS = 20_000
MANIPULATIONS = ("silence", "stimulate", "scale", "clamp")


class Layout(Parameters):
    """What a sweep's file has beyond a simulation's settings."""

    seeds: list[Annotated[StrictInt, *Config.model_fields["seed"].metadata]] | None = None
    grid: dict[str, Any] = Field(default_factory=dict)
    conditions: dict[str, dict[str, Any]] = Field(default_factory=dict)
    fit: FitOptions | None = None
    analyze: AnalyzeOptions | None = None


def expand(values: Mapping[str, Any]) -> list[tuple[dict[str, Any], Run]]:
    """Each combination of condition, grid point and seed: its place in the sweep, and its run."""
    layout, base = _split(values)
    axes = _flatten(layout.grid)
    conditions = {name: _flatten(settings) for name, settings in layout.conditions.items()}
    seed_axis = {} if layout.seeds is None else {"seed": layout.seeds}
    for name, axis in [*axes.items(), *seed_axis.items()]:
        if not isinstance(axis, list) or not axis:
            raise InputError(f"{name} needs a list of values to sweep, such as [1, 2], and has {axis!r}.")
        if len(set(map(repr, axis))) < len(axis):
            raise InputError(f"{name} lists a value twice, which would count one run as two. Remove the repeat.")
    _check_size(math.prod(map(len, [*axes.values(), *seed_axis.values(), conditions or [""]])))
    release, runs = software(), []
    for (name, condition), point in product((conditions or {"": {}}).items(), product(*axes.values())):
        swept = dict(zip(axes, point, strict=True))
        place = ({"condition": name} if conditions else {}) | swept
        try:
            _check_varied_once([*condition, *axes, *seed_axis])
            config = _resolve([base, condition, swept])
            fit, analyze = (each.checked(config) if each else None for each in (layout.fit, layout.analyze))
        except InputError as error:
            raise InputError(f"With {describe(place)}: {error}" if place else str(error)) from None
        settings = config.model_dump(mode="json")
        for seed in layout.seeds or [config.seed]:
            runs.append((place | {"seed": seed}, Run(settings | {"seed": seed}, fit, analyze, release)))
    return runs


def describe(place: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in place.items())


def _split(values: Mapping[str, Any]) -> tuple[Layout, dict[str, Any]]:
    tables = [*Layout.model_fields, "model", "protocol", "network", "recording", *MANIPULATIONS]
    for name, value in values.items():
        if isinstance(value, Mapping) and name not in tables:
            raise unknown("table", name, tables)
    own = {name: value for name, value in values.items() if name in Layout.model_fields and value is not False}
    own |= {name: {} for name in ("fit", "analyze") if own.get(name) is True}
    if type(count := own.get("seeds")) is int:
        _check_size(count)
        own["seeds"] = list(range(count))
    return Layout.parse(own), _flatten({name: values[name] for name in values if name not in Layout.model_fields})


def _flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        flat |= _flatten(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat


def _resolve(layers: list[dict[str, Any]]) -> Config:
    """A later layer overrides an earlier one, but their lists of manipulations add up."""
    settings, manipulations, strengths = {}, [], {}
    for key, value in (item for layer in layers for item in layer.items()):
        kind, _, target = key.partition(".")
        if key == "manipulations":
            manipulations += value if isinstance(value, list) else [value]
        elif kind in MANIPULATIONS and target:
            strengths[key] = {"kind": kind, "target": target, "strength": value}
        else:
            settings[key] = value
    if not isinstance(preset := settings.pop("preset", ""), str):
        raise InputError(f"preset must be one name, not {preset!r}. To sweep over several, list them under [grid].")
    return resolve(preset=preset, set=settings, manipulations=[*manipulations, *strengths.values()])


def _check_varied_once(keys: list[str]) -> None:
    names = [key if key.partition(".")[0] in MANIPULATIONS else key.rpartition(".")[2] for key in keys]
    if twice := {name for name in names if names.count(name) > 1 and name != "manipulations"}:
        raise InputError(f"{min(twice)} is set in more than one of seeds, the grid and the condition. Keep one.")


def _check_size(runs: int) -> None:
    if runs > MOST_RUNS:
        raise InputError(f"That makes {runs:,} runs, and the limit is {MOST_RUNS:,}. Split the sweep in several.")
