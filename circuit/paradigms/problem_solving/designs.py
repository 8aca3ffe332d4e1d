"""The regressors that units are tested against in the problem-solving task."""

import numpy as np
import pandas as pd

from circuit.analysis.units.design import Design, reaction_times
from circuit.analysis.windows import POST, PRE
from circuit.paradigms.problem_solving.task import problem_numbers
from circuit.tasks.timing import OMISSION

MODEL_VARIABLES = ("Q", "RPE", "MV")
TRACE_RATE = 0.4  # the share of a trace of past choices that each new choice replaces


def value_columns(latents: pd.DataFrame, suffix: str = "") -> list[str]:
    """A column for each target."""
    return list(latents.filter(regex=rf"^q{suffix}_\d+$"))


def paper_design(trials: pd.DataFrame, latents: pd.DataFrame) -> Design:
    """Each Q, RPE and MV, with Q and MV as they were at the choice."""
    return _model_design(trials, latents, "")


def controlled_design(
    trials: pd.DataFrame, latents: pd.DataFrame, window: str = PRE, uncertain: bool = False
) -> Design:
    """The model's variables, with the plain events that would otherwise pass for them.

    After feedback the updated Q and MV replace those at the choice: with both, RPE is an exact sum of the others.
    Where reward is `uncertain`, a right choice is an event apart from its reward.
    """
    columns, groups = _model_design(trials, latents, "_after" if window == POST else "")
    made = trials["choice"].to_numpy() != OMISSION
    targets = len(groups["Q"])
    events = _plain_events(trials[made], window, targets, uncertain).set_axis(np.flatnonzero(made))
    # The mean Q only counts errors and rewards, so Q is tested on the differences between targets. Least
    # squares then gives the other targets a share of a cell's slope on one Q. The scale puts it back.
    values = columns[groups["Q"]]
    columns = columns.assign(**(values * (1 - 1 / targets)), mean_q=values.mean(axis=1))
    if targets < 4:  # the values then take so few levels that a curved tuning would pass for the phase
        columns["mean_q_squared"] = (values**2).mean(axis=1)
    choices = [f"choice_{target}" for target in range(1, targets)]
    plain = {"choice": choices, "reward": ["reward"], "phase": ["phase"], "last outcome": ["last_error"]}
    return Design(columns.join(events), groups | plain)


def _model_design(trials: pd.DataFrame, latents: pd.DataFrame, suffix: str) -> Design:
    groups = {"Q": value_columns(latents, suffix), "RPE": ["rpe"], "MV": [f"mv{suffix}"]}
    columns = latents[[name for names in groups.values() for name in names]].astype(float).reset_index(drop=True)
    columns.loc[trials["choice"].to_numpy() == OMISSION] = np.nan
    return Design(columns, groups)


def _plain_events(trials: pd.DataFrame, window: str, targets: int, uncertain: bool) -> pd.DataFrame:
    """What can be read from the trials that have a choice, with no model."""
    trials = trials.reset_index(drop=True)
    problem, error, repeating = problem_numbers(trials), trials["reward"] <= 0, trials["phase"].eq("repetition")
    last_error, position = error.shift(fill_value=False), trials.groupby(problem).cumcount()
    newly_failed = error & ~trials.assign(problem=problem).duplicated(["problem", "choice"])
    reaction = (reaction_times(trials) - reaction_times(trials).mean()).fillna(0)
    events = {
        "reward": trials["reward"],
        "phase": repeating,
        "last_error": last_error,
        "lapse": error & repeating,  # with reward and phase, this makes up the first reward
        "position": position,
        "log_position": np.log1p(position),
        "reaction": reaction,
        # With the phase, this is the mean of the true Q, whatever the errors of the fit.
        "failed_targets": newly_failed.groupby(problem).cumsum() - (newly_failed if window == PRE else 0),
    }
    if window == POST:  # it is certain late in a search, where most repeated errors are, on which RPE's test rests
        events["chance_of_reward"] = (1 / (targets - position).clip(lower=1)).mask(repeating, 1)
    if uncertain or targets > 4:  # searches then repeat so many errors that the position does not tell what is left
        failed = newly_failed.groupby(problem).cumsum() - newly_failed
        events["chance_by_targets_left"] = (1 / (targets - failed).clip(lower=1)).mask(repeating, 1)
    if uncertain:
        right = repeating & (trials["choice"] == trials["target"])
        events |= {"repeated_right": right, "last_error_in_repetition": last_error & repeating}
        events["stayed"] = trials["choice"] == trials["choice"].shift()
    for target in range(1, targets):
        chosen = (trials["choice"] == target) - 1 / targets
        last = chosen.shift(fill_value=0)
        events |= {
            f"choice_{target}": chosen,
            f"phase_by_choice_{target}": chosen * (repeating - repeating.mean()),
            f"reward_by_choice_{target}": chosen * (error - error.mean()),
            f"reaction_by_choice_{target}": chosen * reaction,
            f"last_choice_{target}": last,
            f"last_failed_{target}": last * last_error,
            f"trace_{target}": last.ewm(alpha=TRACE_RATE, adjust=False).mean(),
        }
    return pd.DataFrame(events).astype(float)
