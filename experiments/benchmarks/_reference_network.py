"""A standard network in three simulators: leaky integrate-and-fire cells, 80% excitatory, with white noise,
exponential currents and 200 random synapses per cell. Each function builds it and returns a timed run."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from circuit.engine.blueprint import Blueprint, Connection, Group
from circuit.engine.program import execute
from experiments.benchmarks._harness import Timed, command

STEP, FAN_OUT, SIGMA = 0.0005, 200, 0.2
WEIGHTS = {"exc": 0.02, "inh": 0.06}
CURRENTS = "dg_exc/dt = -g_exc/(5*ms) : 1\ndg_inh/dt = -g_inh/(10*ms) : 1\n"
DRIFT, NOISE = "(0.85 - v + g_exc - g_inh)/(20*ms)", f"{SIGMA}*sqrt(2/(20*ms))*xi"


def _senders(cells):
    return {"exc": slice(0, cells * 4 // 5), "inh": slice(cells * 4 // 5, cells)}


def on_engine(cells, seconds, connected=True):
    """Without synapses, what remains is the floor that noise, update and threshold set."""
    rng = np.random.default_rng(0)
    membrane = f"dv/dt = int(rest < 0.1)*({DRIFT} + {NOISE}) : 1\ndrest/dt = -1/ms : 1\nspikes : 1"
    objects = {"cells": Group(cells, CURRENTS + membrane, STEP, "v > 1", "v = 0; rest = 1.5; spikes += 1")}
    for kind, senders in _senders(cells).items() if connected else ():
        sources = np.arange(cells)[senders]
        counts = rng.binomial(cells, FAN_OUT / cells, len(sources))
        post = np.concatenate([np.sort(rng.choice(cells, count, replace=False)) for count in counts])
        on_pre = f"g_{kind} += {WEIGHTS[kind]}"
        objects[kind] = Connection("cells", "cells", sources.repeat(counts), post, STEP, on_pre=on_pre)

    def run():
        with execute(Blueprint(objects, seconds), {"cells.v": rng.random(cells)}, seed=1) as done:
            return Timed(done.seconds, done["cells.spikes"].mean() / seconds)

    return run


def on_stock(cells, seconds):
    """Plain Brian2 standalone as a user would write it, with Brian2's own refractoriness."""
    folder = tempfile.TemporaryDirectory()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        counts = child.submit(_build_stock, cells, seconds, folder.name).result()

    def run():
        command("make", "-C", folder.name, "--eval", "go: ; ./main", "go")
        results = Path(folder.name, "results")
        wall = float((results / "last_run_info.txt").read_text().split()[0])
        return Timed(wall, np.fromfile(results / counts, np.int32).mean() / seconds)

    return run


def _build_stock(cells, seconds, folder):
    import brian2 as b2

    b2.set_device("cpp_standalone", build_on_run=False)
    b2.defaultclock.dt = STEP * b2.second
    equations = f"{CURRENTS}dv/dt = {DRIFT} + {NOISE} : 1 (unless refractory)"
    group = b2.NeuronGroup(cells, equations, threshold="v > 1", reset="v = 0", refractory="2*ms", method="euler")
    group.v = "rand()"
    network = b2.Network(group, monitor := b2.SpikeMonitor(group, record=False))
    for kind, senders in _senders(cells).items():
        network.add(synapses := b2.Synapses(group[senders], group, on_pre=f"g_{kind} += {WEIGHTS[kind]}"))
        synapses.connect(p=FAN_OUT / cells)
    network.run(seconds * b2.second)
    b2.device.build(folder, run=False)
    return b2.device.get_array_filename(monitor.variables["count"])


def on_annarchy(cells, seconds):
    import time

    import ANNarchy as ann

    folder, network = tempfile.TemporaryDirectory(), ann.Network(dt=1000 * STEP)
    network.config(dtype=ann.float32)
    kick = SIGMA * np.sqrt(2 / (20 * 1000 * STEP))
    equations = [
        f"dv/dt = (0.85 - v + g_exc - g_inh)/20.0 + {kick}*z",
        "dg_exc/dt = -g_exc/5.0",
        "dg_inh/dt = -g_inh/10.0",
    ]
    neuron = ann.Neuron(
        equations=["z = Normal(0.0, 1.0)", *equations], spike="v > 1.0", reset="v = 0.0", refractory=2.0
    )
    group = network.create(cells, neuron)
    group.v = np.random.default_rng(0).random(cells)
    for kind, senders in _senders(cells).items():
        network.connect(group[senders], group, kind).fixed_probability(FAN_OUT / cells, weights=WEIGHTS[kind])
    network.compile(directory=f"{folder.name}/build", silent=True)
    monitor = network.monitor(group, "spike")
    network.simulate(2000)
    rate = sum(map(len, monitor.get("spike").values())) / cells / 2
    monitor.pause()  # so that its time has no recording in it

    def run(_kept=folder):
        start = time.perf_counter()
        network.simulate(1000 * seconds)
        return Timed(time.perf_counter() - start, rate)

    return run
