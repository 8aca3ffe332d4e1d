"""One session of a circuit, laid out for the engine."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import circuit.network
from circuit.engine.recipe import Edit, Recipe
from circuit.network.biophysical.layout import CellLayout
from circuit.network.layout import Layout
from circuit.network.machine import CHANGE_CUE, LONGEST_RUN, MOST_TRIALS, TICK, machine, rule_values, ticks
from circuit.network.manipulations import switch_schedule
from circuit.network.pooled.layout import PooledLayout
from circuit.network.taps import Tapped
from circuit.simulation import replay
from circuit.simulation.config import Config
from circuit.simulation.size import check_signals
from circuit.tasks.task import Schedule
from circuit.tasks.timing import OMISSION

if TYPE_CHECKING:
    import brian2


def generators(seed: int, wiring_seed: int | None = None) -> dict[str, np.random.Generator]:
    """A stream for each purpose, so that a manipulation or a larger probe changes nothing else."""
    if wiring_seed is not None:
        return generators(seed) | {name: generators(wiring_seed)[name] for name in ("cells", "probe", "synapses")}
    purposes = ("task", "cells", "drift", "probe", "switches", "faults", "synapses")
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
    layout: Layout
    taps: list[Tapped]
    units: pd.DataFrame
    drawn: Schedule
    schedule: dict[str, np.ndarray]
    origin: float | None  # the start, on a replayed recording's own clock


def lay_out(config: Config, replayed: pd.DataFrame | None = None, recorded: bool = True) -> LaidOut:
    rng, task, wiring = generators(config.seed, config.network.wiring_seed), config.protocol, config.wiring()
    layout: Layout = (
        CellLayout(wiring, config.network, rng)
        if config.level == "biophysical"
        else PooledLayout(wiring, config.network, config.level, rng)
    )
    units = config.recording.sample(layout, rng["probe"])
    layout.cells["label"] = units["unit"].reindex(layout.cells.index, fill_value=-1)
    taps = layout.taps(config.recording.record, config.recording.followed(layout, units))
    drawn = task.schedule(config.trials, rng["task"])
    given = {} if replayed is None else replay.given(replayed, task, drawn.rules)
    schedule, origin = _schedule(config, drawn, replayed, given)
    schedule |= switch_schedule(config.all_manipulations(), config.trials, rng["switches"])
    schedule["watched"] = config.recording.watched(config.trials)
    longest = schedule["lead"] + schedule["deadline"] + schedule["wait"] + schedule["tail"]
    check_signals(taps, TICK * longest[schedule["watched"]].sum())
    code = machine(drawn.rules, task.options, task.cues, wiring.screen, list(wiring.truth), layout.interface)
    build, structure, values = layout.assemble(code, recorded, taps)
    values |= {
        "task.trials": config.trials,
        "task.threshold": layout.threshold if replayed is None else 1e9,
        **{f"task.{name}_now_pool": pool for name, pool in wiring.truth.items()},
        "task.choice": OMISSION,
        **{f"schedule.{name}": np.resize(column, MOST_TRIALS + 1) for name, column in schedule.items()},
        **rule_values(drawn.rules, config.trials, given),
        **wiring.switch_values(config.all_manipulations()),
    }
    recipe = Recipe(build, structure, LONGEST_RUN, Path(circuit.network.__file__).parent)
    edit = partial(_edit, config, wiring, layout.cells, recorded) if config.edited else None
    return LaidOut(recipe, values, edit, layout, taps, units.reset_index(drop=True), drawn, schedule, origin)


def _edit(config: Config, wiring: Any, cells: pd.DataFrame, recorded: bool, built: "brian2.Network") -> None:
    if config.builds:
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
