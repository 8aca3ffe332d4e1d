"""Loading a Phy folder of 1,000 units and 50 million spikes, beside NumPy reading its two arrays.

Each runs in a new process, and the files are in the disk's cache. Times leave out the start of Python and the imports.
Memory is the process's peak, with them. Loading also sorts the spikes by unit, and checks their clock. So a third
contender does that sort with NumPy.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from experiments.benchmarks._harness import Timed, command, race

UNITS, SPIKES, SECONDS = 1000, 50_000_000, 5000
READ = "times, clusters = np.load('spike_times.npy'), np.load('spike_clusters.npy')"
WAYS = {
    "circuit": (
        "from circuit import load; import circuit.recording.phy",
        "load('.', sampling_rate=3e4)",
    ),
    "NumPy, reading": ("", READ),
    "NumPy, reading and sorting": ("", READ + "; times = times[np.argsort(clusters, kind='stable')] / 3e4"),
}
PROGRAM = """
import os, re, time
import numpy as np
{}
os.chdir({!r})
start = time.perf_counter()
{}
print(time.perf_counter() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def run():
    rng, peaks = np.random.default_rng(0), {}

    def contender(name, folder):
        seconds, kilobytes = command(sys.executable, "-c", PROGRAM.format(WAYS[name][0], folder, WAYS[name][1])).split()
        peaks[name] = int(kilobytes) // 1000
        return Timed(float(seconds), None)

    with TemporaryDirectory() as folder:
        np.save(Path(folder, "spike_times.npy"), np.cumsum(rng.integers(7, size=SPIKES, dtype=np.uint64)))
        np.save(Path(folder, "spike_clusters.npy"), rng.integers(UNITS, size=SPIKES, dtype=np.int32))
        trials = pd.DataFrame({"feedback_time": np.arange(2, SECONDS - 2, 5), "reward": 1})
        trials.to_csv(Path(folder, "trials.csv"), index=False)
        yield race("Load", {name: partial(contender, name, folder) for name in WAYS}, agree=None, repeats=3)
    yield pd.Series(peaks, name="peak memory, MB").rename_axis("contender").reset_index()
