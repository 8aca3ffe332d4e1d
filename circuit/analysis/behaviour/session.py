"""The maximum-likelihood fit of one model to one session, or to all of one animal's sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from circuit.agents.game import play
from circuit.analysis.behaviour.intervals import profile_intervals
from circuit.analysis.behaviour.likelihood import Choices, Likelihood, Point
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.optimise import maximise
from circuit.analysis.behaviour.plan import FitPlan, ModelLike, fit_plan
from circuit.analysis.behaviour.trials import by_subject, label
from circuit.errors import InputError
from circuit.tasks import events
from circuit.tasks.task import Task, as_task

TIE = 1e-9


@dataclass(frozen=True, eq=False)
class SessionFit:
    """A model and the trials that it is fitted to. Each result is computed when it is first used.

    Attributes
    ----------
    trials
        With the task's columns completed.
    plan
        For the task as these trials show it.
    definition
        Which parameters are free.
    carried
        What the agent brings from the previous session, such as spatial biases.
    """

    trials: pd.DataFrame
    plan: FitPlan
    definition: Model
    carried: dict[str, Any]

    @property
    def task(self) -> Task:
        return self.plan.task

    @property
    def free(self) -> list[str]:
        """The parameters that are estimated."""
        return self.plan.estimable(self.definition, bool(self.carried))

    @cached_property
    def likelihood(self) -> Likelihood:
        agent, options = self.definition.agent, self.task.options
        return Likelihood([Choices.of(self.trials, agent, self._held, options, self.free)], self.free)

    @cached_property
    def _held(self) -> dict[str, Any]:
        return self.plan.constants(self.definition, self.carried)

    @cached_property
    def best(self) -> Point:
        best = maximise(self.likelihood)
        if not np.isfinite(best.log_likelihood):
            raise InputError(
                f"The logits of {self.definition.name} did not stay finite. Check its equations and bounds."
            )
        return best

    @property
    def estimates(self) -> dict[str, float]:
        return dict(zip(self.free, self.best.x.tolist(), strict=True))

    @property
    def constants(self) -> dict[str, Any]:
        return self._held | self.estimates

    @property
    def model(self) -> Any:
        """The agent, with the fitted values."""
        return self.definition.agent.from_constants(self.constants)

    @cached_property
    def latents(self) -> pd.DataFrame:
        """The fitted model's variables, a row per trial."""
        return self.model.latents(self.trials, self.task)

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """95% profile-likelihood intervals, and whether each parameter is on a bound or unconstrained."""
        return profile_intervals(self.likelihood, self.best)

    @property
    def warnings(self) -> str:
        """The parameters that sit on a bound or that the data do not constrain."""
        flagged = zip(self.intervals["parameter"], self.intervals["status"], strict=True)
        return "; ".join(f"{name} {status}" for name, status in flagged if status != "ok")

    @cached_property
    def log_probabilities(self) -> np.ndarray:
        """Trials by options."""
        return self.likelihood.parts[0].log_probabilities(self.best.x)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The estimates, `log_likelihood`, `n_trials` (those scored), `normalised_likelihood` and `predicted`."""
        (choices,) = self.likelihood.parts
        scored = choices.scored >= 0
        log_p = self.log_probabilities[scored]
        likeliest = log_p >= log_p.max(axis=1, keepdims=True) - TIE
        hits = likeliest[np.arange(len(log_p)), choices.scored[scored]] / likeliest.sum(axis=1)
        return self.estimates | {
            "log_likelihood": self.best.log_likelihood,
            "n_trials": len(log_p),
            "normalised_likelihood": float(np.exp(self.best.log_likelihood / len(log_p))),
            "predicted": float(hits.mean()),
        }

    def resimulate(self, n: int, rng: np.random.Generator, trials: int | None = None) -> list[pd.DataFrame]:
        """`n` sessions, with latents, that the fitted model plays on a task like the animal's; as long by default."""
        task, agent = self.task.but(**self.task.schedule_like(self.trials)), self.model
        return [play(task, agent, trials or len(self.trials), rng) for _ in range(n)]


def fit_session(
    trials: pd.DataFrame, task: str | Task, previous: pd.DataFrame | None = None, model: ModelLike = None
) -> SessionFit:
    """Fit a model to one animal's choices.

    Parameters
    ----------
    trials
        With `choice`, `reward`, and what else the task needs.
    task
        A task, or its name.
    previous
        The trials of the animal's previous session, for the tasks whose models carry something over from it.
    model
        A name, a `Model` or an agent. By default, the task's first.
    """
    task = as_task(task)
    task = task.sized_for(trials) if "choice" in trials else task
    trials = task.complete(trials)
    plan = fit_plan(task.but(**task.shown_by(trials)))
    definition = plan.find(model)
    plan.constants(definition, {})  # refuses a bad definition now, before any long work
    if not np.any(events.scored(trials) >= 0):
        place = "".join(
            f" of {column} {label(trials, column)}" for column in ("session", "subject") if column in trials
        )
        raise InputError(f"The trials{place} have no free choice to fit. Check the 'choice' and 'forced' columns.")
    carried = {} if previous is None else plan.carried(previous)
    if not plan.estimable(definition, bool(carried)):
        raise InputError(
            f"Only {', '.join(definition.free)} is free in {definition.name!r}, and a first session has none. "
            "Free another parameter."
        )
    return SessionFit(trials, plan, definition, carried)


def fit_sessions(
    tables: Sequence[pd.DataFrame], tasks: Sequence[str | Task], model: ModelLike = None
) -> list[SessionFit]:
    """Fit each table, on its own task, with what carries over from the same subject's previous session."""
    orders = by_subject(tables).values()
    previous = {later: tables[earlier] for order in orders for earlier, later in pairwise(order)}
    pairs = enumerate(zip(tables, tasks, strict=True))
    return [fit_session(trials, task, previous.get(position), model) for position, (trials, task) in pairs]
