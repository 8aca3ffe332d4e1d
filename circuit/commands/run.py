"""`circuit.run`: the main job."""

import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from circuit.agents.meta_learning import MetaLearner
from circuit.commands.analyze import analyze
from circuit.commands.analyze_result import Analysis
from circuit.commands.parallel import simulate_each
from circuit.errors import InputError
from circuit.outputs import atomic_folder, check_writable, write_table
from circuit.paradigms.problem_solving.plots import control, diagram, prediction_selectivity
from circuit.paradigms.problem_solving.task import ProblemSolvingTask
from circuit.recording.load import load
from circuit.recording.nwb_write import write_nwb
from circuit.recording.recording import Recording
from circuit.simulation.config import configure, resolve
from circuit.simulation.settings import CircuitLike, ConfigSource, Settings

TRIALS = 1000
_TABLES = ("control_selectivity", "units", "proportions", "areas", "selectivity", "gain", "decoding", "time_course")
WRITES = ["recording.nwb", "control.nwb", "summary.json", *(f"{name}.csv" for name in _TABLES)]


def run(
    out: str | os.PathLike = "out",
    *,
    circuit: CircuitLike = None,
    level: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    preset: str | None = None,
    config: ConfigSource = None,
    set: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> Analysis:
    """Simulate the circuit and a control with MV held constant, analyse both, and write the report.

    `out` gets `recording.nwb`, `control.nwb`, and all that `analyze` writes. The other arguments are those of
    `simulate`, with 1,000 trials by default. Returns the analysis of the free circuit.
    """
    free = configure(
        Settings.read(None, level, trials, seed, circuit=circuit, preset=preset, config=config, set=set),
        {"trials": TRIALS},
    )
    papers = isinstance(free.protocol, ProblemSolvingTask) and isinstance(free.model, MetaLearner)
    if not papers or free.level == "equations" or free.model.clamp_mv is not None:
        raise InputError(
            "run needs task pst, level rate or spiking, and a free MV. For anything else, use simulate and analyze."
        )
    if not free.recording.units:
        raise InputError("run analyses units of ACC and DLPFC, and units is 0. Raise it, or use simulate and fit.")
    clamped = resolve(config=free, clamp_mv=free.model.mv_reset)
    check_writable(os.fspath(out), folder=True, inputs=[config], writes=WRITES)
    with atomic_folder(os.fspath(out)) as folder:
        files = simulate_each([free, clamped], partial(_save, folder), progress)
        recordings = (replace(load(file), name=file.stem, source=None) for file in files)
        result, held = (analyze(each, seed=free.seed, progress=progress) for each in recordings)
        result.work_ahead()
        predictions = result.selectivity_prediction, held.selectivity_prediction
        beside = control.section(*predictions, held.gain, free.model.mv_reset)
        sections = result.sections()
        sections.insert([each.title for each in sections].index(prediction_selectivity.TITLE) + 1, beside)
        assert beside.verdict
        result.summary["verdicts"]["control"] = asdict(beside.verdict)
        result.summary["control"] = control.table(*predictions).to_dict("records")
        write_table(held.selectivity, folder / "control_selectivity.csv")
        result.write(
            folder,
            [diagram.section(free.wiring().cells_by("name"), free.level), *sections],
            title=f"A {free.level} ACC–VTA–DLPFC circuit plays the problem-solving task",
        )
    return result


def _save(folder: Path, recording: Recording) -> Path:
    clamped = recording.metadata["config"]["model"]["clamp_mv"] is not None
    return write_nwb(recording, folder / f"{'control' if clamped else 'recording'}.nwb")
