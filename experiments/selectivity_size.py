"""Why is the monkeys' rise in selectivity, +0.099, so much smaller than the circuit's?"""

from dataclasses import replace

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.comparison import contrast
from circuit.analysis.windows import PRE, SEARCHED
from circuit.paradigms.problem_solving.prediction_selectivity import ALL, VALUE
from circuit.paradigms.problem_solving.selectivity import selectivity, spatially_selective
from circuit.simulation.probe import Probe
from experiments._cells import behaviour, default_sessions, of_each, sessions
from experiments._features import AREAS
from experiments._results import write_results

TRIALS, SEEDS, PRESET = 300, (61, 62, 63), "fitted-to-monkeys"
SHORT = {"interval": 1.2, "feedback": 1.0, "vta_units": 0}
CIRCUITS = {
    "Hopeful first values: q0 0.75, omega1 15": {"set": {"q0": 0.75, "omega1": 15}},
    **{f"Choosing in the delay: intention {value}": {"set": {"intention": value}} for value in (0.5, 1.5, 3)},
}
MONKEYS = {"paper's way": 0.099, "Q ACC": 0.48, "Q DLPFC": 0.77, "MV ACC": 0.52, "MV DLPFC": 0.28}


def figures(recording):
    """The index of three sets of DLPFC units, and the shares of Q and MV units by the paper's shuffle."""
    result = circuit.analyze(recording[:, recording.units["area"].isin(AREAS)])
    (session,), tests = result.sessions, result.units.query("design == 'paper' and window == @PRE")
    tests = tests.assign(found=tests["p_shuffle"] <= 0.05)
    values = tests[tests["variable"] == "Q"].reset_index()
    values = values[values["found"] & (values["area"] == "DLPFC")]
    preferred = values["preferred"].map([*map(str, SEARCHED[PRE])].index)
    counts, trials = session.counts(*SEARCHED[PRE])[:, preferred, values.index], session.recording.trials
    papers = selectivity(counts[:, spatially_selective(counts, trials)], trials).table["index"].mean()
    means, shares = result.selectivity_prediction.of_area()["mean"], tests.groupby(["variable", "area"])["found"].mean()
    indices = {"value units": means.get(VALUE, np.nan), "all units": means[ALL], "paper's way": papers}
    return indices | {f"{name} {area}": shares[name, area] for name in ("Q", "MV") for area in AREAS}


def sampled(recording):
    def first(count):
        return replace(recording, trials=recording.trials.head(count))

    short, probe = first(TRIALS), Probe(missed=0.5, contamination=0.5)
    spikes, _ = probe.degrade(short.spikes, 0, short.trials["stop_time"].max(), np.random.default_rng(0))
    ways = {"1,000 trials": recording, f"{TRIALS} trials": short, "120 trials": first(120)}
    ways[f"{TRIALS} trials, half of the spikes another cell's"] = replace(short, spikes=spikes)
    return pd.DataFrame({name: figures(each) for name, each in ways.items()}).T


def played(recording):
    return figures(recording) | {name: value for name, value in behaviour(recording).items() if name != "omissions"}


if __name__ == "__main__":
    sampling = pd.concat(of_each(sampled, default_sessions())).groupby(level=0, sort=False).mean()
    circuits = sessions(CIRCUITS, [60], TRIALS, played, **SHORT).droplevel("seed")
    arms = {"control": {"preset": PRESET}, "MV clamped": {"preset": PRESET, "clamp_mv": 0.25}}
    runs = sessions(arms, SEEDS, TRIALS, played, **SHORT).reset_index()
    write_results(
        "selectivity_size",
        "What makes the rise in selectivity small",
        [
            "`value units` is the mean index of DLPFC's selective value units, as `analyze` gives it, and `all units` "
            "is that of all DLPFC's. `paper's way` takes the units that the paper's design and shuffle call Q units, "
            "each in its preferred window, which may hold the choice. The paper does not say in which window it "
            "measured the index. The shares are those of the paper's design and shuffle, before feedback.",
            "The first table is the mean of four default sessions, cut or degraded. The second has one session of "
            f"{TRIALS} trials for each row. The third has {len(SEEDS)} other seeds under the preset `{PRESET}`, with "
            "MV free (the control) and clamped at its first value, and 95% intervals over the seeds.",
            "The preset's `intention` was chosen from the second table, to bring the index of the value units near the "
            "monkeys'. **So that agreement is fitted, and is no finding.** The shares were not fitted.",
        ],
        {
            "sampling": (
                "Sampling",
                pd.concat([pd.DataFrame([MONKEYS], ["The monkeys"]), sampling])[sampling.columns].rename_axis(
                    "recording"
                ),
            ),
            "circuits": ("Other circuits", circuits),
            "preset": (
                "The preset, with MV free and clamped",
                contrast(runs)[
                    ["measure", "condition", "mean", "low", "high", "change", "change_low", "change_high", "p"]
                ],
            ),
        },
    )
