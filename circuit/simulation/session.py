"""One session of a circuit, laid out for the engine."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import circuit.network
from circuit.engine.recipe import Edit, Recipe
from circuit.network.machine import CHANGE_CUE, LONGEST_RUN, MOST_TRIALS, machine, rule_values, ticks
from circuit.network.manipulations import switch_schedule, switch_values
from circuit.network.pooled import cells as single_cells
from circuit.network.pooled.circuit import calibration
from circuit.network.pooled.pathways import CHOOSERS
from circuit.network.pooled.pools import cues, pool_values
from circuit.network.pooled.structure import build_network, structure_of
from circuit.network.pooled.wiring import Wiring
from circuit.simulation import replay
from circuit.simulation.config import Config
from circuit.tasks.task import Schedule
from circuit.tasks.timing import OMISSION

if TYPE_CHECKING:
    import brian2


def generators(seed: int) -> dict[str, np.random.Generator]:
    """A stream for each purpose, so that a manipulation or a larger probe changes nothing else."""
    purposes = ("task", "cells", "drift", "probe", "switches", "faults")
    return dict(zip(purposes, np.random.default_rng(seed).spawn(len(purposes)), strict=True))


@dataclass
class LaidOut:
    """A circuit that is ready to run.

    Attributes
    ----------
    recipe
        Makes its Brian2 objects.
    values
        The starting value of each "object.variable", in SI units.
    edit
        Adds the user's own.
    """

    recipe: Recipe
    values: dict[str, ArrayLike]
    edit: Edit | None
    wiring: Wiring
    units: pd.DataFrame
    drawn: Schedule
    schedule: dict[str, np.ndarray]
    origin: float | None  # the start, on a replayed recording's own clock


def lay_out(config: Config, replayed: pd.DataFrame | None = None, recorded: bool = True) -> LaidOut:
    rng, task, wiring = generators(config.seed), config.protocol, config.wiring()
    every = single_cells.draw_cells(wiring, config.network, rng["cells"])
    units = config.recording.sample(wiring, every, rng["probe"])
    every["label"] = units["unit"].reindex(every.index, fill_value=-1)
    cells = every[[not wiring.pools[pool].own_cells for pool in every["pool"]]]
    if config.level == "rate" and not config.network.builds:
        cells = single_cells.observers(cells)
    drawn = task.schedule(config.trials, rng["task"])
    given = {} if replayed is None else replay.given(replayed, task, drawn.rules)
    schedule, origin = _schedule(config, drawn, replayed, given)
    schedule |= switch_schedule(config.all_manipulations(), config.trials, rng["switches"])
    choosers = wiring.find(CHOOSERS)
    values = {
        "task.trials": config.trials,
        "task.threshold": config.network.choice_threshold if replayed is None else 1e9,
        **{f"task.signal_{k}_pool": pool for k, pool in enumerate(choosers)},
        "task.tonic": wiring.pools[choosers[0]].tonic,
        **{f"task.{name}_now_pool": pool for name, pool in wiring.truth.items()},
        "task.choice": OMISSION,
        **{f"schedule.{name}": np.resize(column, MOST_TRIALS + 1) for name, column in schedule.items()},
        **rule_values(drawn.rules, config.trials, given),
        **pool_values(wiring),
        **switch_values(wiring, config.all_manipulations()),
    }
    if len(cells):  # a rate circuit that records nothing needs none, and runs twice as fast
        values |= single_cells.cell_values(cells, config.network, calibration()["dendrite"], rng["drift"])
    code = machine(drawn.rules, task.options, task.cues, cues(wiring), list(wiring.truth))
    structure = structure_of(wiring, code, cells, config.level, recorded)
    recipe = Recipe(build_network, structure, LONGEST_RUN, Path(circuit.network.__file__).parent)
    edit = partial(_edit, config, wiring, every, recorded) if config.edited else None
    return LaidOut(recipe, values, edit, wiring, units.reset_index(drop=True), drawn, schedule, origin)


def _edit(config: Config, wiring: Wiring, cells: pd.DataFrame, recorded: bool, built: "brian2.Network") -> None:
    if config.network.builds:
        from circuit.network.pooled.own_cells import Populations

        populations = Populations(built, wiring, cells, recorded)
        config.network.build(built, populations)
        populations.check(config.manipulations)
    if config.edit:
        config.edit(built)


def _schedule(
    config: Config, drawn: Schedule, replayed: pd.DataFrame | None, given: dict[str, np.ndarray]
) -> tuple[dict[str, np.ndarray], float | None]:
    if replayed is None:
        durations, origin = config.protocol.durations(config.trials), None
        schedule = {"imposed": np.full(config.trials, OMISSION), "forced": drawn.forced}
    else:
        (durations, origin), schedule = replay.timeline(replayed, config.protocol, given), replay.imposed(replayed)
    # The ready cue wipes the eligibility traces, so it waits until a signal to change has used them.
    durations["ready"] = np.clip(durations["lead"] - config.protocol.delay, CHANGE_CUE + 0.1, None)
    durations["ready"] = durations[["ready", "lead"]].min(axis=1)
    return schedule | {name: ticks(durations[name].to_numpy()) for name in durations}, origin
