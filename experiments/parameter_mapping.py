"""Does the circuit follow the equations when their parameters change, out to the ends of the allowed ranges?"""

import numpy as np
import pandas as pd

import circuit
from circuit.commands.parallel import simulate_each
from circuit.simulation.config import resolve
from experiments._results import write_results
from experiments._scores import NO_UNITS
from experiments.calibrate import relative_gain

REFERENCE = [{}, {"clamp_mv": 0.25}, {"clamp_mv": 1}, {"alpha_minus": 1}]
OTHERS = {
    "pst": [
        *({"alpha": alpha} for alpha in (0.2, 0.5, 1)),
        {"forgetting": 0.1},
        {"forgetting": 0.3, "floor": 0.3},
        {"forgetting": 0.3, "floor": 0.75},
        {"shift": 1},
        {"reset": 0.5},
        {"reset": 0},
        {"q0": [0.7, 0.4, 0.3, 0.2]},
        {"omega1": 3},
    ],
    "two-step": [{}, {"alpha_mb": 0.2}, {"alpha_mb": 1}, {"update_both_ports": False}, {"crossed": True}],
}


def score(recording):
    config = circuit.Config.parse(recording.metadata["config"])
    trials = recording.trials
    held = trials.filter(like="true_").rename(columns=lambda name: name.removeprefix("true_"))
    if getattr(config.model, "clamp_mv", None) is not None:
        held = held.drop(columns="mv")  # the clamp is on the cells, so the synapse that they ignore still learns
    error = held - config.model.latents(trials, config.protocol)[held.columns]
    equations = circuit.simulate(config=config, level="equations", trials=50_000).trials
    wanted, found = config.protocol.summarise(equations), config.protocol.summarise(trials)
    shown = [name for name in found if name not in ("omissions", "model_free")]
    return {
        **{f"{name}{end}": each[name] for name in shown for end, each in (("", found), ("_equations", wanted))},
        "omissions": found["omissions"],
        "rms_error": np.sqrt(np.mean(error.to_numpy() ** 2)),
        "relative_gain": relative_gain(recording),
    }


def table(task, level, settings, trials):
    configs = [resolve(task, level, trials, 11, set=NO_UNITS | each) for each in settings]
    names = [", ".join(f"{key} = {value}" for key, value in each.items()) or "defaults" for each in settings]
    return pd.DataFrame(
        simulate_each(configs, score), pd.MultiIndex.from_product([[level], names], names=["level", "setting"])
    )


def ends(task):
    ranges = resolve(task).network.ranges
    return [{name: end} for name, bounds in ranges.items() for end in bounds if name != "floor"]  # it needs forgetting


spiking = {"pst": [{"alpha": 0.5, "forgetting": 0.1, "shift": 0.5, "omega1": 20}], "two-step": [{}, {"beta_mb": 6}]}
tables = {
    "reference": (
        "The four reference conditions, 1,500 trials",
        pd.concat(table("pst", level, REFERENCE, 1500) for level in ("rate", "spiking")),
    )
}
for task, settings in OTHERS.items():
    rate = table(task, "rate", [*settings, *ends(task), {"scale": 10}, {"scale": 50}], 2000)
    both = pd.concat([rate, table(task, "spiking", spiking[task], 1000)])
    tables[task] = (f"Other parameters, {task}: 2,000 trials of the rate level, 1,000 of the spiking", both)
write_results(
    "parameter_mapping",
    "The circuit against the equations",
    "`rms_error` compares the plastic weights with the equations' values on the circuit's own choices. `relative_gain` "
    "is the factor on the equations' log-odds that best explains those choices: 1 is a match. It means nothing where "
    "the equations have no preference or the circuit makes no errors (it then reads 5, its bound). Sampling error in "
    "search length is about 0.1, and up to 0.2 where errors are many. The worst cases are the ends of `q0`: some "
    "outcomes then bring little prediction error, and rectified dopamine noise lowers MV where the equations keep it.",
    tables,
)
