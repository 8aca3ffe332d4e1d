"""The labels and the two predictions, with other counts of targets and with uncertain reward."""

from functools import partial

import circuit
from experiments.impostors import Trial
from experiments.impostors.pst_labels import earned
from experiments.impostors.pst_predictions import prediction_1, prediction_2

TASKS = {
    "2 targets": circuit.ProblemSolvingTask(targets=2),
    "6 targets": circuit.ProblemSolvingTask(targets=6),
    "reward 0.8": circuit.ProblemSolvingTask(reward_probability=0.8),
}


def in_task(run, name, seed):
    found = run(seed, task=TASKS[name])
    return {claim._replace(planted=f"{claim.planted}; {name}"): share for claim, share in found.items()}


TRIALS = [
    Trial(partial(in_task, run, name), seeds)
    for name in TASKS
    for run, seeds in ((earned, 36), (prediction_1, 60), (prediction_2, 102))
]
