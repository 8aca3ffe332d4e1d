"""The base of every task."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import model_validator

from circuit.errors import InputError
from circuit.references import BUILT_IN, find, load, name_of
from circuit.tasks import events
from circuit.tasks.rules import Rules, read_rules
from circuit.tasks.timing import FREE, OMISSION, Timing

Period = Literal["start", "delay", "choice", "wait", "outcome", "feedback"]
MOST_OPTIONS = 32


class Schedule(NamedTuple):
    """All of a session that does not depend on the choices."""

    rules: Rules
    forced: np.ndarray


class Task(Timing):
    """What the animal faces. Derive a class from this one, with a field for each parameter.

    Attributes
    ----------
    options
        How many choices there are, from 0.
    rules
        Assignments in Python's syntax, run on each trial. They define `reward` from `choice`, the parameters and what
        `draw` gives, and then update the `state`. The equations and the circuits run the same rules.
    state
        The first value of each variable that lasts from trial to trial.
    cues
        The variables that a circuit's sensory cells see, each with the period of the trial in which it is shown.
    agent, circuit
        What plays the task by default: a class, or its name.
    fitting, unit_tests
        The classes that say how its choices are fitted and its units are tested.

    Examples
    --------
    >>> class Alternation(Task):
    ...     state = {"last": 0}
    ...     rules = '''
    ...         reward = choice != last
    ...         last = choice
    ...     '''
    >>> import circuit
    >>> list(circuit.simulate(Alternation, "equations", trials=5).trials.filter(["last", "choice", "reward"]))
    ['last', 'choice', 'reward']
    """

    title: ClassVar[str] = ""
    options: ClassVar[int] = 2
    rules: ClassVar[str] = ""
    state: ClassVar[Mapping[str, float]] = {}
    cues: ClassVar[Mapping[str, Period]] = {}
    agent: ClassVar[Any] = "meta-learning"
    circuit: ClassVar[Any] = "acc-vta-dlpfc"
    fitting: ClassVar[Any] = "circuit.paradigms.bandit.fitting:BanditFitting"
    unit_tests: ClassVar[Any] = "circuit.paradigms.bandit.unit_tests:BanditUnitTests"

    species: ClassVar[str | None] = None
    columns: ClassVar[Sequence[str]] = ("choice", "reward")  # of a completed table
    needs: ClassVar[Sequence[str]] = ()  # a table must have one of these, and the others follow from it
    option_column: ClassVar[str | None] = None  # one that is coded as the choices are
    shares_codes: ClassVar[bool] = False  # whether a choice and that column give an option the same number
    stand_ins: ClassVar[Mapping[str, str]] = {}  # for a column that a table lacks, another to take

    @model_validator(mode="after")
    def _has_options(self) -> Self:
        if not 2 <= self.options <= MOST_OPTIONS:
            raise ValueError(f"A task has 2 to {MOST_OPTIONS} options, and the {self.called} has {self.options}.")
        return self

    # Playing

    def draw(self, trials: int, rng: np.random.Generator) -> Mapping[str, ArrayLike]:
        """All that is random, as a list or a table with a row for each trial. A list named `forced` gives the only
        option on offer, or -1."""
        return {}

    def table(self, played: pd.DataFrame) -> pd.DataFrame:
        """The trial columns to keep, from all the draws and variables of the rules."""
        return played

    def schedule(self, trials: int, rng: np.random.Generator) -> Schedule:
        drawn = {name: np.asarray(values) for name, values in (self.draw(trials, rng) or {}).items()}
        for name, values in drawn.items():
            if values.shape[:1] != (trials,) or values.ndim > 2 or values.dtype.kind not in "biuf":
                raise InputError(f"draw must give a number or a row of numbers for each trial, and {name} does not.")
        rules, forced = (
            read_rules(self.rules, dict(self), self.state, drawn),
            drawn.get("forced", np.full(trials, FREE)),
        )
        if not np.isin(forced, np.arange(FREE, self.options)).all():
            raise InputError(f"The list `forced` must hold an option from 0 to {self.options - 1}, or -1 for any.")
        names = [*rules.lists, *rules.logged]
        if taken := [name for name in names if name in ("subject", "session") or name.endswith("_time")]:
            raise InputError(f"A trials table keeps the name {taken[0]} for itself. Rename it in the task.")
        return Schedule(rules, forced.astype(int))

    def trials(self, schedule: Schedule, choice: np.ndarray, logged: Mapping[str, np.ndarray]) -> pd.DataFrame:
        """A played session's table."""
        rules, made = schedule.rules, choice != OMISSION
        played = {name: rules.lists[name] for name in rules.per_trial if "__" not in name}
        played |= {name: logged[name] for name in (*rules.state, *rules.before)} | {"choice": choice}
        played |= {name: np.where(made, logged[name], 0 if name == "reward" else OMISSION) for name in rules.after}
        if broken := [name for name, values in played.items() if not np.isfinite(values).all()]:
            raise InputError(f"In the {self.called}, {broken[0]} did not stay finite. Check the rules.")
        if not np.isin(played["reward"], (0, 1)).all():
            raise InputError(
                f"The rules of the {self.called} must give a reward of 0 or 1, as in reward = lot < chance."
            )
        whole = {
            name: each.astype(int) for name, each in played.items() if each.dtype.kind == "f" and not (each % 1).any()
        }
        forced = {"forced": schedule.forced != FREE} if (schedule.forced != FREE).any() else {}
        return self.table(pd.DataFrame(played | whole | forced))

    def replayed(self, trials: pd.DataFrame) -> Mapping[str, ArrayLike]:
        """Definitions of the rules that an animal's trials give, besides those that are columns of the same name."""
        return {}

    # Reading an animal's trials

    @classmethod
    def recognises(cls, trials: pd.DataFrame) -> bool:
        """Whether a table's columns show that it is of this task."""
        return False

    @classmethod
    def options_in(cls, trials: pd.DataFrame, vouched: bool) -> int | None:
        """How many options a table must have, or None for any. With `vouched`, its choices count from 0."""
        return None

    @classmethod
    def tidy(cls, clean: Any) -> None:
        """Decode the task's own columns of a `CleanTrials`."""

    def sized_for(self, trials: pd.DataFrame) -> Self:
        """The task with as many options as these trials have, where its parameters leave that open."""
        return self

    def shown_by(self, trials: pd.DataFrame) -> dict[str, Any]:
        """The parameters that one animal's completed trials reveal, and that an agent or a circuit needs."""
        return {}

    def schedule_like(self, trials: pd.DataFrame) -> dict[str, Any]:
        """Further parameters, for simulated sessions that are like the animal's."""
        return {}

    def complete(self, trials: pd.DataFrame) -> pd.DataFrame:
        """One animal's trials, with the task's columns that follow from the others added. No row is dropped."""
        for group in filter(None, [["choice"], ["reward"], self.needs]):
            if not any(column in trials for column in group):
                raise InputError(
                    f"The {self.called} needs a column {' or '.join(map(repr, group))}, but the trials have "
                    f"{', '.join(map(str, trials.columns))}. Map the column's name, or choose another task."
                )
        # A choice with no recorded reward was aborted before feedback.
        choice = np.where(trials["reward"].isna(), OMISSION, events.integers(trials, "choice"))
        if len(choice) and choice.max() >= self.options:
            raise InputError(
                f"The {self.called} has {self.options} options, from 0, but a choice is {choice.max()}. "
                "Recode the column."
            )
        return trials.assign(choice=choice, reward=_rewarded(events.rewards(trials), choice != OMISSION))

    def measures(self, trials: pd.DataFrame) -> dict[str, float]:
        """Measures of behaviour, from the completed trials in which a choice was made.

        Where the user has chosen some trials, the column `kept_for_analysis` marks them, and the others are history.
        """
        following = ~events.starts(trials)[1:] & (events.scored(trials)[1:] >= 0)
        stayed, won = pd.Series(np.diff(trials["choice"]) == 0), trials["reward"].to_numpy()[:-1] > 0
        return {
            "reward_rate": trials["reward"][events.kept(trials)].mean(),
            "win_stay": stayed[following & won].mean(),
            "lose_shift": 1 - stayed[following & ~won].mean(),
        }

    def summarise(self, trials: pd.DataFrame) -> dict[str, float]:
        """The `measures` of one animal's trials, and `omissions` as a share of them. A measure may be NaN."""
        trials = self.complete(trials)
        made = trials["choice"] != OMISSION
        found = self.measures(trials[made]) | {"omissions": (~made)[events.kept(trials)].mean()}
        return {name: float(value) for name, value in found.items()}

    @classmethod
    def kinds_of_trial(cls, trials: pd.DataFrame) -> dict[str, pd.Series]:
        """The sets of trials whose mean firing a report draws."""
        return {"no reward": trials["reward"] == 0, "reward": trials["reward"] > 0}

    @property
    def called(self) -> str:
        """The task in a sentence, after "the"."""
        return self.title or f"task {name_of(self)}"


TaskLike = str | Task | type[Task] | None


def as_task(task: object) -> Task:
    """From a name, a class or an instance."""
    found = find("task", task, Task)
    return found if isinstance(found, Task) else found.parse({})


def built_in_tasks() -> list[type[Task]]:
    return [load(home) for home in BUILT_IN["task"].values()]


def _rewarded(reward: np.ndarray, made: np.ndarray) -> np.ndarray:
    """A loss counts as no reward, where it is the only other result."""
    sizes = np.unique(reward[made])
    if len(sizes) > 2 or (len(sizes) == 2 and not sizes[0] <= 0 < sizes[1]):
        shown = ", ".join(f"{size:g}" for size in sizes[:5])
        raise InputError(
            f"The models take a reward that is given or withheld, but 'reward' holds {shown}. Recode it as 0 and 1."
        )
    return (made & (reward > 0)).astype(int)
