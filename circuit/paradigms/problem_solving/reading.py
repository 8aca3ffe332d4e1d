"""What a lab's table of the problem-solving task shows: its phases, and how many targets it has."""

from functools import partial

import pandas as pd

from circuit.recording import codes
from circuit.recording.trials import CleanTrials
from circuit.recording.values import words
from circuit.tasks import events
from circuit.tasks.timing import OMISSION

USUAL_TARGETS, MOST_TARGETS = 4, 8
ENOUGH_REWARDS = 60  # about 15 problems, in which an animal that searches would have tried every target
PHASES = {"search": "search", "sea": "search", "repetition": "repetition", "repeat": "repetition", "rep": "repetition"}


def has_phases(trials: pd.DataFrame) -> bool:
    return "phase" in trials and bool(words(trials["phase"].drop_duplicates()).eq("search").any())


def count_targets(trials: pd.DataFrame, vouched: bool) -> int:
    """From the codes as they were written. One at either end that never pays may be an omission."""
    if "choice" not in trials:
        return USUAL_TARGETS
    numbers = pd.to_numeric(trials["choice"], errors="coerce")
    if vouched and (numbers == 0).any():
        return MOST_TARGETS
    paying, every = (
        codes.in_use(trials, "choice"),
        codes.in_use(trials.drop(columns="reward", errors="ignore"), "choice"),
    )
    return USUAL_TARGETS if paying <= USUAL_TARGETS <= every else _settled(paying, trials)


def targets_in(trials: pd.DataFrame) -> int:
    """From standard codes."""
    highest = max(events.integers(trials, name).max(initial=0) for name in ("choice", "target") if name in trials)
    return _settled(int(highest) + 1, trials)


def _settled(used: int, trials: pd.DataFrame) -> int:
    """A short session may not have reached every target, so it has the usual four unless it shows more."""
    rewards = (pd.to_numeric(trials["reward"], errors="coerce") > 0).sum() if "reward" in trials else 0
    return min(max(used, 2 if rewards >= ENOUGH_REWARDS else USUAL_TARGETS), MOST_TARGETS)


def tidy(clean: CleanTrials) -> None:
    if {"choice", "target", "reward"} <= set(clean.table):
        paid = clean.table[(clean.table["reward"] > 0) & (clean.table["choice"] != OMISSION)]
        if len(paid) >= 10 and (paid["choice"] == paid["target"]).mean() < 0.1:
            clean.set_aside(
                "target",
                "Rewarded choices do not match 'target', so the two columns number the targets differently. "
                "Give the targets the numbers of the choices, in the form --recode target:OLD=NEW,OLD=NEW.",
            )
    if "phase" in clean.table:
        clean.decode("phase", partial(codes.named, "phase", clean.table["phase"], PHASES))
