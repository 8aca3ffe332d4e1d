"""The rat two-step task: a choice leads, usually, to one of two ports whose odds of reward swap in blocks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field

from circuit.errors import InputError
from circuit.paradigms.two_step.history import INDEX_SIGNS, history_regression
from circuit.tasks import events
from circuit.tasks.task import Task
from circuit.tasks.timing import FREE, OMISSION

POKES = ("stimulus_time", "choice_time", "transition_time", "feedback_time")
COMMON = 0.8


class TwoStepTask(Task):
    """A left or right choice leads to one of two ports, and one of those pays more often (Miller 2015)."""

    interval: float = Field(1.2, ge=1.2, le=30, description="s from the start of a trial to the delay")
    delay: float = Field(0.5, ge=0.5, le=30, description="s from the interval to the first poke")
    wait: float = Field(1.6, ge=1.2, le=5, description="s from the choice to the reward port; poke 3 is halfway")
    common: float = Field(COMMON, gt=0.5, le=1, description="probability that a choice leads to its usual port")
    crossed: bool = Field(False, description="whether the left choice usually leads to the right port")
    better_pays: float = Field(0.8, ge=0, le=1, description="probability of reward at the better port")
    worse_pays: float = Field(0.2, ge=0, le=1, description="probability of reward at the worse port")
    swap: float = Field(0.02, ge=0, le=1, description="probability per trial that the ports swap")
    shortest_block: int = Field(10, ge=1, description="trials before the ports can swap")
    forced: float = Field(0.2, ge=0, lt=1, description="share of trials with one side on offer")

    rules = """
        outcome = (choice + (usual == crossed)) % 2
        port_0 = outcome == 0
        port_1 = outcome == 1
        reward = pays[outcome]
    """
    cues = {"port_0": "outcome", "port_1": "outcome"}

    title = "two-step task"
    agent = "mixture"
    circuit = "ofc-dh-pl"
    fitting = "circuit.paradigms.two_step.fitting:TwoStepFitting"
    unit_tests = "circuit.paradigms.two_step.unit_tests:PokeUnitTests"
    species = "Rattus norvegicus"
    columns = ("choice", "outcome", "common", "reward", "forced")
    needs = ("outcome", "common")
    option_column = "outcome"
    shortest_wait = 0.7
    partners = {"shortest_block": "swap"}

    def times(self, durations: pd.DataFrame, reaction: np.ndarray, chose: np.ndarray) -> pd.DataFrame:
        times = super().times(durations, reaction, chose)
        return times.assign(transition_time=(times["choice_time"] + times["feedback_time"]) / 2)

    def draw(self, trials: int, rng: np.random.Generator) -> Mapping[str, ArrayLike]:
        # A block is cut at the session's length, so that no sum overflows.
        waits = rng.geometric(self.swap, trials).clip(max=trials) if self.swap else np.array([trials])
        blocks = min(self.shortest_block, trials) - 1 + waits
        better = (rng.integers(2) + np.searchsorted(np.cumsum(blocks), np.arange(trials), side="right")) % 2
        odds = np.where(better[:, None] == np.arange(2), self.better_pays, self.worse_pays)
        return {
            "usual": rng.random(trials) < self.common,
            "forced": np.where(rng.random(trials) < self.forced, rng.integers(2, size=trials), FREE),
            "pays": rng.random((trials, 2)) < odds,
        }

    def table(self, played: pd.DataFrame) -> pd.DataFrame:
        return played.assign(common=played["usual"], forced=played.get("forced", False))[list(self.columns)]

    @classmethod
    def recognises(cls, trials: pd.DataFrame) -> bool:
        if "common" in trials or not {"choice", "outcome", "reward"} <= set(trials):
            return "common" in trials
        # Many labs call hit or miss the outcome. A port pays only sometimes.
        ports = trials.groupby("outcome", observed=True)["reward"].nunique()
        return len(ports) <= 3 and (ports > 1).sum() == 2

    @classmethod
    def options_in(cls, trials: pd.DataFrame, vouched: bool) -> int:
        return cls.options

    def shown_by(self, trials: pd.DataFrame) -> dict[str, Any]:
        crossed, common = transitions(trials)
        return {"crossed": crossed, "common": max(common, 0.501)}

    def schedule_like(self, trials: pd.DataFrame) -> dict[str, Any]:
        return {"forced": trials["forced"][trials["choice"] >= 0].mean()}

    def complete(self, trials: pd.DataFrame) -> pd.DataFrame:
        trials = super().complete(trials)
        choice = trials["choice"].to_numpy()
        if "outcome" not in trials:  # naming each port after the choice that usually leads there changes no fit
            common = events.integers(trials, "common")
            trials["outcome"] = np.where((choice < 0) | (common < 0), OMISSION, choice ^ (common == 0))
        outcome = events.integers(trials, "outcome")
        if outcome.max(initial=0) > 1:
            raise InputError(f"The two-step task has two ports, from 0, but an outcome is {outcome.max()}. Recode it.")
        choice = np.where(outcome < 0, OMISSION, choice)  # a trial that was abandoned halfway is a violation too
        common = (choice == outcome) != transitions(trials)[0]
        if "common" in trials:
            stated = events.integers(trials, "common")
            if conflicts := np.sum((choice >= 0) & (stated >= 0) & (stated != common)):
                raise InputError(
                    f"In {conflicts} trials, 'common' does not follow from 'choice' and 'outcome' under one mapping. "
                    "Check those columns; if the table holds several animals, give it a 'subject' column."
                )
        forced = events.integers(trials, "forced") > 0 if "forced" in trials else False
        return trials.assign(choice=choice, outcome=outcome, common=common, forced=forced)

    def measures(self, trials: pd.DataFrame) -> dict[str, float]:
        indices = history_regression(trials).indices
        return {"reward_rate": trials["reward"][events.kept(trials)].mean()} | {
            name: indices[name] for name in INDEX_SIGNS
        }


def transitions(trials: pd.DataFrame) -> tuple[bool, float]:
    """Whether one animal's mapping is crossed, and the probability of a common transition.

    The probability is the task's 0.8, unless the trials lie over four standard errors from it.
    """
    choice, outcome = events.integers(trials, "choice"), events.integers(trials, "outcome")
    made = (choice >= 0) & (outcome >= 0)
    crossing = (choice != outcome)[made]
    if not made.any():
        return False, COMMON
    votes = crossing == (events.integers(trials, "common")[made] == 1) if "common" in trials else crossing
    crossed = bool(votes.mean() > 0.5)
    share = float(np.mean(crossing == crossed))
    return crossed, share if abs(share - COMMON) > 4 * np.sqrt(COMMON * (1 - COMMON) / made.sum()) else COMMON
