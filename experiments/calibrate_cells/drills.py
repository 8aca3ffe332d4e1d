"""Short sessions of the biophysical circuit, under numbers that are on trial, and what can be measured in them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from circuit import AccVtaDlpfc, Anatomy, Config, Recording
from circuit.network.biophysical.circuit import acc_vta_dlpfc
from circuit.network.biophysical.fitted import Fitted
from circuit.paradigms.problem_solving.quick_trials import FROZEN, QuickTrials
from circuit.simulation.levels import play_circuit
from circuit.simulation.session import LaidOut, lay_out


class OnTrial(AccVtaDlpfc):
    fitted: Fitted

    def anatomy(self, task: Any, model: Any) -> Anatomy:
        return acc_vta_dlpfc(task, model, self.fitted, self)


@dataclass
class Drill:
    recording: Recording

    def rate(self, pool: str, event: str, start: float, stop: float, trials: Any = slice(None)) -> float:
        """The mean of a pool, or of a population, from `start` to `stop` s after an event."""
        signal = self.recording.signals["rates"]
        columns = [name == pool or name.startswith(f"{pool}[") for name in signal.channels]
        ends = np.searchsorted(signal.times, self.recording.trials[[event]].to_numpy()[trials] + [start, stop])
        return float(np.mean([signal.values[first:last, columns].mean() for first, last in ends]))

    def learned(self, pools: Sequence[str]) -> np.ndarray:
        """For each trial, the change in its own one of `pools` from the stimulus to the end."""
        signal, trials = self.recording.signals["mean_weights"], self.recording.trials
        columns = [list(signal.channels).index(pool) for pool in pools]
        before, after = (np.searchsorted(signal.times, trials[name]) - 1 for name in ("stimulus_time", "stop_time"))
        return signal.values[after, columns] - signal.values[before, columns]


def imposed(
    fitted: Fitted,
    seed: int,
    model: Mapping[str, Any],
    choices: Sequence[int],
    rewards: Sequence[int],
    lead: float = 1.4,
) -> Drill:
    """Each trial starts with a signal to change, and so from the same Q and MV. The touch and the reward are given."""
    stimulus = lead + (lead + 1.2) * np.arange(len(choices))
    trials = pd.DataFrame({"problem": range(len(choices)), "choice": choices, "reward": rewards})
    trials = trials.assign(stimulus_time=stimulus, choice_time=stimulus + 0.1, feedback_time=stimulus + 0.7)
    task = QuickTrials(interval=lead - 0.2)
    return _play(fitted, seed, model, task, len(trials), trials, noise_correlation=0)  # which would blur the rates


def free(fitted: Fitted, seed: int, model: Mapping[str, Any], trials: int, targets: int = 4, **constants: Any) -> Drill:
    """Trials in which the circuit chooses, and learns nothing."""
    return _play(fitted, seed, model, QuickTrials(targets=targets), trials, **constants)


def played(fitted: Fitted, seed: int, trials: int, units: Any, rewire: Any = None) -> Recording:
    """An ordinary session."""
    config = _config(fitted, seed, trials, units, rewire=rewire)
    return play_circuit(config, lay_out(config), None, False, lambda done: None)


def idle(fitted: Fitted, seed: int, model: Mapping[str, Any], trials: int, change: Callable[[LaidOut], None]) -> Drill:
    """Trials of 0.7 s in which nothing is on offer. `change` gets the session before it runs."""
    task = QuickTrials(interval=0.4, deadline=0.1, wait=0.01, feedback=0.01)
    return _play(fitted, seed, model, task, trials, change=change)


def _play(
    fitted: Fitted,
    seed: int,
    model: Mapping[str, Any],
    task: QuickTrials,
    trials: int,
    replayed: pd.DataFrame | None = None,
    change: Callable[[LaidOut], None] = lambda session: None,
    **constants: Any,
) -> Drill:
    held = FROZEN | {"mv_reset": 0} | dict(model)
    config = _config(fitted, seed, trials, 0, constants, task=QuickTrials, protocol=task, model=held)
    change(session := lay_out(config, replayed))
    return Drill(play_circuit(config, session, replayed, False, lambda done: None))


def _config(fitted: Fitted, seed: int, trials: int, units: Any, constants: Any = (), **sections: Any) -> Config:
    recording = {"units": units, "vta_units": 0, "record": "rates,weights"}
    plain = {"circuit": OnTrial, "level": "biophysical", "trials": trials, "seed": seed, "recording": recording}
    return Config.parse(plain | sections | {"network": {"fitted": fitted, **dict(constants)}})
