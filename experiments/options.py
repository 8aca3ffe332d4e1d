"""Do the circuits follow the equations with other counts of targets, with uncertain reward, and in bandits?"""

import pandas as pd

import circuit
from circuit.commands.parallel import simulate_each
from circuit.simulation.config import resolve
from experiments._results import write_results
from experiments._scores import NO_UNITS

THREE_ARMS = {"task": "bandit", "probabilities": [0.8, 0.4, 0.1]}
CONDITIONS = {
    **{f"{targets} targets": {"targets": targets} for targets in (2, 4, 6)},
    "three-armed bandit": THREE_ARMS,
    **{f"{targets} targets": {"targets": targets} for targets in (3, 5, 8)},
    "4 targets that pay with 0.8": {"reward_probability": 0.8},
    "three-armed bandit, q-learning": THREE_ARMS | {"agent": "q-learning", "alpha": 0.3},
}
SPIKING = list(CONDITIONS)[:4]
SEEDS, TRIALS = range(21, 25), {"rate": 2500, "spiking": 500}
MEASURES = ["search_length", "repetition_accuracy", "reward_rate", "omissions"]


def summarise(recording):
    return circuit.Config.parse(recording.metadata["config"]).protocol.summarise(recording.trials)


def equations(name, level, seed):
    """On the same schedule of targets and rewards as the circuit, which is most of the variation between sessions."""
    return summarise(circuit.simulate(level="equations", trials=TRIALS[level], seed=seed, set=CONDITIONS[name]))


runs = [
    (name, level, seed)
    for level in TRIALS
    for name in (SPIKING if level == "spiking" else CONDITIONS)
    for seed in SEEDS
]
configs = [
    resolve(level=level, trials=TRIALS[level], seed=seed, set=NO_UNITS | CONDITIONS[name]) for name, level, seed in runs
]
index = pd.MultiIndex.from_tuples(runs, names=["condition", "level", "seed"])
found = pd.DataFrame(simulate_each(configs, summarise), index)[MEASURES]
wanted = pd.DataFrame([equations(*run) for run in runs], index)[MEASURES]
parts = {"circuit": found, "equations": wanted, "difference": found - wanted}
table = pd.concat(
    {name: each.groupby(["condition", "level"], sort=False).mean().stack() for name, each in parts.items()}, axis=1
)
table["se"] = parts["difference"].groupby(["condition", "level"], sort=False).sem().stack()
write_results(
    "options",
    "Other counts of options",
    f"Means of {len(SEEDS)} sessions, of {TRIALS['rate']:,} trials at the rate level and {TRIALS['spiking']} at the "
    "spiking level. The equations play the same schedules. `se` is the standard error of the difference. The input to "
    "the competition is [calibrated](../calibration/README.md) for each count of options, on other seeds and with MV "
    "clamped. Nothing is calibrated on these measures.",
    {
        "options": (
            "The circuit beside the equations",
            table.dropna(subset="circuit").rename_axis(["condition", "level", "measure"]),
        )
    },
)
