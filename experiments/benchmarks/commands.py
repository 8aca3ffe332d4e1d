"""Seconds for every command, on a small input and on one with ten times the trials. Each is timed once.

The command line's time includes start-up. Python's is a call in a process that has made its imports. Both write
their files, and the circuits are already built. The later tables give the builds, and the parts of an analysis.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any
from unittest.mock import patch

import pandas as pd

import circuit
from experiments.benchmarks._harness import CIRCUIT, command, timed

TASKS = ("pst", "two-step")
CIRCUITS = ("rate", "spiking")
TRIALS = 110  # of the small input
EQUATION_TRIALS = 1100
SEED = 731

Job = tuple[str, str, int, list[Path], dict[str, Any]]  # a command, its input's name and trials, files and options


def run() -> Iterator[pd.DataFrame]:
    with TemporaryDirectory() as temporary, patch.dict(os.environ, CIRCUIT_CACHE=temporary):
        folder = Path(temporary)
        built = pd.DataFrame([build(task, level) for task in TASKS for level in CIRCUITS])
        small, large = (list(jobs(folder, scale)) for scale in (1, 10))
        yield pd.DataFrame([both_ways(*pair) for pair in zip(small, large, strict=True)])
        yield built
        for task in TASKS:
            seconds = {
                size: parts(folder / f"{task}-spiking-{scale}.nwb") for size, scale in (("small", 1), ("large", 10))
            }
            yield pd.DataFrame(seconds).rename_axis("part").reset_index().assign(task=task)


def jobs(folder: Path, scale: int) -> Iterator[Job]:
    """In an order in which each finds its input written."""
    trials = TRIALS * scale
    out = partial(mkdtemp, dir=folder)
    for task in TASKS:
        files = {level: folder / f"{task}-{level}-{scale}.nwb" for level in ("equations", *CIRCUITS)}
        for level, file in files.items():
            count = EQUATION_TRIALS * scale if level == "equations" else trials
            options = {"task": task, "level": level, "trials": count, "seed": SEED, "out": file}
            yield "simulate", f"{task}, {level}", count, [], options
        yield "fit", task, EQUATION_TRIALS * scale, [files["equations"]], {"out": out()}
        yield "analyze", f"{task}, spiking", trials, [files["spiking"]], {"out": out()}
    bandit = {"task": "bandit", "level": "rate", "trials": trials, "seed": SEED, "out": folder / f"bandit-{scale}.nwb"}
    yield "simulate", "bandit, rate", trials, [], bandit
    for name in ("fit", "analyze"):
        yield name, "bandit, rate", trials, [folder / f"bandit-{scale}.nwb"], {"out": out()}
    learners = {"days": 10, "agents": 4, "trials": trials, "seed": SEED, "out": out()}
    yield "pretrain", "4 agents, 10 days", trials, [], learners
    yield (
        "fit",
        "the same, across days",
        trials,
        [Path(str(learners["out"]), "trials.csv")],
        {"model": "partial-reset", "across_days": True, "out": out()},
    )
    recording = [folder / f"pst-spiking-{scale}.nwb"]
    yield "analyze", "two regressors", trials, recording, {"regressors": "reward,choice", "out": out()}
    yield "inspect", "pst, spiking", trials, recording, {}
    yield "export", "to tables", trials, recording, {"out": out()}
    grid = folder / f"sweep-{scale}.toml"
    grid.write_text(f'level = "equations"\ntrials = {EQUATION_TRIALS * scale}\nseeds = 20')
    yield "sweep", "20 runs, equations", EQUATION_TRIALS * scale, [grid], {"out": out()}
    rate = {"level": "rate", "seed": SEED}
    yield "power", "2 sessions, rate", trials, [], rate | {"trials": [trials], "sessions": 2, "out": out()}
    yield "compare", "2 seeds, rate", trials, [], rate | {"trials": trials, "seeds": 2, "silence": "ACC", "out": out()}
    yield "run", "rate", trials, [], rate | {"trials": trials, "out": out()}


def both_ways(small: Job, large: Job) -> dict[str, Any]:
    in_python(small)  # imports and compiled functions
    row = {"command": small[0], "input": small[1], "trials": f"{small[2]:,} and {large[2]:,}"}
    for way, perform in ("command line", on_command_line), ("Python", in_python):
        seconds = {
            f"{way}, {size}": timed(partial(perform, job)).seconds for size, job in (("small", small), ("large", large))
        }
        row |= seconds
    return row | {"large ÷ small": seconds["Python, large"] / seconds["Python, small"]}


def on_command_line(job: Job) -> None:
    name, _, _, files, options = job
    flags = {f"--{key.replace('_', '-')}": value for key, value in options.items()}
    command(
        CIRCUIT,
        name,
        *files,
        *(key if value is True else f"{key}={str(value).strip('[]')}" for key, value in flags.items()),
    )


def in_python(job: Job) -> None:
    name, _, _, files, options = job
    # A sweep would resume in a folder that has been used.
    fresh = {"out": mkdtemp(dir=options["out"])} if name == "sweep" else {}
    getattr(circuit, name)(*files, **options | fresh)


def build(task: str, level: str) -> dict[str, Any]:
    circuit.simulate(task, "equations", trials=1)
    cold, warm = (timed(partial(circuit.simulate, task, level, trials=1)).seconds for _ in range(2))
    return {"circuit": f"{task}, {level}", "build": cold - warm, "one trial, once built": warm}


def parts(file: Path) -> dict[str, float]:
    seconds = {}

    def step(name: str, work: Callable[[], Any]) -> Any:
        seconds[name], result = timed(work)
        return result

    recording = step("read NWB", lambda: circuit.load(file))
    step("write NWB", lambda: recording.save(file.with_name(f"copy-{file.name}")))
    analysis = step("fit the model", lambda: circuit.analyze(recording))
    step("unit tests, with the window search and the null", lambda: analysis.units)
    step("time courses", lambda: analysis.time_course)
    if recording.task == "pst":
        step("time courses by Poisson GLM", lambda: circuit.analyze(recording, glm=True).time_course)
        step("decoding", lambda: analysis.decoding)
    step("ensemble tests", lambda: analysis.summary)
    sections = step("make the figures", analysis.sections)
    step("save the figures, tables and page", lambda: analysis.write(mkdtemp(dir=file.parent), sections))
    return seconds
