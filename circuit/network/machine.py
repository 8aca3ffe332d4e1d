"""The task's state machine. Standalone Brian2 cannot call Python, so it is a group of one inside the network.

It sees the choice pools only to detect the touch, and it reaches the circuit only through `screen`, a bit for
each cue. All durations are in ticks.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from circuit.errors import InputError, unknown
from circuit.tasks.rules import GIVEN, Rules

TICK = 0.002  # s; the step of the task, the synapses between pools and the rate level
CHANGE_CUE, FEEDBACK_CUE = 0.8, 0.4  # s
MOST_TRIALS = 20_000
EPOCHS = ("interval", "delay", "choice", "wait", "feedback")
SWITCHES = 4  # manipulations that can each have their own epochs and trials
LONGEST_RUN = 2_000_000.0  # s; the task stops the run first

_SCHEDULED = ["ready", "lead", "deadline", "wait", "tail", "forced", "imposed", "watched"]
RULE = "_rule"  # ends the name of each variable of the rules. They are doubles, as they are in the equations
_SCRATCH = f"scratch_0{RULE}"
_PERIODS = {
    "start": f"elapsed <= {round(CHANGE_CUE / TICK)}",
    "delay": "elapsed > ready and elapsed <= lead",
    "choice": "choosing > 0",
    "wait": "waiting > 0",
    "outcome": "waiting > 0 and 2*since > wait",
    "feedback": "choice >= 0 and since > wait and since <= wait + {feedback}",
}


def switched(term: str, joiner: str) -> str:
    """A term for each manipulation switch, joined."""
    return joiner.join(term.format(k=k) for k in range(SWITCHES))


def factor(name: str, suffix: str = "") -> str:
    """The product of the scalings that are on. Each switch's variable holds its factor minus 1."""
    return switched(f"(1 + on_{{k}}*{name}_{{k}}{suffix})", "*")


def ticks(seconds: float | np.ndarray) -> np.ndarray:
    return np.rint(np.divide(seconds, TICK)).astype(int)


class Interface(NamedTuple):
    """Where the task reads the choice pools and the learned values, and for how many s it shows feedback."""

    signal: tuple[str, str]
    truth: tuple[str, str]
    feedback: float


class Machine(NamedTuple):
    """The code of the `task`, and of the `schedule` that holds each trial's conditions and results."""

    schedule: str
    variables: str
    step: str
    end: str
    links: dict[str, tuple[str, str, str]]  # for each of the task's names: an object, its variable, and the index


def own(name: str) -> str:
    """What the machine calls a variable of the task's rules, so that it can clash with none of Brian2's."""
    return name if name in GIVEN else f"{name}{RULE}"


def machine(
    rules: Rules, options: int, shown: Mapping[str, str], cues: list[str], truth: list[str], interface: Interface
) -> Machine:
    """`shown` has the period of each of the task's own cues, and `cues` the order of all the cues on the screen."""
    switches, names = (
        range(SWITCHES),
        {name: own(name) for name in (*GIVEN, *rules.constants, *rules.lists, *rules.variables)},
    )
    per_trial = [*_SCHEDULED, *(f"epochs_{k}" for k in switches)]
    logged = ["choice", "reaction", *truth, *map(own, rules.logged)]
    links = {name: ("schedule", name, "trial") for name in (*per_trial, *map(own, rules.per_trial))}
    # `row` stays put while `trial` moves on, so that one block of code can both log a trial and end it.
    links |= {f"logged_{name}": ("schedule", name, "row") for name in logged}
    links |= {own(name): ("schedule", own(name), f"{own(index)}_index") for name, index in rules.indexed.items()}
    # In a replay, the schedule holds a definition's value beforehand.
    links |= {f"given_{own(name)}": ("schedule", own(name), "trial") for name in rules.needs}
    readings = {f"signal_{k}": interface.signal for k in range(options)} | {
        f"{name}_now": interface.truth for name in truth
    }
    links |= {name: (*variable, f"{name}_pool") for name, variable in readings.items()}

    def assign(name: str, code: str) -> str:
        # Brian2 hands a plain assignment to SymPy, which cannot compare the results of comparisons.
        return f"{_SCRATCH} = 0\n{_SCRATCH} += {code.format_map(names)}\n{own(name)} = {_SCRATCH}"

    def define(definitions: dict[str, str]) -> list[str]:
        return [
            assign(name, f"replay_{own(name)}*given_{own(name)} + (1 - replay_{own(name)})*{code}")
            for name, code in definitions.items()
        ]

    lit = {cue: code.format(feedback=ticks(interface.feedback)) for cue, code in _lit(options, shown).items()}
    step = [
        "row = trial",
        "elapsed += 1",
        "watching = watched",
        *define(rules.before),
        "choosing = int(choice < 0 and elapsed > lead and elapsed <= lead + deadline)",
        "reaction += choosing",
        "winner = int(elapsed == lead + deadline)*(imposed + 1) - 1",
        "best = threshold",
        *(
            f"urge = signal_{k} + ({factor(f'scaling_{k}')} - 1)*(signal_{k} + tonic)\n"
            f"ahead = int({lit[f'offer_{k}']} and urge > best and reaction > earliest)\n"
            f"winner += ahead*({k} - winner)\nbest += ahead*(urge - best)"
            for k in range(options)
        ),
        "choice += choosing*(winner + 1)",
        *(f"{name} += choosing*({name}_now - {name})" for name in truth),
        "since = elapsed - lead - reaction",
        "waiting = int(choice >= 0 and since > 0 and since <= wait)",
        *define(rules.after),
        "screen = " + " + ".join(f"{1 << bit}*int({lit[cue]})" for bit, cue in enumerate(cues)),
        "epoch = 1 + int(elapsed > ready) + 2*int(elapsed > lead) + 4*int(since > 0) + 8*int(since > wait)",
        *(f"on_{k} = (epochs_{k} // epoch) % 2" for k in switches),
        "ended = int(since == wait + tail)",
    ]
    indices = sorted(set(map(own, rules.indexed.values())))
    kept = [f"kept_{place}{RULE}" for place in range(len(rules.state))]
    end = [
        *(f"{copy} = {own(name)}" for copy, name in zip(kept, rules.state, strict=True)),
        *(f"logged_{name} = {name}" for name in logged),
        *(assign(name, code) for name, code in rules.updates),
        "retry = int(choice < 0)",
        # An omission leaves the task as it was.
        *(
            f"{own(name)} = retry*{copy} + (1 - retry)*{own(name)}"
            for copy, name in zip(kept, rules.state, strict=True)
        ),
        *(f"{name}_index = int(clip({name}, 0, trials - 1))" for name in indices),
        "choice = -1\nreaction = 0\nelapsed = 0\ntrial += 1\nreported = report(trial, trials)",
    ]
    counters = ["trial", "row", "trials", "elapsed", "ended", "screen", "retry", "choice", "reaction", "watching"]
    counters.append("earliest")  # ticks before which no touch counts
    counters += [*(f"{name}_pool" for name in readings)]
    lists = declare([*per_trial, "choice", "reaction"], "integer") + declare(
        [*truth, *map(own, [*rules.lists, *rules.logged])]
    )
    variables = declare([*counters, *(f"{name}_index" for name in indices)], "integer") + declare(
        ["threshold", "tonic", *truth]
    )
    variables += declare(
        [*map(own, [*rules.constants, *rules.variables]), *kept, *(f"replay_{own(name)}" for name in rules.needs)]
    )
    variables += declare([_SCRATCH])
    variables += switched("on_{k} : 1\n" + "".join(f"scaling_{option}_{{k}} : 1\n" for option in range(options)), "")
    return Machine(lists, variables, "\n".join(step), "\n".join(end), links)


def rule_values(rules: Rules, trials: int, given: Mapping[str, np.ndarray]) -> dict[str, float | np.ndarray]:
    """The starting value of each of the rules' variables. `given` takes the place of a list or a definition."""
    values: dict[str, float | np.ndarray] = {
        f"task.{own(name)}": each for name, each in (rules.constants | rules.state).items()
    }
    values |= {f"task.{own(name)}_index": np.clip(rules.state[name], 0, trials - 1) for name in rules.indexed.values()}
    values |= {f"task.replay_{own(name)}": 1 for name in given if name in rules.needs}
    return values | {
        f"schedule.{own(name)}": np.resize(each, MOST_TRIALS + 1) for name, each in {**rules.lists, **given}.items()
    }


def check_cues(rules: Rules, shown: Mapping[str, str]) -> None:
    for name, period in shown.items():
        if name not in (known := [*rules.per_trial, *rules.logged]):
            raise unknown("variable to show as a cue", name, known)
        if period not in _PERIODS:
            raise unknown("period for a cue", period, _PERIODS)
        if name in rules.after and period in ("start", "delay", "choice"):
            raise InputError(f"The cue {name} follows from the choice, so it cannot be shown before. Show it later.")


def _lit(options: int, shown: Mapping[str, str]) -> dict[str, str]:
    """When each cue is on the screen."""
    return {
        "context": "elapsed > 0",
        "ready": _PERIODS["delay"],
        "feedback": _PERIODS["feedback"],
        "reward": f"{_PERIODS['feedback']} and {own('reward')} > 0",
        **{f"offer_{k}": f"choosing > 0 and (forced == -1 or forced == {k})" for k in range(options)},
        **{f"touch_{k}": f"waiting > 0 and choice == {k}" for k in range(options)},
        **{name: f"{_PERIODS[period]} and {own(name)} > 0" for name, period in shown.items()},
    }


def declare(names: list[str], kind: str = "1") -> str:
    return "".join(f"{name} : {kind}\n" for name in names)
