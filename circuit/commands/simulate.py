"""`circuit.simulate`: one session, as a Recording."""

import os
import platform
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from circuit.engine.recipe import Edit, assign
from circuit.errors import InputError
from circuit.network.manipulations import Manipulation
from circuit.progress import progress_bar
from circuit.recording.columns import ColumnMapping
from circuit.recording.limits import check_limit
from circuit.recording.load import load
from circuit.recording.recording import Recording
from circuit.recording.saving import check_simulation_path, save_simulation
from circuit.recording.sources import Source
from circuit.simulation.config import configure, resolve
from circuit.simulation.levels import play_circuit, play_equations
from circuit.simulation.replay_config import configure_replay
from circuit.simulation.session import lay_out
from circuit.simulation.settings import AgentLike, CircuitLike, ConfigSource, Rewire, Settings, Words
from circuit.tasks.task import TaskLike

if TYPE_CHECKING:
    import brian2


def simulate(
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
    stock: bool = False,
    silence: Mapping[str, float] | Sequence[str] | str | None = None,
    clamp_mv: float | None = None,
    drug: Mapping[str, float] | None = None,
    manipulations: Sequence[Manipulation | Mapping[str, Any]] = (),
    record: Words = None,
    record_cells: Words = None,
    record_trials: Words = None,
    replay: Source | None = None,
    columns: ColumnMapping | None = None,
    rewire: Rewire | None = None,
    edit: Edit | None = None,
    out: str | os.PathLike | None = None,
    progress: bool | Callable[[int], None] | None = None,
) -> Recording:
    """Simulate one session.

    Parameters
    ----------
    task, level, trials, seed
        "pst" (the default), "two-step" or "bandit"; "equations", "rate", "spiking" (the default) or "biophysical";
        500 trials; seed 0.
    agent, circuit
        By default, the task's own. These and `task` may each be a name, a class, an instance, or "my_file.py:Name".
    preset, config, set
        A named set of model parameters; a TOML file, mapping or `Config`; single values such as `{"alpha": 0.5}`.
        Each overrides the one before, and the named arguments override all. A setting that cannot act is refused.
    stock
        Run on plain Brian2 standalone, as a cross-check.
    silence, clamp_mv, drug, manipulations
        Areas to silence, or the share of firing to remove from each; the level at which to hold MV; a factor for each
        receptor, such as `{"DLPFC.NMDA": 0.75}`; any others.
    record, record_cells, record_trials
        The `signals` to keep, of "voltage", "lfp", "weights", "dopamine" and "rates"; for which units or populations;
        and in which trials, counted from 0.
    replay, columns
        A session whose choices and rewards the model is taken through, and its column mapping.
    rewire, edit
        Functions that change the `Wiring` or `Anatomy`, and then the `brian2.Network`, in place. What the monitors
        that `edit` adds record is in the recording's `signals`.
    out
        An NWB file to write.
    progress
        Whether to show progress. By default only long runs do. A function is called with the trials done.

    Examples
    --------
    >>> simulate(level="equations", trials=200, seed=1).trials["reward"].size
    200
    """
    asked = Settings.read(
        task,
        level,
        trials,
        seed,
        agent=agent,
        circuit=circuit,
        preset=preset,
        config=config,
        set=set,
        silence=silence,
        clamp_mv=clamp_mv,
        drug=drug,
        manipulations=manipulations,
        record=record,
        record_cells=record_cells,
        record_trials=record_trials,
        rewire=rewire,
        edit=edit,
    )
    source = None if replay is None else load(replay, columns)
    if source is not None:
        settings, replayed = configure_replay(asked, source)
    elif columns:
        raise InputError("A column mapping describes a replayed session, and there is none. Add --replay, or drop it.")
    else:
        settings, replayed = configure(asked), None
    if out is not None:
        check_simulation_path(Path(out), inputs=[replay, config, columns])
    if settings.level == "equations":
        if stock:
            raise InputError(
                "The equations level has no network to run on stock Brian2. Use a circuit level, such as spiking."
            )
        recording, size = play_equations(settings, replayed), {"neurons": 0, "synapses": 0, "step": None}
    else:
        session = lay_out(settings, replayed)
        bar = (
            nullcontext(progress)
            if callable(progress)
            else progress_bar("Simulating trials", settings.trials, progress)
        )
        with bar as update:
            recording = play_circuit(settings, session, replayed, stock, update)
        check_limit("spikes", sum(map(len, recording.spikes or ())), "The simulated session")
        check_limit("units", len(recording.units), "The simulated session")
        size = {name: getattr(session.layout, name) for name in ("neurons", "synapses", "step")}
    libraries = ("circuit", "brian2", "numpy", "pynwb")
    metadata = {
        "config": settings.model_dump(mode="json"),
        "seed": settings.seed,
        **size,
        "engine": "stock" if stock else "tuned",
        "customised": bool(settings.rewire or settings.edit),
        "replay": source.name if source else None,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in libraries},
    }
    recording = replace(
        recording, metadata=metadata, name=f"{settings.task.rpartition(':')[2]}-{settings.level}-seed{settings.seed}"
    )
    if out is not None:
        save_simulation(recording, Path(out))
    return recording


def brian_network(*arguments: Any, **settings: Any) -> "brian2.Network":
    """The circuit as live Brian2 objects on the current device, with the settings that `simulate` takes.

    `network["cells"]` and its like give the objects. Add monitors, then call `network.run(duration)`.
    """
    config = resolve(*arguments, **settings)
    if config.level == "equations":
        raise InputError("The equations level has no network. Use a circuit level, such as spiking.")
    session = lay_out(config, recorded=False)
    network = session.recipe.build(session.recipe.structure)
    assign(network, session.values)
    if session.edit:
        session.edit(network)
    return network
