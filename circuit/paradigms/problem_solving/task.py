"""The problem-solving task: find the target that pays, repeat it, and start again at the signal to change."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from circuit.paradigms.problem_solving import reading
from circuit.tasks import events
from circuit.tasks.task import Task


def problem_numbers(trials: pd.DataFrame) -> np.ndarray:
    """Problems counted from 0 in order, whatever the table calls them."""
    return np.cumsum(events.starts(trials, "problem")) - 1


class ProblemSolvingTask(Task):
    """One target pays. Search lasts until its first reward, and repetition for some more (Khamassi et al. 2010)."""

    targets: int = Field(reading.USUAL_TARGETS, ge=2, le=reading.MOST_TARGETS, description="targets on the screen")
    reward_probability: float = Field(1.0, gt=0, le=1, description="probability that the right target pays")
    repetitions: tuple[PositiveInt, ...] = Field((3, 7, 11), min_length=1, description="lengths of repetition")
    repetition_odds: tuple[NonNegativeFloat, ...] = Field((0.9, 0.05, 0.05), description="odds of each length")
    target_moves: float = Field(0.9, ge=0, le=1, description="share of problems in which the target moves")

    state = {"problem": 0, "rewards": 0, "running": 0}
    rules = """
        change = not running and not retry
        target = right_target[problem]
        repeating = rewards > 0
        reward = choice == target and pays
        running = rewards + reward <= length[problem]
        rewards = running * (rewards + reward)
        problem += not running
    """
    cues = {"change": "start"}

    title = "problem-solving task"
    agent = "value-model"
    fitting = "circuit.paradigms.problem_solving.fitting:ProblemFitting"
    unit_tests = "circuit.paradigms.problem_solving.unit_tests:ProblemUnitTests"
    species = "Macaca mulatta"
    columns = ("problem", "target", "phase", "choice", "reward")
    needs = ("problem", "phase")
    option_column = "target"
    shares_codes = True

    @model_validator(mode="after")
    def _odds_match_lengths(self) -> Self:
        if len(self.repetitions) != len(self.repetition_odds) or not sum(self.repetition_odds):
            raise ValueError("repetition_odds needs one value for each of repetitions, and one above zero")
        return self

    @property
    def options(self) -> int:  # type: ignore[override]
        return self.targets

    def draw(self, trials: int, rng: np.random.Generator) -> Mapping[str, ArrayLike]:
        """As many problems as trials, which is more than can be used."""
        moves = rng.integers(1, self.targets, trials) * (rng.random(trials) < self.target_moves)
        odds = np.array(self.repetition_odds) / max(self.repetition_odds)
        lengths = [min(length, trials) for length in self.repetitions]  # as endless as any longer one
        return {
            "right_target": (rng.integers(self.targets) + np.cumsum(moves)) % self.targets,
            "length": rng.choice(lengths, trials, p=odds / odds.sum()),
            # From a stream of its own, so that conditions that differ in it still share their other draws.
            "pays": rng.spawn(1)[0].random(trials) < self.reward_probability,
        }

    def table(self, played: pd.DataFrame) -> pd.DataFrame:
        return played.assign(phase=np.where(played["repeating"], "repetition", "search"))[list(self.columns)]

    def replayed(self, trials: pd.DataFrame) -> Mapping[str, ArrayLike]:
        return {"change": events.starts(trials, "problem")}

    @classmethod
    def recognises(cls, trials: pd.DataFrame) -> bool:
        return "problem" in trials or reading.has_phases(trials)

    @classmethod
    def options_in(cls, trials: pd.DataFrame, vouched: bool) -> int:
        return reading.count_targets(trials, vouched)

    @classmethod
    def tidy(cls, clean: Any) -> None:
        reading.tidy(clean)

    def sized_for(self, trials: pd.DataFrame) -> Self:
        return self if "targets" in self.model_fields_set else self.but(targets=reading.targets_in(trials))

    def schedule_like(self, trials: pd.DataFrame) -> dict[str, Any]:
        problems = trials.groupby(problem_numbers(trials)).agg(rewards=("reward", "sum"), target=("target", "max"))
        whole = problems.iloc[:-1].query("rewards > 1")  # the last may have been cut off
        if len(whole) < 2:
            return {}
        lengths, counts = np.unique(whole["rewards"] - 1, return_counts=True)
        right = trials[(trials["choice"] == trials["target"]) & (trials["choice"] >= 0)]
        return {
            "repetitions": lengths.tolist(),
            "repetition_odds": counts.tolist(),
            "target_moves": float(np.mean(np.diff(whole["target"]) != 0)),
        } | ({"reward_probability": float(right["reward"].mean())} if right["reward"].any() else {})

    def complete(self, trials: pd.DataFrame) -> pd.DataFrame:
        trials = super().complete(trials)
        if "problem" not in trials:
            phase = trials["phase"].ffill()
            opens = events.starts(trials) | ((phase == "search") & (phase.shift() == "repetition"))
            trials["problem"] = np.cumsum(opens)
        if "phase" not in trials:
            rewards_before = trials["reward"].groupby(problem_numbers(trials)).cumsum() - trials["reward"]
            trials["phase"] = np.where(rewards_before > 0, "repetition", "search")
        if "target" not in trials:
            paid = trials["choice"].where(trials["reward"] > 0)
            trials["target"] = paid.groupby(problem_numbers(trials)).transform("first").fillna(-1).astype(int)
        return trials

    def measures(self, trials: pd.DataFrame) -> dict[str, float]:
        """`search_length` counts the choices up to and including the first reward, in searches that ended.
        `repetition_accuracy` is the share of later choices that are of the right target, whether or not it paid."""
        searching = (trials["phase"] == "search").to_numpy(bool, na_value=False)
        problem = problem_numbers(trials)[searching]
        ending = ((trials["reward"] > 0) & (kept := events.kept(trials))).to_numpy()[searching]
        lengths = np.bincount(problem)[np.unique(problem[ending])]
        right = (trials["choice"] == trials["target"]) | (trials["reward"] > 0)
        return {
            "search_length": lengths.mean() if len(lengths) else np.nan,
            "repetition_accuracy": right[(trials["phase"] == "repetition") & kept].mean(),
        }

    @classmethod
    def kinds_of_trial(cls, trials: pd.DataFrame) -> dict[str, pd.Series]:
        if "phase" not in trials:
            return super().kinds_of_trial(trials)
        search, paid = trials["phase"] == "search", trials["reward"] == 1
        return {
            "search error": search & ~paid,
            "first reward": search & paid,
            "repetition": trials["phase"] == "repetition",
        }
