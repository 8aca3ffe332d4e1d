"""The bandit task: each option pays with its own probability, and the best one moves without warning."""

from collections.abc import Mapping
from typing import Annotated, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field

from circuit.parameters import Idle
from circuit.tasks import events
from circuit.tasks.task import MOST_OPTIONS, Task

BETTER, WORSE = 0.8, 0.2


class BanditTask(Task):
    """With two options, this is probabilistic reversal learning."""

    probabilities: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        (BETTER, WORSE), min_length=2, max_length=MOST_OPTIONS, description="each option's first probability of reward"
    )
    switch: float = Field(0.02, ge=0, le=1, description="probability per trial that another option becomes the best")

    rules = "reward = pays[choice]"

    title = "bandit task"
    stand_ins = {"reward": "outcome"}

    @property
    def options(self) -> int:  # type: ignore[override]
        return len(self.probabilities)

    def draw(self, trials: int, rng: np.random.Generator) -> Mapping[str, ArrayLike]:
        """At a switch, an option that was not the best becomes it, and the other probabilities are dealt at random."""
        first = np.array(self.probabilities)
        block = np.cumsum((rng.random(trials) < self.switch) & (np.arange(trials) > 0))
        places = np.tile(np.argsort(-first, kind="stable"), (block[-1] + 1, 1))  # of the probabilities, best first
        tied = np.sum(first == first.max())
        if tied < self.options:
            # Each block reorders the last one's places, and its best is one that was not among the best.
            moves = rng.random(places.shape)
            moves[np.arange(len(moves)), rng.integers(tied, self.options, len(moves))] = -1
            for number, order in enumerate(moves[1:].argsort(axis=1), 1):
                places[number] = places[number - 1][order]
        odds = np.sort(first)[::-1][places.argsort(axis=1)][block]
        return {"pays": rng.random(odds.shape) < odds} | {f"probability_{k}": each for k, each in enumerate(odds.T)}

    def table(self, played: pd.DataFrame) -> pd.DataFrame:
        return played[["choice", "reward", *played.filter(like="probability_")]]

    def sized_for(self, trials: pd.DataFrame) -> Self:
        """Data do not say how the options paid, so simulations of them have one good option."""
        count = min(int(events.integers(trials, "choice").max(initial=1)) + 1, MOST_OPTIONS)
        stated = "probabilities" in self.model_fields_set
        return self if stated else self.but(probabilities=(BETTER, *[WORSE] * (count - 1)))

    def measures(self, trials: pd.DataFrame) -> dict[str, float]:
        """With each option's `probability_`, also `accuracy`: the share of choices that had the highest."""
        odds = trials.reindex(columns=[f"probability_{k}" for k in range(self.options)]).to_numpy(float)
        best = odds[np.arange(len(trials)), trials["choice"]] == odds.max(axis=1)
        return super().measures(trials) | (
            {"accuracy": pd.Series(best)[events.kept(trials)].mean()} if "probability_0" in trials else {}
        )

    def idle(self, level: str, recorded: bool) -> dict[str, Idle]:
        alike = Idle("all options pay alike. Give other probabilities, or leave it out.", "probabilities")
        return {"switch": alike} if len(set(self.probabilities)) == 1 else {}
