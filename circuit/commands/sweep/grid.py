"""From a sweep's file to its runs, every one of them validated."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any

from pydantic import Field, StrictBool, StrictInt

from circuit.analysis.measures import find_measures
from circuit.commands.sweep.options import AnalyzeOptions, FitOptions
from circuit.commands.sweep.runs import SweepRun, software
from circuit.errors import InputError, unknown
from circuit.own_code import fingerprint
from circuit.parameters import Parameters
from circuit.references import name_of
from circuit.simulation.conditions import count_seeds, vary
from circuit.simulation.config import Config
from circuit.simulation.idle import without_idle
from circuit.simulation.settings import KINDS, SECTIONS, Setting, Settings, flatten

MOST_RUNS = 20_000


class SweepFile(Parameters):
    """What a sweep's file has beyond a simulation's settings and a count of seeds."""

    seeds: list[Annotated[StrictInt, *Config.model_fields["seed"].metadata]] | None = None
    grid: dict[str, Any] = Field(default_factory=dict)
    conditions: dict[str, dict[str, Any]] = Field(default_factory=dict)
    measures: Any = ()
    coding: StrictBool = True
    fit: FitOptions | None = None
    analyze: AnalyzeOptions | None = None


def expand(values: Mapping[str, Any]) -> list[tuple[dict[str, Any], SweepRun]]:
    """Each combination of condition, grid point and seed: its place in the sweep, and its run."""
    layout, shared, seeds = _split(values)
    lists = ({"condition": list(layout.conditions)} if layout.conditions else {}) | flatten(layout.grid)
    count = seeds if isinstance(seeds, int) else len(seeds)
    for name, listed in lists.items():
        if not isinstance(listed, list) or not listed:
            raise InputError(f"{name} needs a list of values to sweep, such as [1, 2], and has {listed!r}.")
        if len(set(map(str, listed))) < len(listed):
            raise InputError(f"{name} lists a value twice, which would count one run as two. Remove the repeat.")
    if count < 1:
        raise InputError(f"seeds needs a list, such as [1, 2], or a count of 1 or more, and has {seeds!r}.")
    if (size := count * math.prod(map(len, lists.values()))) > MOST_RUNS:
        raise InputError(f"That makes {size:,} runs, and the limit is {MOST_RUNS:,}. Split the sweep in several.")
    for condition in layout.conditions.values() or [{}]:
        _check_varied_once([*flatten(condition), *flatten(layout.grid), *(["seed"] if "seeds" in values else [])])
    axes = [
        {
            describe({name: _shown(value)}): Settings.of_table(
                layout.conditions[value] if name == "condition" and layout.conditions else {name: value}
            )
            for value in listed
        }
        for name, listed in lists.items()
    ]
    release, measures, runs = software(), find_measures(layout.measures), []
    for point, config in zip(product(*lists.values()), vary(shared, axes), strict=True):
        place = {name: _shown(value) for name, value in zip(lists, point, strict=True)}
        try:
            fit, analyze = (each.checked(config) if each else None for each in (layout.fit, layout.analyze))
        except InputError as error:
            raise InputError(f"With {describe(place)}: {error}" if place else str(error)) from None
        plain = without_idle(config)  # so that points with the same model share one run
        code = fingerprint(*plain.code, fit, analyze, measures)
        for seed in count_seeds(seeds, shared, config.seed):
            runs.append(
                (
                    place | {"seed": seed},
                    SweepRun(
                        plain.model_copy(update={"seed": seed}), fit, analyze, release, code, measures, layout.coding
                    ),
                )
            )
    return runs


def _shown(value: object) -> object:
    """A task, an agent or a circuit goes under its name, with any values that it was given."""
    if isinstance(value, Parameters):
        return f"{name_of(value)}({describe(value.model_dump(exclude_unset=True))})"
    return name_of(value) if isinstance(value, type) else value


def describe(place: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in place.items())


def _split(values: Mapping[str, Any]) -> tuple[SweepFile, Settings, int | list[int]]:
    """The layout, the shared settings, and the seeds as a count or a list."""
    tables = [*SweepFile.model_fields, *SECTIONS, *KINDS]
    for name, value in values.items():
        if isinstance(value, Mapping) and name not in tables:
            raise unknown("table", name, tables)
    own = {name: value for name, value in values.items() if name in SweepFile.model_fields}
    own |= {name: {} if own[name] else None for name in ("fit", "analyze") if isinstance(own.get(name), bool)}
    count = own.pop("seeds") if type(own.get("seeds")) is int else 1
    layout = SweepFile.parse(own)
    shared = Settings.read(config={name: values[name] for name in values if name not in SweepFile.model_fields})
    return layout, shared, count if layout.seeds is None else layout.seeds


def _check_varied_once(keys: list[str]) -> None:
    names = [Setting(key, None).name for key in keys]
    if twice := {name for name in names if names.count(name) > 1 and name != "manipulations"}:
        raise InputError(f"{min(twice)} is set in more than one of seeds, the grid and the condition. Keep one.")
