"""A trials table made ready for a task's analyses, and the order of an animal's sessions."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from circuit.agents import events, two_step
from circuit.errors import InputError, unknown
from circuit.tasks.timing import OMISSION

# One column of each group is needed; the others follow from it.
NEEDS = {
    "pst": [("choice",), ("reward",), ("problem", "phase")],
    "two-step": [("choice",), ("reward",), ("outcome", "common")],
}


def complete(trials: pd.DataFrame, task: str) -> pd.DataFrame:
    """One animal's trials, with the task's columns that follow from the others added. No row is dropped."""
    if task not in NEEDS:
        raise unknown("task", task, NEEDS)
    for group in NEEDS[task]:
        if not any(column in trials for column in group):
            raise InputError(
                f"The {task} task needs a column {' or '.join(map(repr, group))}, but the trials have "
                f"{', '.join(map(str, trials.columns))}. Map the column's name, or choose the other task."
            )
    # A choice with no recorded reward was aborted before feedback.
    choice = np.where(trials["reward"].isna(), OMISSION, events.integers(trials, "choice"))
    trials = trials.assign(choice=choice, reward=_rewarded(events.rewards(trials) * (choice != OMISSION)))
    return _complete_pst(trials) if task == "pst" else _complete_two_step(trials)


def _rewarded(reward: np.ndarray) -> np.ndarray:
    sizes = np.unique(reward[reward != 0])
    if len(sizes) > 1 or (sizes < 0).any():
        shown = ", ".join(f"{size:g}" for size in sizes[:5])
        raise InputError(
            f"The models take a reward that is given or withheld, but 'reward' holds {shown}. Recode it as 0 and 1."
        )
    return (reward > 0).astype(int)


def _complete_pst(trials: pd.DataFrame) -> pd.DataFrame:
    if "problem" not in trials:
        phase = trials["phase"].ffill()
        trials["problem"] = np.cumsum(events.starts(trials) | ((phase == "search") & (phase.shift() == "repetition")))
    if "phase" not in trials:
        rewards_before = trials["reward"].groupby(problem_numbers(trials)).cumsum() - trials["reward"]
        trials["phase"] = np.where(rewards_before > 0, "repetition", "search")
    if "target" not in trials:
        paid = trials["choice"].where(trials["reward"] > 0)
        trials["target"] = paid.groupby(problem_numbers(trials)).transform("first").fillna(-1).astype(int)
    return trials


def _complete_two_step(trials: pd.DataFrame) -> pd.DataFrame:
    choice = trials["choice"].to_numpy()
    if "outcome" not in trials:  # naming each port after the choice that usually leads there changes no fit
        common = events.integers(trials, "common")
        trials["outcome"] = np.where((choice < 0) | (common < 0), OMISSION, choice ^ (common == 0))
    _, choice, outcome, _, own_side = two_step.encode(trials)
    common = (choice == outcome) == (own_side > 0.5)
    if "common" in trials:
        stated = events.integers(trials, "common")
        conflicts = np.sum((choice >= 0) & (stated >= 0) & (stated != common))
        if conflicts:
            raise InputError(
                f"In {conflicts} trials, 'common' does not follow from 'choice' and 'outcome' under one mapping. "
                "Check those columns; if the table holds several animals, give it a 'subject' column."
            )
    forced = events.integers(trials, "forced") > 0 if "forced" in trials else False
    return trials.assign(choice=choice, outcome=outcome, common=common, forced=forced)


def problem_numbers(trials: pd.DataFrame) -> np.ndarray:
    """Problems counted from 0 in order, whatever the table calls them."""
    return np.cumsum(events.starts(trials, "problem")) - 1


def scored_choices(trials: pd.DataFrame) -> np.ndarray:
    """The choices that a likelihood scores, with -1 for omitted and forced ones."""
    forced = events.integers(trials, "forced") > 0 if "forced" in trials else False
    return np.where(forced, OMISSION, trials["choice"].to_numpy(np.int64))


def label(trials: pd.DataFrame, column: str) -> object:
    """The subject or session that a table belongs to."""
    return trials[column].iloc[0] if column in trials and len(trials) else None


def chronological(names: Sequence[object]) -> list[int]:
    """The order of one animal's sessions.

    Names that differ in one number, or that start with a year, are sorted by their numbers. Other names, such
    as "pre" and "post" or day-first dates, say nothing certain about time, so they keep the order given.
    """
    pieces = [re.split(r"(\d+)", str(name)) for name in names]
    numbers = [[int(number) for number in each[1::2]] for each in pieces]
    if len({tuple(each[::2]) for each in pieces}) == 1:
        varying = [column for column in zip(*numbers, strict=True) if len(set(column)) > 1]
        if len(varying) == 1 or all(re.search(r"(?<![\d./-])(19|20)\d\d[-_./]?\d\d", str(name)) for name in names):
            return sorted(range(len(names)), key=numbers.__getitem__)
    return list(range(len(names)))


def by_subject(tables: Sequence[pd.DataFrame]) -> dict[object, list[int]]:
    """For each subject, the positions of its sessions in `tables`, earliest first."""
    groups: dict[object, list[int]] = {}
    for position, trials in enumerate(tables):
        groups.setdefault(label(trials, "subject"), []).append(position)
    return {
        subject: [group[rank] for rank in chronological([label(tables[each], "session") for each in group])]
        for subject, group in groups.items()
    }
