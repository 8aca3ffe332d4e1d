"""The whole command `circuit simulate --level spiking --trials 200`, with a warm cache, against `--stock`.

Both run the same equations. Their mean rates must agree within 3%, and their reward rates within 0.15 (three standard
errors). The last table sets the stock circuit's cost per cell beside that of the cortical network on stock Brian2.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.comparison import measure
from experiments.benchmarks._cortex import on_brian2
from experiments.benchmarks._harness import CIRCUIT, Timed, command, race, timed

TRIALS = 200


def run():
    behaviour, costs = [], []
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "session.nwb")

        def simulate(task, trials, *options):
            arguments = ["--task", task, "--level", "spiking", "--trials", trials, "--out", out, *options]
            seconds = timed(lambda: command(CIRCUIT, "simulate", *arguments)).seconds
            recording = circuit.load(out)
            engine, duration = recording.metadata["engine"], recording.trials["stop_time"].max()
            if trials == TRIALS:
                behaviour.append({"task": task, "engine": engine} | measure(recording))
                if engine == "stock":
                    costs.append((f"{task} circuit", 1e6 * seconds / duration / recording.metadata["neurons"]))
            rate = np.mean([len(train) for train in recording.spikes]) / duration
            return Timed(seconds, (rate, recording.trials["reward"].mean()))

        for task in ("pst", "two-step"):
            simulate(task, 1), simulate(task, 1, "--stock")
            yield race(
                f"{task}, {TRIALS} trials",
                {
                    "circuit": lambda task=task: simulate(task, TRIALS),
                    "--stock": lambda task=task: simulate(task, TRIALS, "--stock"),
                },
                agree=lambda ours, theirs: abs(ours[0] / theirs[0] - 1) < 0.03 and abs(ours[1] - theirs[1]) < 0.15,
                targets={"--stock": 10},
                repeats=1,
                warm_up=False,
            )
    measures = pd.DataFrame(behaviour).drop_duplicates(["task", "engine"])
    yield measures.filter(regex="^(task|engine|search|repetition|omissions|reaction|beta_mb|[A-Z].*_rate)")
    reference = 1e6 * on_brian2("cpp_standalone", "float64", cells=4000, seconds=10)().seconds / 10 / 4000
    table = pd.DataFrame(
        [("cortical network", reference), *costs], columns=["stock", "µs per cell and simulated second"]
    )
    table = table.groupby("stock", sort=False).median()
    yield table.assign(**{"÷ cortical network (under 5)": table.iloc[:, 0] / reference})
