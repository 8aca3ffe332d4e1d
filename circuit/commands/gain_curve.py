"""A circuit's gain at each level of MV, measured with MV clamped and the values fixed."""

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.choice_gain import choice_gain
from circuit.commands.parallel import simulate_each
from circuit.paradigms.problem_solving.quick_trials import FROZEN, HIGH, LOW, QuickTrials
from circuit.recording.recording import Recording
from circuit.simulation.config import Config

LEVELS = (0, 0.25, 0.5, 0.75, 1)


def gain_curve(config: Config, trials: int, progress: bool | None = None) -> pd.DataFrame:
    """For each `mv`: the `beta` of the choices, and the `slope` of DLPFC's value cells in Hz for each unit of Q."""
    task = QuickTrials(targets=config.protocol.options)
    # The same signals as in the session, if it has rates, so that the two share a build.
    recording = config.recording.but(record=(*config.recording.record, "rates"), record_trials=())
    shared = config.as_table() | {
        "task": QuickTrials,
        "protocol": task,
        "trials": -(-trials // 2),
        "recording": recording,
    }
    # Each target is a better one in half of the trials, so that the chance differences between pools cancel.
    orders = task.values, tuple(LOW + HIGH - value for value in task.values)
    models = [config.model.but(**FROZEN, q0=values, clamp_mv=level) for level in LEVELS for values in orders]
    halves = simulate_each([config.parse(shared | {"model": model}) for model in models], _measure, progress)
    rows, differences = [], np.subtract(*orders)
    for level, (choices, rates), (swapped, other_rates) in zip(LEVELS, halves[::2], halves[1::2], strict=True):
        values = np.repeat(orders, [len(choices), len(swapped)], axis=0)
        found = choice_gain(values, np.append(choices, swapped))._asdict()
        rows.append({"mv": level, **found, "slope": np.mean((rates - other_rates) / differences)})
    return pd.DataFrame(rows)


def _measure(recording: Recording) -> tuple[np.ndarray, np.ndarray]:
    """The choices, and each target's value cells' mean rate."""
    rates = recording.signals["rates"]
    targets = range(recording.metadata["config"]["protocol"]["targets"])
    columns = np.isin(rates.channels, [f"DLPFC.value[{target}]" for target in targets])
    return recording.trials["choice"].to_numpy(), rates.values[:, columns].mean(axis=0, dtype=float)
