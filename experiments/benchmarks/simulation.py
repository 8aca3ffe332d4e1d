"""The whole command `circuit simulate --level spiking --trials 200`, with a warm cache, against `--stock`.

Both run the same equations. Their mean rates must agree within 3%, and their reward rates within 0.15 (three standard
errors). The last table sets the stock circuit's cost per cell beside that of the cortical network on stock Brian2.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.measures import measure
from experiments.benchmarks._cortex import on_brian2
from experiments.benchmarks._harness import CIRCUIT, Timed, command, race, timed

TRIALS = 200


def against_stock(task, level, trials, target, tolerances=(0.03, 0.15)):
    """The race, and for each engine the session's measures and its µs per cell and simulated second."""
    sessions = []
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "session.nwb")

        def simulate(count, *options):
            arguments = ["--task", task, "--level", level, "--trials", count, "--out", out, *options]
            seconds = timed(lambda: command(CIRCUIT, "simulate", *arguments)).seconds
            recording = circuit.load(out)
            engine, duration = recording.metadata["engine"], recording.trials["stop_time"].max()
            if count == trials:
                cost = 1e6 * seconds / duration / recording.metadata["neurons"]
                sessions.append({"task": task, "engine": engine, "cost": cost} | measure(recording))
            rate = np.mean([len(train) for train in recording.spikes]) / duration
            return Timed(seconds, (rate, recording.trials["reward"].mean()))

        def agree(ours, theirs):
            return abs(ours[0] / theirs[0] - 1) < tolerances[0] and abs(ours[1] - theirs[1]) < tolerances[1]

        simulate(1), simulate(1, "--stock")
        contenders = {"circuit": lambda: simulate(trials), "--stock": lambda: simulate(trials, "--stock")}
        options = {"agree": agree, "targets": {"--stock": target}, "repeats": 1, "warm_up": False}
        return race(f"{task}, {trials} trials", contenders, **options), sessions


def run():
    behaviour = []
    for task in ("pst", "two-step"):
        table, sessions = against_stock(task, "spiking", TRIALS, target=10)
        behaviour += sessions
        yield table
    costs = [(f"{each['task']} circuit", each["cost"]) for each in behaviour if each["engine"] == "stock"]
    measures = pd.DataFrame(behaviour).drop_duplicates(["task", "engine"])
    yield measures.filter(regex="^(task|engine|search|repetition|omissions|reaction|beta_mb|[A-Z].*_rate)")
    reference = 1e6 * on_brian2("cpp_standalone", "float64", cells=4000, seconds=10)().seconds / 10 / 4000
    table = pd.DataFrame(
        [("cortical network", reference), *costs], columns=["stock", "µs per cell and simulated second"]
    )
    table = table.groupby("stock", sort=False).median()
    yield table.assign(**{"÷ cortical network (under 5)": table.iloc[:, 0] / reference})
